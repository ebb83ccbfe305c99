"""Renaming an agent, and switching its mode or model in loose words."""

import pytest

from agents.hub import service
from agents.models import Agent
from agents.policy.choices import models_meant, modes_meant
from agents.runner.protocol import Capabilities, Option, ProviderInfo, SessionInfo
from agents.runner.providers.registry import BUILT_IN
from chat.errors import Conflict, Refused
from routing.tools.configuring import configure_agent, rename_agent
from tests.support.client import agent_log

pytestmark = pytest.mark.database

MODELS = {
    "default": "Default (recommended)",
    "opus": "Opus",
    "opusplan": "Opus Plan Mode",
    "anthropic/claude-sonnet-4-5": "Sonnet 4.5",
    "anthropic/claude-sonnet-4-6": "Sonnet 4.6",
    "gpt-5": "GPT-5",
    "gpt-5-mini": "GPT-5 mini",
}


def options(labels):
    return [Option(id=id, label=label) for id, label in labels.items()]


def agent_like(desk, name, **order):
    """Atlas, with the modes of a built-in provider."""
    [like] = [provider for provider in BUILT_IN if provider.name == name]
    info = ProviderInfo(
        name="plain", label="Plain", mode=like.mode, modes=options(like.modes), asking_modes=list(like.asking_modes)
    )
    service.register(desk.machine.name, Capabilities(providers=[info]))
    agents = Agent.objects.filter(pk=desk.spawn(**order).pk)
    agents.update(session=SessionInfo(modes=info.modes, models=options(MODELS)).dump())
    return agents.get()


def setting_of(agent):
    agent.refresh_from_db()
    return agent.mode, agent.model


def test_a_name_and_a_title_are_changed_each_without_the_other(desk):
    agent = desk.spawn("Fix the login bug")

    assert rename_agent(desk.caller(), "atlas", name="Max").say == "Atlas is now called Max."
    assert Agent.objects.get().title == "Fix the login bug"
    assert rename_agent(desk.caller(), "Max", title="Sign-in").say == "Max's title is now “Sign-in”."

    agent.refresh_from_db()
    assert (agent.name, agent.title) == ("Max", "Sign-in")


@pytest.mark.parametrize(
    ("wanted", "words"),
    [({}, "Say what"), ({"name": "juno", "title": "New"}, "already called"), ({"title": "x" * 61}, "at most 60")],
)
def test_a_refused_renaming_changes_nothing(desk, wanted, words):
    agent, _ = desk.spawn("Fix the login bug"), desk.spawn("Add dark mode")

    with pytest.raises(Refused, match=words):
        rename_agent(desk.caller(), "Atlas", **wanted)

    agent.refresh_from_db()
    assert (agent.name, agent.title) == ("Atlas", "Fix the login bug")


@pytest.mark.parametrize(
    ("provider", "said", "ids"),
    [
        ("claude", "put Atlas in plan mode", ["plan"]),
        ("claude", "make it read only", ["plan"]),
        ("claude", "take Atlas out of plan mode", ["default"]),
        ("claude", "switch from plan to accept edits", ["acceptEdits"]),
        ("claude", "let it auto accept edits", ["acceptEdits"]),
        ("claude", "back to normal", ["default"]),
        ("claude", "don't bypass permissions", []),
        ("claude", "switch Atlas to Opus", []),
        ("codex", "put the agent in read only mode", ["read-only"]),
        ("codex", "yolo", ["agent-full-access"]),
        ("codex", "plan", []),
        ("gemini", "accept edits", ["autoEdit"]),
    ],
)
def test_loose_words_name_a_mode(desk, provider, said, ids):
    assert [mode.id for mode in modes_meant(agent_like(desk, provider), said)] == ids


