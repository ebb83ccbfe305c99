"""Commands in wordings that the grammar does not have."""

import numpy as np
import pytest

from agents.models import Machine
from routing.meaning import corpus, intents
from routing.meaning.chances import APPROVAL, NOT_FOR_US
from routing.meaning.readings import INTENTS


@pytest.mark.parametrize(
    ("text", "calls"),
    [
        ("Atlas stop", [("stop_agent", "Atlas")]),
        ("stop Atlas, it's doing the wrong thing", [("stop_agent", "Atlas")]),
        ("stop it, it's doing the wrong thing", [("stop_agent", "Juno")]),
        ("Atlas, stop what you're doing", [("stop_agent", "Atlas")]),
        ("halt the one on the login bug", [("stop_agent", "Atlas")]),
        ("what is Atlas waiting for?", [("agent_status", "Atlas")]),
        ("Does Hazel need anything from me?", [("agent_status", "Hazel")]),
        ("who needs me?", [("agent_status",)]),
        ("Is the code agent working on something?", [("agent_status", "Juno")]),
        ("how's the dark mode going?", [("agent_status", "Juno")]),
        ("is the login bug fixed yet?", [("agent_status", "Atlas")]),
        ("the one on the login bug", [("agent_status", "Atlas")]),
        ("Show me the last message from the code agent", [("last_reply", "Juno")]),
        ("walk me through Junos changes", [("review_changes", "Juno")]),
        ("List recent sessions", [("list_conversations",)]),
        ("pull up Hazel's conversation for me", [("open_page", "Hazel", "agent")]),
        ("put Juno in plan mode", [("configure_agent", "Juno")]),
        ("switch Atlas to Opus", [("configure_agent", "Atlas")]),
        ("call Felix Max from now on", [("rename_agent", "Felix", "Max")]),
        ("how much have I spent today?", [("spending", True)]),
        ("start an agent called Max", [("spawn_agent", "blog", "Max")]),
        ("get a fresh Codex going in api to add paging", [("spawn_agent", "api", "codex", "add paging")]),
        ("Remember that we use Postgres, not MySQL", [("remember", "we use Postgres, not MySQL")]),
        ("we deploy on Fridays, keep that in mind", [("remember", "we deploy on Fridays")]),
        ("did I ever tell you anything about Go?", [("recall", "Go")]),
        ("remind me tomorrow at 9 to call and ask about the invoice", [("remind", "call and ask about the invoice")]),
        ("remind me every day at 9 to check the logs", [("remind", "check the logs", "0 9 * * *")]),
        ("cancel the timer", [("cancel_schedule", "timer")]),
    ],
)
def test_a_command_is_done(talk, text, calls):
    assert talk(text) == calls


@pytest.mark.parametrize(
    "text",
    [
        "stop the spinner when the request fails",
        "close the modal on escape",
        "merge the two config files",
        "remember the user's choice in local storage",
        "start a new session whenever the token expires",
        "what time is it in the logs",
        "thanks, now run the tests",
        "make the dark mode the default",
        "Why does this fail?\n```\nstop()\n```",
    ],
)
@pytest.mark.parametrize("spoken", [False, True])
def test_work_that_sounds_like_a_command_goes_to_the_agent_in_focus(talk, text, spoken):
    assert talk(text, spoken=spoken) == [("steer_agent", "Juno", text)]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("stop Bob", "Bob"),
        ("Close Narger.", "Narger"),
        ("what did Winston change?", "Winston"),
        ("switch Theodore to Opus", "Theodore"),
    ],
)
def test_a_command_for_an_unknown_agent_says_so(talk, text, name):
    assert talk.asks(text).startswith(f"There is no agent called {name}.")


def test_a_name_that_is_only_like_an_agents_stops_nothing(talk):
    assert talk.asks("stop Atlast right away").startswith("Shall I stop Atlas?")


@pytest.mark.parametrize(
    ("text", "machine", "task"),
    [
        ("get a fresh Codex going on the desktop in api to add paging", "desktop", "add paging"),
        ("get a fresh Codex going in api to fix the layout on the desktop", None, "fix the layout on the desktop"),
        ("start Codex on the laptop in api to fix it on the desktop", "laptop", "fix it on the desktop"),
        ("start Codex on the desktop in api to fix it on the laptop", "desktop", "fix it on the laptop"),
    ],
)
def test_a_machine_is_chosen_unless_its_name_is_a_part_of_the_task(talk, text, machine, task):
    for name in ("desktop", "laptop"):
        Machine.objects.create(name=name).users.add(talk.scene.user)

    assert talk(text) == [("spawn_agent", "api", "codex", task)]
    assert talk.command.calls[0].arguments.get("machine") == machine


@pytest.mark.parametrize("text", ["Could I hear a story about a ship?", "Tell me a joke about cats"])
def test_what_one_asks_of_an_assistant_is_not_overheard(talk, text):
    talk(text, spoken=True)
    assert talk.command.intent != NOT_FOR_US


def test_a_reminder_asks_for_the_part_that_is_missing(talk):
    assert talk.asks("Create a daily reminder at 9 AM") == "What shall I remind you about?"
    assert talk("to stretch") == [("remind", "stretch", "0 9 * * *")]

    assert talk.asks("remind me to renew the domain") == "When shall I remind you?"
    assert talk("tomorrow at ten") == [("remind", "renew the domain")]


def test_a_time_that_is_only_partly_understood_sets_no_reminder(talk):
    assert talk.asks("remind me next month at 9 to renew the domain") == "When shall I remind you?"
    assert talk.asks("never mind") == "All right, I won't."


@pytest.mark.parametrize(
    "text",
    [
        "Can you put the kettle on, love",
        "stop jumping on the sofa",
        "Bob, dinner's ready",
        "close the door please",
        "Stop it, you two, leave your sister alone!",
    ],
)
def test_talk_for_someone_else_is_overheard_in_a_call_and_never_when_typed(talk, text):
    assert talk.asks(text, spoken=True) == ""
    assert talk.command.intent == NOT_FOR_US

    talk(text)
    assert talk.command.intent != NOT_FOR_US


@pytest.mark.parametrize("text", ["yeah let Oscar go ahead with that", "give Oscar the green light"])
def test_a_guess_never_approves(talk, text):
    assert all(call[0] == "steer_agent" for call in talk(text))
    assert talk.command.intent not in ("approve", "yes", "confirm", "always")


def test_the_weights_are_those_of_the_examples():
    """After changing an example, run bin/train_meaning.py."""
    with np.load(intents.WEIGHTS) as weights:
        assert weights["digest"] == corpus.digest_of_examples()
        assert set(weights["intents"]) == {*INTENTS, "work", APPROVAL, NOT_FOR_US}
