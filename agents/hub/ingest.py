"""What a machine reports about a turn, written into the agent's timeline."""

from typing import Any
from uuid import uuid4, uuid5

from django.utils import timezone
from pydantic import TypeAdapter

from agents.actions.changes import note_changed
from agents.actions.permissions import open_request, withdraw_request
from agents.actions.turns import end_turn
from agents.models import Agent, Turn
from agents.runner.protocol import Ending, Event, PlanEntry, Request, SessionInfo, ToolCall, Usage
from agents.status import as_activity, refresh
from chat import timeline
from chat.errors import Refused
from chat.models import Kind, Message, Status
from chat.timeline import sql

TOOL_STATUS = {
    "pending": Status.PENDING,
    "in_progress": Status.STREAMING,
    "completed": Status.DONE,
    "failed": Status.FAILED,
}
TEXTS = {
    "text": (Kind.ASSISTANT, "Writing"),
    "thought": (Kind.THOUGHT, "Thinking"),
    "user_text": (Kind.USER, "Loading history"),
}
LOOSE_STATUS = {
    "done": "completed",
    "streaming": "in_progress",
    "running": "in_progress",
    "error": "failed",
    "cancelled": "failed",
}
SHAPES: dict[str, TypeAdapter[Any]] = {
    type: TypeAdapter(shape)
    for shape, types in (
        (str, "text thought user_text aside progress notice permission_withdrawn"),
        (Any, "started break"),
        (dict[str, Any], "result"),
        (SessionInfo, "session"),
        (list[str], "changed"),
        (Usage, "usage"),
        (ToolCall, "tool_call"),
        (list[PlanEntry], "plan"),
        (Request, "permission"),
        (Ending, "done"),
    )
    for type in types.split()
}


def normalised(event: Event) -> Event:
    """An event from a machine that dials in, in its full form. Raises Refused or ValidationError if it has none."""
    content = event.content
    if event.type not in SHAPES:
        raise Refused(f"There is no event type “{event.type[:40]}”.", code="bad_request")
    if event.type == "tool_call":
        content = {"title": content} if isinstance(content, str) else content
        if isinstance(content, dict):
            status = LOOSE_STATUS.get(given := str(content.get("status") or "completed"), given)
            content = content | {"id": str(content.get("id") or uuid4()), "status": status}
    elif event.type == "done" and not isinstance(content, dict):
        content = {"reply": content if isinstance(content, str) else ""}
    SHAPES[event.type].validate_python(content)
    return event.model_copy(update={"content": content})


def apply(agent: Agent, turn: Turn, event: Event) -> bool:
    """False if the turn has ended and the event is refused."""
    if agent.closed and event.type != "changed":
        return False
    # These describe the session, and also arrive between turns.
    match event.type:
        case "session":
            _session(agent, SessionInfo.model_validate(event.content))
        case "usage":
            usage = Usage.model_validate(event.content).dump()
            agent.usage |= {key: value for key, value in usage.items() if value not in (None, "")}
            refresh(agent)
        case "changed":
            note_changed(agent, event.content)
        case "aside":
            timeline.add(agent.id, Kind.ASSISTANT, str(event.content))
        case _ if turn.state == Turn.State.RUNNING:
            _during_turn(agent, turn, event.type, event.content)
        case _:
            return False
    return True


def _during_turn(agent: Agent, turn: Turn, type: str, content: Any) -> None:
    if type in ("text", "thought", "tool_call", "plan", "permission") and not turn.first_output_at:
        turn.first_output_at = timezone.now()
        sql.save(turn, "first_output_at")
    match type:
        case "text" | "thought" | "user_text":
            kind, activity = TEXTS[type]
            timeline.stream(agent.id, turn.id, kind, str(content))
            _doing(agent, activity)
        case "started":
            turn.confirmed, turn.misses = True, 0
            turn.save(update_fields=["confirmed", "misses"])
        case "break":
            timeline.close_text(turn.id)
        case "tool_call":
            _tool_call(agent, turn, ToolCall.model_validate(content))
        case "plan":
            entries = [PlanEntry.model_validate(entry).dump() for entry in content]
            text = "\n".join(entry["content"] for entry in entries)
            _upsert(agent, turn, "plan", Kind.PLAN, text, Status.STREAMING, {"entries": entries})
        case "progress":
            _upsert(agent, turn, "progress", Kind.NOTICE, str(content), Status.DONE, {})
            _doing(agent, str(content))
        case "notice":
            timeline.add(agent.id, Kind.NOTICE, str(content), turn_id=turn.id)
        case "permission":
            open_request(agent, turn, Request.model_validate(content))
            turn.refresh_from_db(fields=["tool_spans"])
        case "permission_withdrawn":
            for permission in turn.permissions.filter(request_id=str(content), answer=""):
                withdraw_request(permission)
            refresh(agent, activity="")
        case "done":
            ending = Ending.model_validate(content)
            if ending.reply and not Message.objects.filter(turn_id=turn.id, kind=Kind.ASSISTANT).exists():
                timeline.stream(agent.id, turn.id, Kind.ASSISTANT, ending.reply)
            end_turn(agent, turn, ending)


def _session(agent: Agent, info: SessionInfo) -> None:
    # A report that crosses a newer choice of the user's must not undo it.
    if not agent.errands.filter(work__type="configure").exists():
        agent.mode = info.mode or agent.mode
    agent.session, agent.session_id, agent.live = timeline.storable(info.dump()), info.id, True
    refresh(agent, activity="" if agent.state == Agent.State.STARTING else None)


def _tool_call(agent: Agent, turn: Turn, call: ToolCall) -> None:
    _upsert(agent, turn, f"tool {call.id}", Kind.TOOL, call.title, TOOL_STATUS[call.status], call.dump())
    now, ended = timezone.now().timestamp(), call.status in ("completed", "failed")
    span = turn.tool_spans.get(call.id)
    if not span or (ended and not span[1]):
        turn.tool_spans[call.id] = [span[0] if span else now, now if ended else None]
        sql.save(turn, "tool_spans")
    if not ended:
        _doing(agent, call.title)


def _upsert(agent: Agent, turn: Turn, key: str, kind: str, text: str, status: str, data: dict[str, Any]) -> None:
    id = uuid5(turn.id, timeline.storable(key))
    if not (row := Message.objects.filter(pk=id).first()):
        timeline.close_text(turn.id)
        timeline.add(agent.id, kind, text, status=status, data=data, id=id, turn_id=turn.id)
    elif (row.text, row.status, row.data) != (text, status, data):
        timeline.update(row, text=text or row.text, status=status, data=data)


def _doing(agent: Agent, activity: str) -> None:
    if as_activity(activity) != agent.activity and agent.state != Agent.State.WAITING:
        refresh(agent, activity=activity)
