"""Changing what an agent is called, and how it works."""

from typing import Annotated

from pydantic import Field

from agents.access import agent_for
from agents.actions import lifecycle
from agents.models import Agent
from agents.policy.choices import kinds_named, models_meant, modes_meant, modes_of, without_modes
from agents.runner.protocol import Option
from chat.errors import Conflict, Refused
from chat.utils.words import listed
from routing.tools.registry import Caller, Name, Outcome, confirmation, tool


@tool("coordination", tier=4)
def rename_agent(
    caller: Caller,
    agent: Name,
    name: Name = "",
    title: Annotated[Name, Field(description="A few words for what it works on")] = "",
) -> Outcome:
    """Give an agent another name, another title, or both."""
    found = agent_for(caller.user, agent)
    if not (name.strip() or title.strip()):
        raise Refused(f"Say what to call {found.name}.")
    lifecycle.rename_agent(found, name.strip() or found.name, title)
    renamed = agent_for(caller.user, found.id)
    sentences = []
    if name.strip():
        sentences.append(f"{found.name} is now called {renamed.name}.")
    if title.strip():
        sentences.append(f"{renamed.name}'s title is now “{renamed.title}”.")
    return Outcome(" ".join(sentences), {"agentId": str(found.id), "name": renamed.name, "title": renamed.title})


@tool("coordination", tier=4)
def configure_agent(caller: Caller, agent: Name, mode: Name = "", model: Name = "") -> Outcome:
    """Switch an agent's mode or model, given in the user's words, such as “plan” or “Opus”. The user is asked to
    confirm a mode that does not ask."""
    found = agent_for(caller.user, agent)
    if found.closed:
        raise Conflict(f"{found.name} is closed. Reopen it to go on.")
    chosen = _chosen(found, mode.strip(), model.strip())
    ids = {kind: option.id for kind, option in chosen.items()}
    change = listed([_in_words(kind, option) for kind, option in chosen.items()])
    stops_asking = "mode" in ids and not found.provider_info.asks(ids["mode"])
    if stops_asking and not caller.is_sure:
        lifecycle.check_mode_of(found, ids["mode"])
        question = confirmation("configure_agent", ids["mode"], agent=str(found.id), **ids)
        say = f"{found.name} would then act without asking you. Shall I switch it to {change}?"
        return Outcome(say, {"agentId": str(found.id)}, question=question, quotes=True)
    lifecycle.configure_agent(found, **ids)
    result = {"agentId": str(found.id), "mode": found.mode, "model": found.model} | ids
    return Outcome(f"Switched {found.name} to {change}.", result, quotes=True)


def _chosen(agent: Agent, mode: str, model: str) -> dict[str, Option]:
    if not (mode or model):
        raise Refused(f"Say which mode or model {agent.name} should use.")
    offered = {"mode": modes_of(agent), "model": agent.offers.models}
    meant = {}
    if mode:
        meant["mode"] = modes_meant(agent, mode)
    if model:
        meant["model"] = models_meant(agent, model)
    # The same words for both are a sentence that may name either.
    if mode == model:
        if meant["mode"]:
            meant["model"] = models_meant(agent, without_modes(agent, model))
        named = {kind: options for kind, options in meant.items() if kind in kinds_named(mode)}
        meant = {kind: options for kind, options in meant.items() if options} or named or meant
    problems = [_problem(agent, kind, options, offered[kind]) for kind, options in meant.items() if len(options) != 1]
    if problems:
        raise Refused(" ".join(problems))
    return {kind: options[0] for kind, options in meant.items()}


def _problem(agent: Agent, kind: str, fitting: list[Option], offered: list[Option]) -> str:
    if fitting:
        return f"Several of {agent.name}'s {kind}s fit: {_labels(fitting)}. Say which."
    if offered:
        return f"{agent.name} has no such {kind}. It has {_labels(offered)}."
    return f"{agent.name} has offered no {kind}s to choose from."


def _labels(options: list[Option]) -> str:
    return listed([option.label for option in options])


def _in_words(kind: str, option: Option) -> str:
    if kind == "model" or option.label.lower().endswith("mode"):
        return option.label
    return f"{option.label} mode"
