"""What the Changes tab shows."""

from typing import Any

from agents.actions import changes, landing, reports
from agents.actions.own_tests import WRITING, last_test
from agents.models import Agent, ProjectChoices, Turn
from agents.runner.protocol.changes import Changes, TurnChanges
from chat.errors import Refused
from chat.models import Kind, Status
from chat.payloads import Patch, ToolData
from chat.rendering.diffs import lines_of

MOST_EDITS = 100


def review_of(agent: Agent, turn_id: str = "") -> dict[str, Any]:
    """With a turn's id, of that turn alone."""
    turn = changes.turn_of(agent, turn_id) if turn_id else None
    context: dict[str, Any] = {"agent": agent, "conversation": agent.parent, "tab": "changes", "shown": turn}
    try:
        found = changes.changes_of(agent, patches=True, turn=turn)
    except Refused as error:
        return context | {"problem": error, "diffs": [] if turn else _reported_edits(agent)}
    agent.refresh_from_db(fields=["changed", "current_branch"])
    context |= {
        "found": found,
        "files": [(file, lines_of(file.patch, file.path)) for file in found.files],
        "turns": _turns(agent, found),
        "can_undo": agent.machine.offers.checkpoints and bool(found.folder_tree),
    }
    if turn:
        return context | {"step": found.turns[0]}
    return context | {
        "test": last_test(agent, found),
        "overlaps": changes.overlaps(agent),
        "warnings": reports.warnings(agent, found),
        "choices": ProjectChoices.of(agent),
        "draft": landing.message_for(agent, found),
        "remote_branch": agent.pull_request.get("branch") or landing.task_branch(agent),
    }


def _turns(agent: Agent, found: Changes) -> list[tuple[Turn, TurnChanges]]:
    """Those that changed files, newest first."""
    steps = {step.work_id: step for step in found.turns if step.count}
    turns = agent.turns.filter(work_id__in=steps).select_related("message").order_by("-started_at")
    return [(turn, steps[str(turn.work_id)]) for turn in turns]


def _reported_edits(agent: Agent) -> list[Patch]:
    calls = agent.conversation.messages.filter(kind=Kind.TOOL, status=Status.DONE)
    newest = calls.filter(data__kind__in=WRITING).order_by("-position")[:MOST_EDITS]
    return [diff for edit in newest for diff in ToolData.of(edit).diffs]
