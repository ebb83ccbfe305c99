import pytest

from agents.actions.lifecycle import close_agent, rename_agent, reopen_agent, stop_agent
from agents.actions.queue import message_agent
from chat.errors import Conflict, Refused
from tests.support.desk import rows_of, state_of

pytestmark = pytest.mark.database


def test_stop_ends_the_running_turn_and_leaves_the_next_one_queued(desk):
    agent = desk.spawn("First")
    message_agent(agent, "Second")
    first = desk.take(agent)

    assert stop_agent(agent)

    assert not desk.report(first, "text", "Late")
    assert desk.take(agent).prompt == "Second"


def test_an_idle_agent_has_nothing_to_stop(desk):
    agent = desk.spawn()
    desk.finish(desk.take(agent), "Finished")

    assert (stop_agent(agent), state_of(agent)) == (False, "idle")


def test_closing_withdraws_the_queue_and_refuses_more(desk):
    agent = desk.spawn("First")
    message_agent(agent, "Second")

    close_agent(agent)

    assert rows_of(agent.conversation) == [("user", "First", "cancelled"), ("user", "Second", "cancelled")]
    with pytest.raises(Conflict):
        message_agent(agent, "Third")


def test_a_reopened_agent_keeps_its_name_unless_another_has_taken_it(desk):
    kept, displaced = desk.spawn("One", name="Kept"), desk.spawn("Two", name="Popular")
    for agent in (kept, displaced):
        close_agent(agent)
    desk.spawn("Three", name="popular")

    for agent in (kept, displaced):
        reopen_agent(agent)
        agent.refresh_from_db()

    assert (kept.name, displaced.name) == ("Kept", "Atlas")


@pytest.mark.parametrize("name", ["", " ", "x" * 41, "bell\a", "JUNO", "0b0e7f0e-3d0c-4a7b-9f55-5d5a0c0c0c0c"])
def test_a_name_that_cannot_tell_an_agent_apart_is_refused(desk, name):
    agent = desk.spawn("One")
    desk.spawn("Two")

    with pytest.raises(Refused):
        rename_agent(agent, name)

    rename_agent(agent, "  Login   fixer ")
    agent.refresh_from_db()
    assert (agent.name, agent.conversation.title) == ("Login fixer", "Login fixer")


def test_a_title_is_shown_beside_the_name_and_is_changed_in_the_menu(user, project):
    agent = user.spawn(project, "Please fix the login bug", name="Atlas")
    assert "Fix the login bug" in user.http.get("/").text

    user.post(f"/agents/{agent}/rename", name="Atlas", title="Sign-in <b>")

    assert "· Sign-in &lt;b&gt;" in user.http.get(f"/agents/{agent}").text


def test_the_same_task_in_other_polite_words_goes_to_the_agent_that_has_it(desk):
    first = desk.spawn("Fix the login bug")

    assert desk.spawn("Could you please fix the login bug?") == first
    assert desk.spawn("Fix the logout bug") != first
    assert desk.spawn("Fix the login bug", fresh=True) != first
