import json
import threading

import pytest

from tests.support.client import prompts
from tests.support.stand_ins.model import Step, call
from tests.support.waiting import until

pytestmark = pytest.mark.database
DOWN = Step(status=503)


def retry(user, socket, error):
    known = socket.endings()
    user.post(f"/messages/{error['messageId']}/retry")
    return socket.next_ending(known)


def names(user):
    return [agent["name"] for agent in user.tool("list_agents")["agents"]]


@pytest.mark.parametrize(
    "again",
    [
        lambda project: call("spawn_agent", directory=str(project), task="Fix the login bug", fresh=True),
        lambda project: call("spawn_agent", directory=project.name, task="Repair sign-in"),
        lambda project: call("steer_agent", agent="atlas", text="Fix the bug"),
    ],
    ids=["the same", "reworded", "by another tool"],
)
def test_retry_does_not_give_the_same_work_again(user, socket, model, project, again):
    model.on("it is broken", Step(calls=[call("spawn_agent", directory=str(project), task="Fix the login bug")]), DOWN)
    error = socket.say("I think it is broken")
    assert "Done before that: Starting Atlas" in error["text"]
    model.on("it is broken", Step(calls=[again(project)]), DOWN)
    error = retry(user, socket, error)
    model.on("it is broken", Step(calls=[again(project)]), Step("Atlas is on it."))

    assert retry(user, socket, error)["text"] == "Atlas is on it."

    user.wait("Atlas")
    assert (names(user), prompts(project)) == (["Atlas"], ["Fix the login bug"])
    notes = model.requests[-2]["messages"][-1]["content"].partition("These notes")[2]
    assert "Starting Atlas" in notes and "Fix the login bug" in notes and "Starting Atlas" in error["text"]
    assert "Not run" in model.requests[-1]["messages"][-1]["content"]


def test_retry_does_what_was_left_and_what_was_refused(user, socket, model, project):
    first = [call("remind", text="Stretch", at="2035-01-01T09:00"), call("steer_agent", agent="Atlas", text="Lint")]
    rest = [call("remind", text="Drink water", at="2035-01-01T09:00")]
    model.on("three things", Step(calls=first), DOWN)
    error = socket.say("I need three things")
    user.wait(user.spawn(project))
    model.on("three things", Step(calls=first + rest), Step("All done."))

    assert retry(user, socket, error)["text"] == "All done."

    user.wait("Atlas")
    assert sorted(one["text"] for one in user.tool("list_schedules")["schedules"]) == ["Drink water", "Stretch"]
    assert prompts(project) == ["Lint"]


def test_a_second_task_that_looks_like_the_first_is_run_if_the_model_insists(user, socket, model):
    morning, evening = (Step(calls=[call("remind", text="Pills", at=f"2035-01-01T{at}")]) for at in ("09:00", "21:00"))
    model.on("twice a day", morning, DOWN)
    error = socket.say("I take my pills twice a day")
    model.on("twice a day", evening, evening, morning, morning, Step("Both are set."))

    retry(user, socket, error)

    assert [row["status"] for row in socket.rows(kind="tool")[1:]] == ["cancelled", "done", "cancelled", "cancelled"]
    assert len(user.tool("list_schedules")["schedules"]) == 2


def test_a_reworded_call_that_comes_twice_in_one_step_is_not_insisting(user, socket, model):
    first, reworded = (call("remind", text=text, at="2035-01-01T09:00") for text in ("Phone home", "Call mum"))
    model.on("my family", Step(calls=[first]), DOWN)
    error = socket.say("Think of my family")
    model.on("my family", Step(calls=[reworded, reworded]), Step("It is set."))

    assert retry(user, socket, error)["text"] == "It is set."

    assert [one["text"] for one in user.tool("list_schedules")["schedules"]] == ["Phone home"]


def test_a_new_message_is_told_what_a_failed_turn_did_and_may_do_it_again(user, socket, model):
    remind = Step(calls=[call("remind", text="Stretch", at="2035-01-01T09:00")])
    model.on("my back", remind, DOWN)
    socket.say("Look after my back")
    model.on("my back", remind, Step("Done."))

    socket.say("Look after my back")

    assert "Already done" in json.dumps(model.requests[-2])
    assert len(user.tool("list_schedules")["schedules"]) == 2


def test_retry_after_a_killed_worker_does_not_hand_the_work_over_again(own_stack):
    user, project, model = own_stack.start().user(), own_stack.project(), own_stack.model
    user.use_model()
    spawn = call("spawn_agent", directory=str(project), task="Rewrite the parser")
    model.on("a mess", Step(calls=[spawn]), Step("Too late.", gate=threading.Event()))
    socket = user.socket()
    socket.request("user_text", text="The parser is a mess")
    until(lambda: model.requests[1:])
    own_stack.kill("tasks")
    error = socket.next_ending([])
    user.post("/settings/mode", mode="quick")

    assert "Not run" in retry(user, socket, error)["text"]

    user.wait("Atlas")
    assert prompts(project) == ["Rewrite the parser"]


def test_a_failure_from_before_effects_were_recorded_can_be_tried_again_after_the_upgrade(own_stack):
    user, model = own_stack.start().user(), own_stack.model
    user.use_model()
    model.on("my back", Step(calls=[call("remind", text="Stretch", at="2035-01-01T09:00")]), DOWN)
    error, before = user.socket().say("Look after my back"), user.rows()
    own_stack.stop()
    assert "Unapplying routing.0002" in own_stack.run("migrate", "routing", "0001").stdout

    own_stack.start()

    assert user.rows() == before
    model.on("my back", Step(calls=[call("remind", text="Stretch", at="2035-01-01T09:00")]), Step("Done."))
    with user.socket() as socket:
        socket.subscribe(socket.conversation)
        assert retry(user, socket, error)["text"] == "Done."
    assert len(user.tool("list_schedules")["schedules"]) == 1
