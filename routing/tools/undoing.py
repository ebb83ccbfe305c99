"""Undoing what an agent's turn did to files."""

from typing import Annotated

from pydantic import Field

from agents.access import agent_for
from agents.actions import reports, undoing
from agents.actions.changes import turn_of
from agents.models import Agent
from chat.errors import Conflict
from routing.tools.changes import about
from routing.tools.registry import Caller, Name, Outcome, confirmation, tool

TurnId = Annotated[Name, Field(description="A turn's id. Leave out for the last")]
OnePath = Annotated[Name, Field(description="Only this file or folder")]


@tool("coordination", tier=4)
def undo_turn(caller: Caller, agent: Name, turn: TurnId = "", path: OnePath = "") -> Outcome:
    """Put back the files that an agent's turn changed. One that has been changed since is left alone."""
    return _undo(caller, agent_for(caller.user, agent), turn, path, redo=False)


@tool("coordination", tier=4)
def redo_turn(caller: Caller, agent: Name, turn: TurnId = "", path: OnePath = "") -> Outcome:
    """Bring back the changes that `undo_turn` took out."""
    return _undo(caller, agent_for(caller.user, agent), turn, path, redo=True)


def _undo(caller: Caller, agent: Agent, turn_id: str, path: str, *, redo: bool) -> Outcome:
    """Each is the other's way back, so only a model has to ask first."""
    turn = turn_of(agent, turn_id) if turn_id else None
    result = undoing.undo(agent, turn, path=path, redo=redo, dry_run=not caller.is_person)
    if caller.is_person:
        return Outcome(reports.undone(agent, result, redo=redo), about(agent) | result, quotes=True)
    if not result["files"]:
        raise Conflict(reports.undone(agent, result, redo=redo))
    say = f"Shall I {'bring back' if redo else 'undo'} {agent.name}'s changes to {reports.names(result['files'])}?"
    name = "redo_turn" if redo else "undo_turn"
    question = confirmation(name, "files", agent=str(agent.id), turn=result["turnId"], path=path)
    return Outcome(" ".join([*reports.left_alone(result), say]), about(agent), question=question, quotes=True)
