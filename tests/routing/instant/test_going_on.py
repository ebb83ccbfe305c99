"""Stopping everything, and going on."""

from dataclasses import replace

import pytest

from routing.passages import Passage
from tests.routing.instant.scene import ATLAS, FELIX, JUNO, calls, say

HELD = replace(JUNO, hold="stopped", has_queue=True)
AT_A_LIMIT = replace(FELIX, state="failed", hold="limit")
IN_PART = Passage(agent="atlas", message="reply", rest=300)
THE_REST = ("last_reply", {"agent": "atlas", "message": "reply", "start": 300})


@pytest.mark.parametrize(
    "text",
    ["Stop everything.", "Everybody stop", "Everyone, stop!", "stop it all", "pause everything", "shut it all down"],
)
@pytest.mark.parametrize("work", [{"jobs": ("make",)}, {"has_queue": True}, {"will_continue": True}])
def test_stopping_everything_holds_each_agent_that_has_anything_to_do(text, work):
    agents = (ATLAS, replace(JUNO, **work), replace(FELIX, state="idle"))

    assert calls(text, agents=agents) == [("stop_agent", {"agent": id, "hold": True}) for id in ("atlas", "juno")]


def test_a_bare_stop_prefers_a_turn_to_a_job_and_asks_before_it_ends_one():
    serving = replace(JUNO, jobs=("make",))

    assert calls("Stop.", agents=(serving, ATLAS), focus="juno") == [("stop_agent", {"agent": "atlas"})]
    assert say("Stop.", agents=(serving,)).answer == "Stop what Juno runs in the background?"
    assert calls("Stop Juno.", agents=(serving,)) == [("stop_agent", {"agent": "juno"})]
    assert say("Stop.", agents=(JUNO,)).answer == "Nothing is running."


@pytest.mark.parametrize(
    "text",
    [
        "Continue.",
        "go on",
        "Juno, carry on",
        "Juno can continue now",
        "resume everything",
        "tell Juno to keep going",
        "okay, you can all continue",
        "everyone back to work",
        "pick up where you left off",
        "resume the queues",
    ],
)
def test_going_on_lifts_a_hold_and_otherwise_keeps_its_meaning(text):
    assert calls(text, agents=(ATLAS, HELD), last_intent="stop") == [("continue_agent", {"agent": "juno"})]

    without_a_hold = say(text, agents=(ATLAS, JUNO))
    assert without_a_hold is None or without_a_hold.intent == "tell"


@pytest.mark.parametrize("text", ["continue with the tests", "Atlas, carry on", "resume the download"])
def test_other_work_lifts_no_hold(text):
    command = say(text, agents=(ATLAS, HELD))
    assert command is None or command.intent == "tell"


def test_continuing_at_the_reset_is_only_for_an_agent_at_a_limit():
    text = "Continue when the limit resets."

    assert calls(text, agents=(HELD, AT_A_LIMIT)) == [("continue_agent", {"agent": "felix", "at_reset": True})]
    assert say(text, agents=(HELD,)) is None


def test_a_bare_continue_asks_unless_the_held_agent_is_the_one_being_spoken_of():
    agents = (ATLAS, HELD)
    question = "Juno is on hold. Shall it continue?"

    assert calls("Keep going.", agents=agents, focus="juno") == [("continue_agent", {"agent": "juno"})]
    assert say("Keep going.", agents=agents, focus="atlas").answer == question
    assert say("Go on.", agents=agents, focus="juno", last_intent="last_reply").answer == question


def test_holds_of_different_causes_get_a_question_back():
    question = say("Continue.", agents=(ATLAS, HELD, AT_A_LIMIT))

    assert question.answer == "Continue Juno, Felix or everything?"
    assert len(calls(question.choices[-1].text, agents=(ATLAS, HELD, AT_A_LIMIT))) == 2


def test_a_bare_continue_answers_what_was_just_asked_before_it_lifts_a_hold():
    heard = {"agents": (HELD, FELIX), "asker": "felix", "expects_an_answer": True}

    assert say("Continue.", **heard).intent == "yes"
    assert say("Continue Juno.", **heard).intent == "continue"


def test_go_on_prefers_a_reply_that_was_read_in_part_to_a_hold_and_to_a_request():
    assert calls("Go on.", agents=(ATLAS, HELD), passage=IN_PART) == [THE_REST]
    assert calls("Go on.", asker="felix", passage=IN_PART) == [THE_REST]
    assert calls("Read me the rest", passage=IN_PART) == [THE_REST]
    assert calls("Keep going", passage=IN_PART) == calls("Continue", passage=IN_PART) == [THE_REST]
    assert say("Read me the rest") is None


def test_going_on_past_the_end_of_a_reply_repeats_its_question_and_does_not_answer_it():
    asking = Passage(agent="atlas", message="reply", asks=True)

    assert [tool for tool, _ in calls("Carry on", passage=asking, last_intent="read_on")] == ["last_reply"]
    assert say("Go on", agents=(HELD,), last_intent="read_on").answer == "That was all of it."