@pytest.mark.parametrize(
    ("said", "labels"),
    [
        ("switch Atlas to Opus", ["Opus"]),
        ("use Opus instead of Sonnet", ["Opus"]),
        ("sonnet four point five", ["Sonnet 4.5"]),
        ("the sonnet one", ["Sonnet 4.5", "Sonnet 4.6"]),
        ("GPT 5", ["GPT-5"]),
        ("gpt five mini", ["GPT-5 mini"]),
        ("GPT 5 nano", []),
        ("not Opus", []),
    ],
)
def test_loose_words_name_a_model(desk, said, labels):
    assert [model.label for model in models_meant(agent_like(desk, "claude"), said)] == labels


@pytest.mark.parametrize(
    ("said", "setting"),
    [
        ("put Atlas in plan mode", ("plan", "gpt-5")),
        ("switch Atlas to Opus", ("default", "opus")),
        ("plan mode with Opus, please", ("plan", "opus")),
    ],
)
def test_one_sentence_given_as_both_changes_only_what_it_names(desk, said, setting):
    agent = agent_like(desk, "claude")
    Agent.objects.update(model="gpt-5")

    configure_agent(desk.caller("command"), "Atlas", mode=said, model=said)

    assert setting_of(agent) == setting


@pytest.mark.parametrize(
    ("said", "setting"),
    [
        ("put Atlas back in the default mode", ("default", "opus")),
        ("switch Atlas to the default model", ("plan", "default")),
    ],
)
def test_a_word_that_is_a_mode_and_a_model_changes_the_kind_that_was_said(desk, said, setting):
    agent = agent_like(desk, "claude")
    Agent.objects.update(mode="plan", model="opus")

    configure_agent(desk.caller("command"), "Atlas", mode=said, model=said)

    assert setting_of(agent) == setting


@pytest.mark.parametrize(
    ("wanted", "words"),
    [
        ({}, "Say which mode or model"),
        ({"mode": "turbo"}, "no such mode. It has Ask first, Plan"),
        ({"mode": "in hyper mode", "model": "in hyper mode"}, r"^Atlas has no such mode\. [^.]*\.$"),
        ({"mode": "plan", "model": "sonnet"}, "fit: Sonnet 4.5 and Sonnet 4.6"),
    ],
)
def test_words_that_fit_none_or_several_get_the_choices_and_change_nothing(desk, wanted, words):
    agent = agent_like(desk, "claude")

    with pytest.raises(Refused, match=words):
        configure_agent(desk.caller("command"), "Atlas", **wanted)

    assert setting_of(agent) == ("default", "")


@pytest.mark.parametrize("kind", ["command", "model"])
def test_a_mode_that_does_not_ask_is_read_back_first(desk, kind):
    agent = agent_like(desk, "claude")

    asked = configure_agent(desk.caller(kind), "Atlas", mode="yolo")

    assert asked.say == "Atlas would then act without asking you. Shall I switch it to Bypass permissions mode?"
    assert setting_of(agent) == ("default", "")
    call = asked.question["confirm"]
    configure_agent(desk.caller("command", confirmed=call["mark"]), **call["arguments"])
    assert setting_of(agent) == ("bypassPermissions", "")


def test_an_agent_that_may_not_edit_is_never_offered_a_mode_that_does_not_ask(desk):
    agent_like(desk, "claude", role="review")

    with pytest.raises(Refused, match="needs a mode that asks"):
        configure_agent(desk.caller("command"), "Atlas", mode="yolo")
    assert configure_agent(desk.caller("command"), "Atlas", mode="plan").say == "Switched Atlas to Plan mode."


def test_a_closed_agent_is_not_switched(desk):
    agent = agent_like(desk, "claude")
    Agent.objects.update(state="closed")

    with pytest.raises(Conflict, match="closed"):
        configure_agent(desk.caller(), str(agent.pk), mode="plan")


def test_the_agents_next_turn_runs_in_the_new_mode_with_the_new_model(user, project):
    user.wait(user.spawn(project, "Hello"))

    user.tool("configure_agent", agent="Atlas", mode="never ask", model="the large one")
    user.ask("Atlas", "Again")

    assert [(entry["mode"], entry["model"]) for entry in agent_log(project, "prompt")][-1] == ("bold", "large")
