"""Status says what happened, and who needs the user."""

import pytest

from agents.actions.lifecycle import close_agent, stop_agent
from agents.actions.queue import message_agent
from routing.tools.workspace import agent_status, current_task
from tests.support.client import script

pytestmark = pytest.mark.database


def status(desk, agent=""):
    return agent_status(desk.caller("command"), agent).say


def fail(desk, agent):
    desk.report(desk.take(agent), "done", {"outcome": "failed", "message": "Out of cheese"})


def test_an_agents_status_gives_its_task_and_then_how_that_went(desk):
    work = desk.take(desk.spawn("Please add dark mode"))
    assert status(desk, "Atlas") == "Atlas is working on “Add dark mode” in shop."

    desk.finish(work, "I added a **toggle**")

    assert status(desk, "Atlas") == (
        "Atlas is idle in shop. Its task is “Add dark mode”. It finished, and said: I added a toggle."
    )
    assert current_task(desk.caller("command"), "Atlas").say == status(desk, "Atlas")


def test_a_turn_that_failed_or_was_stopped_is_not_said_to_have_finished(desk):
    failing, stopped = desk.spawn("Fix the login"), desk.spawn("Add dark mode")
    fail(desk, failing)
    desk.take(stopped)
    stop_agent(stopped)

    assert status(desk, "Atlas") == "Atlas failed in shop. Its task is “Fix the login”. Out of cheese."
    assert status(desk, "Juno").endswith("It was stopped before it finished.")
    assert status(desk) == "Atlas failed. Out of cheese. Juno was stopped on “Add dark mode”."
    close_agent(failing)
    assert status(desk, str(failing.id)).endswith("It failed. Out of cheese.")


def test_a_long_reply_is_cut_short_and_keeps_the_question_that_it_ends_on(desk):
    desk.finish(desk.take(desk.spawn()), "I read a file. " * 200 + "Shall I edit auth.py too?")

    said = status(desk, "Atlas")

    assert said.endswith("It asks: Shall I edit auth.py too?") and len(said) < 250


def test_a_later_message_that_was_finished_is_not_told_as_the_first_task(desk):
    desk.take(desk.spawn("Fix the login"))
    juno = desk.spawn("Add dark mode")
    desk.finish(desk.take(juno), "Done.")
    message_agent(juno, "Use tabs everywhere")
    desk.finish(desk.take(juno), "Done.")

    assert status(desk).endswith("Juno finished “Use tabs everywhere”.")


def test_the_overall_status_begins_with_who_needs_the_user(desk):
    desk.take(desk.spawn("Fix the login"))
    desk.finish(desk.take(desk.spawn("Add dark mode")), "Done.")
    assert status(desk) == "Nobody needs you. Atlas is working on “Fix the login”. Juno finished “Add dark mode”."

    desk.finish(desk.take(desk.spawn("Pick a database")), "Both would do.\n\n**Postgres or MySQL?**")

    assert status(desk).startswith("Felix asks: Postgres or MySQL? Atlas is working")


def test_a_request_is_told_before_other_news(user, socket, project):
    user.wait(user.spawn(project, script(["exit", 3])))
    user.request_of(user.spawn(project, script(["ask", "make"])))

    said = socket.say("status")["text"]

    assert said.startswith("Juno is waiting for you: it wants to run `make`. Atlas failed.")
    assert socket.say("How's Juno doing?")["text"].endswith("It wants to run `make`.")


def test_the_status_of_many_agents_stays_short(desk):
    for number in range(6):
        fail(desk, desk.spawn(f"Fix bug {number}"))
    for number in range(14):
        desk.take(desk.spawn(f"Add feature {number}"))

    said = status(desk)

    assert said.count("Out of cheese") == 4 and "Also waiting for you: " in said
    assert said.endswith("and 6 more are working.") and len(said) < 300
