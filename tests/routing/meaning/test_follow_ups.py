"""Messages that mean something only after the one before."""

from datetime import datetime, timedelta

import pytest
from django.utils import timezone

from agents.models import Agent
from routing.meaning import asking
from routing.meaning.reading import calling

CLOSE_FELIX = "Felix is done, you can get rid of him"


def offer_to_send_to_juno_or_close_atlas(talk):
    ids = {agent.name: str(agent.id) for agent in Agent.objects.all()}
    _, situation, _ = talk.scene.say("that job is for Juno", spoken=False)
    readings = [
        calling("tell", "steer_agent", {"agent": ids["Juno"], "text": "Take over"}),
        calling("close", "close_agent", {"agent": ids["Atlas"]}),
    ]
    talk.scene.act(asking.QUESTION_BACK, [], asking.question_back(readings, situation.scene).question)


@pytest.mark.parametrize(
    ("text", "calls"),
    [
        ("yes", [("steer_agent", "Juno", "Take over")]),
        ("the second", [("close_agent", "Atlas")]),
        ("close", [("close_agent", "Atlas")]),
        ("no, Hazel", [("steer_agent", "Hazel", "Take over")]),
        ("Atlas", []),
        ("how's Atlas", [("agent_status", "Atlas")]),
        ("how is Juno?", [("agent_status", "Juno")]),
    ],
)
def test_only_an_answer_picks_one_of_the_choices(talk, text, calls):
    offer_to_send_to_juno_or_close_atlas(talk)
    assert talk(text) == calls


@pytest.mark.parametrize("text", ["hold on, no", "no wait", "don't close Felix", "nah keep him", "not Felix"])
def test_a_read_back_is_declined_in_loose_words(talk, text):
    assert talk.asks(CLOSE_FELIX) == "Shall I close Felix?"
    assert talk.asks(text) == "All right, I won't."


def test_a_no_with_another_order_is_that_order(talk):
    talk(CLOSE_FELIX)
    assert talk("no, stop Atlas") == [("stop_agent", "Atlas")]


def test_a_read_back_that_is_corrected_is_read_back_again(talk):
    talk(CLOSE_FELIX)
    assert talk.asks("no, not Felix, Hazel") == "Shall I close Hazel?"
    assert talk("yes") == [("close_agent", "Hazel")]

    talk("start two agents in api, one to write docs and one to add logging")
    talk.asks("make that shop")
    assert talk("yes") == [("spawn_agent", "shop", "write docs"), ("spawn_agent", "shop", "add logging")]


def test_the_only_choice_after_an_unknown_name_takes_a_second_yes(talk):
    talk("in warehouse bump the dependencies")
    assert talk.asks("yes") == "Shall I send it to Juno?"
    assert talk("yes") == [("steer_agent", "Juno", "in warehouse bump the dependencies")]


def test_an_unknown_name_is_corrected(talk):
    assert talk.asks("How's Bernard doing?").startswith("There is no agent called Bernard.")
    assert talk("Sorry, I mean Oscar.") == [("agent_status", "Oscar")]


def test_hold_on_does_not_stop_an_agent_that_nobody_spoke_of(talk):
    Agent.objects.exclude(name="Atlas").update(state="idle")
    assert talk.asks("hold on, hang on a second")


def test_a_project_is_picked_in_loose_words(talk):
    Agent.objects.all().delete()
    assert talk.asks("fix the typo on the landing page") == "Which project?"
    assert talk("the blog one") == [("spawn_agent", "blog", "In blog, fix the typo on the landing page")]


def test_a_reminder_is_moved_by_a_number_and_other_words_are_work(talk):
    talk("ping me in twenty minutes to check the build")
    assert [call[0] for call in talk("make it thirty")] == ["cancel_schedule", "remind"]
    due = datetime.fromisoformat(talk.command.calls[1].arguments["at"])
    assert timedelta(minutes=25) < due - timezone.now() <= timedelta(minutes=30)

    assert talk("make it faster") == [("steer_agent", "Juno", "make it faster")]


def test_one_of_the_reminders_just_listed_is_cancelled(talk):
    talk("what reminders have I got")
    assert talk("drop the invoice one") == [("cancel_schedule", "invoice")]


def test_a_task_alone_asks_for_its_status(talk):
    talk("how's Atlas")
    assert talk("and the rate limiting?") == [("agent_status", "Felix")]


def test_another_agent_is_given_the_same_model(talk):
    talk("switch Hazel to Opus")
    assert talk("same for Atlas") == [("configure_agent", "Atlas")]
    assert "Opus" in talk.command.calls[0].arguments["model"]
