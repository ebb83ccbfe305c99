"""Felix and Hazel are on hold with a message each, Hazel at a limit. Atlas works, and has a job."""

import pytest
from django.utils import timezone

from agents.models import Agent, Turn


@pytest.fixture(autouse=True)
def holds_and_a_job(talk):
    Turn.objects.filter(agent__name__in=["Felix", "Hazel"]).update(state=Turn.State.QUEUED)
    Agent.objects.filter(name="Felix").update(hold="stopped")
    Agent.objects.filter(name="Hazel").update(hold="limit")
    Agent.objects.filter(name="Atlas").update(jobs=[{"id": "1", "command": "sh build.sh", "turn": "", "row": ""}])


@pytest.mark.parametrize(
    "text", ["resume everyone except Hazel", "continue all but Hazel", "only Felix should continue", "retry Felix"]
)
def test_only_those_who_are_meant_go_on(talk, text):
    assert talk(text) == [("continue_agent", "Felix")]


@pytest.mark.parametrize("text", ["don't resume Felix yet", "continue Felix in ten minutes", "retry Felix at 9:30"])
def test_a_denial_or_a_later_time_keeps_the_hold(talk, text):
    assert talk.asks(text).endswith("Felix stays on hold.")


def test_a_continue_at_the_reset_is_asked_about_set_and_called_off(talk):
    assert talk("when does Hazel's limit reset?") == [("agent_status", "Hazel")]
    assert talk("Hazel can wait until her limit is back, then go on") == [("continue_agent", "Hazel")]
    assert talk.command.calls[0].arguments["at_reset"]

    Agent.objects.filter(name="Hazel").update(continues_at=timezone.now())

    assert talk("actually don't continue Hazel after the reset") == [("stop_agent", "Hazel")]


@pytest.mark.parametrize(
    "text", ["stop the background job", "kill Atlas's background job", "stop Atlas's job but let him keep working"]
)
def test_a_job_is_stopped_and_not_its_agent(talk, text):
    assert talk(text) == [("stop_job", "Atlas")]


@pytest.mark.parametrize("text", ["stop the build", "kill Atlas's build"])
def test_a_job_that_is_known_by_its_command_needs_a_yes(talk, text):
    assert talk.asks(text) == "Shall I stop Atlas's sh build.sh?"
    assert talk("yes") == [("stop_job", "Atlas")]


@pytest.mark.parametrize("text", ["clear Felix's queue", "cancel Felix's queued message", "what's in Felix's queue?"])
def test_talk_of_a_queue_neither_closes_nor_stops(talk, text):
    assert talk.asks(text).startswith("Felix's queue is in its chat")


@pytest.mark.parametrize(
    "text",
    [
        "have Felix continue with the tests",
        "Felix should retry failed uploads",
        "stop the build from failing on warnings",
        "don't stop the background job",
        "did you stop the background job?",
    ],
)
def test_other_words_do_neither(talk, text):
    assert not {call[0] for call in talk(text)} & {"continue_agent", "stop_job"}
