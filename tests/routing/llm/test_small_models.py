"""A model that is marked small gets whole turns that fit in 4,096 tokens."""

import json

from tests.support.client import script
from tests.support.stand_ins.model import Step, call
from tests.support.stand_ins.services.base import tokens

ROOM_FOR_THE_REPLY = 500


def crowd(stack, user, socket):
    """A busy workspace, a long conversation, and an agent with much to read."""
    for number in range(30):
        user.tool("remember", text=f"The report number {number} is kept in the second drawer from the top. " * 5)
    for _ in range(6):
        task = script(["say", f"I looked at 7f3a9c-{user.name}/src/app_main.py:118, and found nothing. " * 60])
        user.wait(user.spawn(stack.project(), task))
    for number in range(4):
        socket.say(f"Here is part {number} of my long story. " + "It went on and on from there. " * 40)


def test_every_step_of_a_crowded_turn_fits_in_ollamas_context(stack, use, user, socket):
    service = use("ollama", {"small": "on"})
    crowd(stack, user, socket)
    reads = [call("read_agent", agent=name) for name in ("Atlas", "Juno", "Felix")]
    service.on("the report", Step(calls=reads), Step(calls=[call("recall")]), Step("Nothing was found."))
    asked = "What did they all say about the report number seven?"

    assert socket.say(asked)["text"] == "Nothing was found."

    assert max(map(tokens, service.requests)) <= service.context - ROOM_FOR_THE_REPLY
    first, _, last = map(json.dumps, service.requests[-3:])
    assert "Winston" in first and "second drawer" in first
    assert asked in last and "You are Voice Dev" in last and "spawn_agent" in last
    assert "Felix is idle" in last and "left out" in last

    user.post("/settings/model", url=service.base_url, name=service.model)
    socket.say(asked)
    assert service.truncated


def test_the_newest_history_is_kept(use, socket):
    service = use("ollama", {"small": "on"})

    for number in range(8):
        socket.say(f"Here is part {number} of my long story. " + "It went on and on from there. " * 40)

    sent = json.dumps(service.requests[-1])
    assert "part 6" in sent and "part 0" not in sent and not service.truncated


def test_a_message_that_cannot_fit_is_not_cut_but_refused(use, socket):
    service = use("ollama", {"small": "on"})

    error = socket.say("Sum this up for me. " + "It went on and on from there. " * 400)

    assert "too long for a small model" in error["text"] and not service.requests
    assert socket.say("Then say something else")["text"] == "OK."


def test_a_long_message_that_is_taken_still_fits_when_it_is_repeated_as_a_task(use, socket, project):
    service = use("ollama", {"small": "on"})
    text = "This is my plan. " + "Then it goes on from there. " * 100
    service.on("my plan", Step(calls=[call("spawn_agent", directory=str(project), task=text)]), Step("Started."))

    assert (socket.say(text)["text"], service.truncated) == ("Started.", [])


def test_a_claim_to_have_acted_is_corrected_when_no_tool_was_called(use, user, socket, project):
    service = use("ollama", {"small": "on"})
    user.spawn(project, "Go slowly")
    service.otherwise = Step("Atlas is stopped.")
    service.on("for real", Step(calls=[call("stop_agent", agent="Atlas")]), service.otherwise)

    assert socket.say("I have had enough of Atlas")["text"] == "Atlas is stopped.\n\n(No action was taken.)"
    assert socket.say("Why do agents go quiet?")["text"] == "Atlas is stopped."
    assert socket.say("I have had enough of Atlas, for real")["text"] == "Atlas is stopped."
