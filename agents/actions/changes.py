"""Reviewing an agent's changes, landing them, and noticing when two agents touch one file."""

import re
from typing import Any

from django.db import transaction

from agents.access import locked
from agents.actions.worktrees import ask_about, neighbours
from agents.models import Agent
from agents.runner.protocol import Changes, errands
from agents.status import refresh
from chat import timeline
from chat.actions import post_notice
from chat.errors import Conflict
from chat.models import Kind, Status

TEST_COMMAND = re.compile(r"(?<![a-z])(?:py|vi|unit|phpunit|c)?tests?(?![a-z])|\b(?:jest|mocha|rspec|tox|nox|check)\b")
LOOKS_ONLY = re.compile(r"\s*(?:cat|ls|rg|grep|sed|head|tail|find|git|apply_patch)\b")
ENDINGS: dict[str, str] = {Status.DONE: "passed", Status.FAILED: "failed", Status.CANCELLED: "was stopped"}
MOST_NAMED = 5


def changes_of(agent: Agent, *, patches: bool = False) -> Changes:
    return Changes.model_validate(ask_about(agent, errands.ListChanges(patches=patches)))


def last_test(agent: Agent) -> dict[str, str] | None:
    calls = agent.conversation.messages.filter(kind=Kind.TOOL, data__kind="execute").order_by("-position")
    refused = agent.conversation.messages.filter(kind=Kind.PERMISSION, data__allowed=False)
    never_run = set(refused.values_list("data__call__id", flat=True))
    for call in calls[:200]:
        command = call.data["command"]
        if TEST_COMMAND.search(command) and not LOOKS_ONLY.match(command) and call.data["id"] not in never_run:
            ending = ENDINGS.get(call.status, "has not ended")
            # Some agents report a command as completed whatever its exit code, and Gemini keeps the code to itself.
            if ending == "passed" and agent.provider == "gemini":
                ending = "ended, but Gemini does not say how"
            return {"command": command, "ending": "failed" if call.data.get("exitCode") else ending}
    return None


def check_can_land(agent: Agent) -> None:
    if not agent.branch:
        raise Conflict(f"{agent.name} works in place in {agent.project}, so there is nothing to merge.")
    if agent.busy:
        raise Conflict(f"{agent.name} is still at work. Wait for it, or stop it first.")


def land(agent: Agent, how: str, expected: str = "") -> dict[str, Any]:
    """`how` is merge or pull_request. With `expected`, the files must still be the tree that was read back."""
    check_can_land(agent)
    first = agent.turns.filter(message__isnull=False).order_by("created_at").first()
    task = " ".join((first.task if first else "").split()) or f"Changes by {agent.name}"
    message = task[0].upper() + task[1:] if len(task) <= 72 else f"{task[0].upper()}{task[1:69]}…\n\n{task[:2000]}"
    landing = errands.LANDINGS.get(how)  # any other name is the machine's to refuse
    result = ask_about(agent, landing(message=message, expected=expected) if landing else how)
    if result.get("merged"):
        _forget_changes(agent, f"Merged into {agent.checkout['target']}.")
    return result


def discard(agent: Agent) -> None:
    if not (agent.closed and agent.branch):
        raise Conflict("Only a closed agent's worktree can be discarded.")
    if not ask_about(agent, errands.Tidy(discard=True))["removed"]:
        raise Conflict(f"The worktree at {agent.checkout['worktree']} could not be removed.")
    _forget_changes(agent, "Its worktree was discarded.")


def resolving_task(agent: Agent, conflicts: list[str]) -> str:
    target = agent.checkout["target"]
    return (
        f"Your work conflicts with {target} in {', '.join(conflicts[:30])}. "
        f"Run `git merge {target}`, resolve the conflicts so that both changes hold, and run the tests."
    )


def note_changed(agent: Agent, paths: list[str]) -> None:
    """For the locked agent, after a turn."""
    new = set(paths) - set(agent.changed)
    agent.changed = timeline.storable(paths)
    refresh(agent)
    for other, shared in overlaps(agent):
        if new.intersection(shared) and not agent.closed:
            files = ", ".join(f"`{path.replace('`', '')}`" for path in shared[:MOST_NAMED])
            more = f" and {len(shared) - MOST_NAMED} more" if shared[MOST_NAMED:] else ""
            text = f"{agent.name} and {other.name} have both changed {files}{more}."
            post_notice(agent.parent, text, event="overlap", agentId=str(agent.id), agentName=agent.name)


def overlaps(agent: Agent) -> list[tuple[Agent, list[str]]]:
    # Two that work in place see the same files, and git cannot tell whose change is whose.
    others = [
        other for other in neighbours(agent) if other.owner_id == agent.owner_id and (agent.branch or other.branch)
    ]
    return [(other, shared) for other in others if (shared := sorted(set(agent.changed) & set(other.changed)))]


@transaction.atomic
def _forget_changes(agent: Agent, note: str) -> None:
    agent = locked(agent.pk)
    agent.changed = []
    timeline.add(agent.id, Kind.NOTICE, note)
    refresh(agent)
