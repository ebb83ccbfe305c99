"""What “always allow” covers."""

from pathlib import PurePath
from typing import Any

from agents.models import Agent, Grant
from agents.risks import any_hidden
from agents.runner.protocol import Request

FILE_KINDS = ("read", "search", "edit")


def scope(agent: Agent, request: Request) -> dict[str, Any] | None:
    """The grant that would cover this request, or None if only a person can answer it each time."""
    call = request.call
    if request.choices or call.kind == "question" or not request.inside_project:
        return None
    if call.kind in FILE_KINDS and call.paths and not call.command:
        inside = all(PurePath(agent.workplace, path).is_relative_to(agent.workplace) for path in call.paths)
        if not inside or any_hidden(agent.workplace, call.paths):
            return None
        subject = ""
    elif (
        not (subject := call.command or (call.input and f"{call.title} {call.input}"))
        or "characters left out" in subject
    ):
        return None
    return {
        "owner": agent.owner,
        "machine": agent.machine,
        "directory": agent.directory,
        "kind": call.kind,
        "subject": subject,
    }


def is_granted(agent: Agent, request: Request) -> bool:
    return bool(covering := scope(agent, request)) and Grant.objects.filter(**(covering or {})).exists()
