"""Reviewing and landing an agent's work."""

from pathlib import PurePath
from typing import Any

from django.urls import reverse

from agents.access import agent_for
from agents.actions import changes
from agents.models import Agent
from agents.runner.protocol import Changes
from chat.errors import Conflict
from chat.runtime.broadcast import USERS
from routing.tools.phrases import counted, listed
from routing.tools.registry import Caller, Name, Outcome, confirmation, tool


@tool("coordination", tier=4, repeatable=True)
def review_changes(caller: Caller, agent: Name) -> Outcome:
    """What an agent has changed, from git, and how its last test run ended. Shows the diff to the user."""
    found = agent_for(caller.user, agent)
    changed = changes.changes_of(found)
    test = changes.last_test(found)
    say = f"{found.name} changed {_summary(changed)}." if changed.files else f"{found.name} has no changes."
    if test:
        command = " ".join(test["command"].replace("`", "").split())
        say += f" Its last test, `{command[:120]}`, {test['ending']}."
    elif changed.files:
        say += " It ran no tests."
    if caller.origin.socket:
        url = reverse("agent_changes", args=[found.id])
        USERS.publish(caller.user.pk, {"type": "navigate", "url": url, "socket": caller.origin.socket})
    files = [file.model_dump(by_alias=True, exclude={"patch", "cut"}) for file in changed.files]
    return Outcome(say, {"agentId": str(found.id), "files": files, "lastTest": test}, quotes=True)


@tool("coordination", tier=4)
def merge_changes(caller: Caller, agent: Name) -> Outcome:
    """Commit an agent's work and merge it into the branch that it came from. The user is asked to confirm."""
    found = agent_for(caller.user, agent)
    if not caller.is_sure:
        return _read_back(found, "merge_changes", "merge that into")
    result = _about(found) | changes.land(found, "merge", caller.confirmed)
    if result["merged"]:
        return Outcome(f"Merged {found.name}'s work into {found.checkout['target']}.", result)
    say = f"Nothing was merged, because of a conflict in {_names(result['conflicts'])}."
    if found.closed or caller.kind == "api":
        return Outcome(say, result, quotes=True)
    task = changes.resolving_task(found, result["conflicts"])
    question = confirmation("steer_agent", agent=str(found.id), text=task)
    say += f" Shall I send it back to {found.name} to resolve?"
    return Outcome(say, result, question=question, quotes=True)


@tool("coordination", tier=4)
def open_pull_request(caller: Caller, agent: Name) -> Outcome:
    """Commit and push an agent's work, and open a pull request for it. The user is asked to confirm."""
    found = agent_for(caller.user, agent)
    if not caller.is_sure:
        return _read_back(found, "open_pull_request", "push that and open a pull request against")
    result = _about(found) | changes.land(found, "pull_request", caller.confirmed)
    pushed = f"Pushed {found.name}'s branch"
    if result["url"]:
        say = f"{pushed}. The pull request is at <{result['url']}>."
    else:
        say = f"{pushed}, but no pull request was opened. {result['problem']}"
    return Outcome(say, result, quotes=True)


def _read_back(agent: Agent, tool: str, action: str) -> Outcome:
    """The target branch follows the words of `action`."""
    changes.check_can_land(agent)
    changed = changes.changes_of(agent)
    if not changed.files:
        raise Conflict(f"{agent.name} has no changes.")
    target = f"{agent.checkout['target']} in {agent.project}"
    say = f"{agent.name} changed {_summary(changed)}. Shall I {action} {target}?"
    question = confirmation(tool, changed.tree, agent=str(agent.id))
    return Outcome(say, _about(agent), question=question, quotes=True)


def _summary(changed: Changes) -> str:
    names = _names([file.path for file in changed.files])
    added = sum(file.added for file in changed.files)
    removed = sum(file.removed for file in changed.files)
    return f"{names}, with {counted(added, 'line')} added and {removed} removed"


def _names(paths: list[str]) -> str:
    first = [PurePath(path).name.replace("`", "") for path in paths[:3]]
    names = listed([f"`{name}`" for name in first])
    return f"{len(paths)} files, among them {names}" if len(paths) > 3 else names


def _about(agent: Agent) -> dict[str, Any]:
    return {"agentId": str(agent.id)}
