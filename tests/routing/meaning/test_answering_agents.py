"""What words mean just after an agent's question was heard. Oscar waits for an approval all the while."""

import pytest

from agents.actions.queue import message_agent
from agents.models import Agent, Turn
from routing.context import Origin, situation_of
from routing.passages import Passage
from routing.router import decide


@pytest.fixture
def felix(talk):
    Turn.objects.update(state=Turn.State.DONE)
    return Agent.objects.get(name="Felix")


def command_for(talk, text, passage):
    origin = Origin(spoken=True, passage=passage)
    return decide(text, situation_of(talk.scene.user, talk.scene.chat.id, origin)).command


def question_of(agent):
    return Passage(agent=str(agent.id), asks=True)


def test_what_is_no_plain_command_goes_to_the_agent_that_asked(talk, felix):
    answers = ["yes", "no", "approve it", "yes to both", "always", "Postgres", "the second one", "all of them"]
    answers += ["not yet", "no, the other one", "cancel it", "continue", "what are the options?", "yeah go for it"]
    for text in answers:
        [call] = command_for(talk, text, question_of(felix)).calls
        assert (call.tool, call.arguments) == ("steer_agent", {"agent": str(felix.id), "text": text})


def test_a_plain_command_is_still_one(talk, felix):
    intents = {"stop Juno": "stop", "Atlas stop": "stop", "what time is it": "time", "approve Oscar": "approve"}

    assert {text: command_for(talk, text, question_of(felix)).intent for text in intents} == intents
    assert command_for(talk, "tell Juno to use tabs", question_of(felix)).calls[0].arguments["agent"] != str(felix.id)


def test_a_question_that_was_not_heard_or_has_had_its_answer_takes_no_yes(talk, felix):
    question = question_of(felix)
    assert command_for(talk, "yes", None).intent == "yes"
    assert command_for(talk, "yes", question).intent == "tell"

    message_agent(felix, "Use Postgres")

    assert command_for(talk, "yes", question).intent == "yes"


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("kill everything", [True] * 3),
        ("stop everything except Juno", [True] * 2),
        ("stop Atlas, it's breaking everything", [None]),
        ("stop it, it's breaking everything", [None]),
    ],
)
def test_only_a_stop_of_a_whole_group_holds_the_queues(talk, felix, text, holds):
    assert [call.arguments.get("hold") for call in command_for(talk, text, None).calls] == holds
