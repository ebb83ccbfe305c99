"""Reviewing an agent's changes, landing them, and noticing when two agents touch one file."""

import re
from enum import StrEnum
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
from chat.models import Kind, Message, Status
from chat.payloads import News, ToolData

TEST_COMMAND = re.compile(
    r"(?<![a-z])(?:py|vi|unit|phpunit|c)?tests?(?![a-z])|\b(?:jest|mocha|rspec|tox|nox|check)\b",
)
LOOKS_ONLY = re.compile(r"\s*(?:cat|ls|rg|grep|sed|head|tail|find|git|apply_patch)\b")
MOST_NAMED = 5


class TestResult(StrEnum):
    """Each value follows “Its last test”."""

    PASSED = "passed"
    FAILED = "failed"
    STOPPED = "was stopped"
    RUNNING = "has not ended"
    UNKNOWN = "ended, but Gemini does not say how"

    @property
    def is_success(self) -> bool:
        return self is TestResult.PASSED


def changes_of(agent: Agent, *, patches: bool = False) -> Changes:
    return Changes.model_validate(ask_about(agent, errands.ListChanges(patches=patches)))


def last_test(agent: Agent) -> dict[str, str] | None:
    messages = agent.conversation.messages
    calls = messages.filter(kind=Kind.TOOL, data__kind="execute").order_by("-position")
    refused = messages.filter(kind=Kind.PERMISSION, data__allowed=False)
    never_run = set(refused.values_list("data__call__id", flat=True))
    for call in calls[:200]:
        data = ToolData.of(call)
        command = data.command
        is_test = TEST_COMMAND.search(command) and not LOOKS_ONLY.match(command)
        if is_test and data.id not in never_run:
            return {"command": command, "ending": _result_of(agent, call)}
    return None


def _result_of(agent: Agent, call: Message) -> TestResult:
    # Some agents report a command as completed whatever its exit code.
    if ToolData.of(call).exit_code or call.status == Status.FAILED:
        return TestResult.FAILED
    if call.status == Status.DONE:
        return TestResult.UNKNOWN if agent.provider == "gemini" else TestResult.PASSED
    return TestResult.STOPPED if call.status == Status.CANCELLED else TestResult.RUNNING


def check_can_land(agent: Agent) -> None:
    if not agent.branch:
        raise Conflict(
            f"{agent.name} works in place in {agent.project}, so there is nothing to merge.",
        )
    if agent.busy:
        raise Conflict(f"{agent.name} is still at work. Wait for it, or stop it first.")


def land(agent: Agent, how: str, expected: str = "") -> dict[str, Any]:
    """`how` is merge or pull_request. With `expected`, the files must still be the tree that was read back."""
    check_can_land(agent)
    message = _commit_message(agent)
    landing = errands.LANDINGS.get(how)  # any other name is the machine's to refuse
    result = ask_about(agent, landing(message=message, expected=expected) if landing else how)
    if result.get("merged"):
        _forget_changes(agent, f"Merged into {agent.checkout['target']}.")
    return result


def _commit_message(agent: Agent) -> str:
    first = agent.turns.filter(message__isnull=False).order_by("created_at").first()
    words = first.task.split() if first else []
    task = " ".join(words) or f"Changes by {agent.name}"
    initial = task[0].upper()
    if len(task) <= 72:
        return initial + task[1:]
    return f"{initial}{task[1:69]}…\n\n{task[:2000]}"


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
            more = f" and {len(shared) - MOST_NAMED} more" if len(shared) > MOST_NAMED else ""
            text = f"{agent.name} and {other.name} have both changed {files}{more}."
            post_notice(
                agent.parent,
                text,
                event=News.OVERLAP,
                agent_id=str(agent.id),
                agent_name=agent.name,
            )


def overlaps(agent: Agent) -> list[tuple[Agent, list[str]]]:
    found = []
    for other in neighbours(agent):
        # Two that work in place see the same files, and git cannot tell whose change is whose.
        both_in_place = not (agent.branch or other.branch)
        if other.owner_id != agent.owner_id or both_in_place:
            continue
        shared = sorted(set(agent.changed) & set(other.changed))
        if shared:
            found.append((other, shared))
    return found


@transaction.atomic
def _forget_changes(agent: Agent, note: str) -> None:
    agent = locked(agent.pk)
    agent.changed = []
    timeline.add(agent.id, Kind.NOTICE, note)
    refresh(agent)
