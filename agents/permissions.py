"""An agent's requests: answered by policy or a grant where one applies, and otherwise only by a person."""

import math
from typing import Any
from uuid import UUID, uuid5

from django.db import transaction
from django.utils import timezone

from agents import errands, grants
from agents.access import locked
from agents.models import Agent, Grant, Permission, Turn
from agents.risks import paths_in
from agents.runner.protocol import Context, Question, Request, ToolCall
from agents.stand_ins import is_for_our_tool
from agents.states import refresh
from chat import timeline
from chat.actions import post_notice
from chat.errors import Conflict, NotFound, Refused
from chat.models import Kind, Message, Status

CHOICES = ("allow_once", "allow_always", "reject_once")


def open_request(agent: Agent, turn: Turn, request: Request) -> None:
    timeline.close_text(turn.id)
    data: dict[str, Any] = request.dump() | {
        "canGrant": bool(grants.scope(agent, request)),
        "wish": wish(request.call, agent),
    }
    data |= {key: data["call"][key] for key in ("command", "diffs")}
    data["call"] |= {"command": "", "diffs": []}
    message = timeline.add(
        agent.id, Kind.PERMISSION, request.call.title, status=Status.PENDING, data=data, turn_id=turn.id
    )
    permission = Permission.objects.create(message=message, turn=turn, request_id=request.id)
    about: dict[str, Any] = {"agentId": str(agent.id), "agentName": agent.name}
    if ruling := _ruling(agent, turn, request):
        _settle(agent, permission, *ruling)
        if ruling[1] == "nobody there":
            text = f"{agent.name} wanted to {data['wish']} in unattended work. That was refused."
            post_notice(turn.asked_in or agent.parent, text, event="failed", **about)
    else:
        text = f"{agent.name} wants to {data['wish']}."
        about["permissionId"] = str(message.id)
        post_notice(turn.asked_in or agent.parent, text, id=waiting_notice_id(permission), event="waiting", **about)
    refresh(agent, activity=None if ruling else "Wants to " + data["wish"].replace("`", ""))


def request_of(message: Message) -> Request:
    data = message.data
    return Request.model_validate(data | {"call": data["call"] | {key: data[key] for key in ("command", "diffs")}})


@transaction.atomic
def answer_request(message: Message, choice: str, *, values: dict[str, Any] | None = None, by: str = "you") -> None:
    if message.kind != Kind.PERMISSION:
        raise NotFound("That message is not a request for permission.")
    agent = locked(message.conversation_id)
    permission = Permission.objects.select_related("message", "turn").get(message=message)
    if permission.answer:
        raise Conflict(
            "That request was withdrawn." if permission.answer == "withdrawn" else "That request was already answered."
        )
    request = request_of(permission.message)
    offered = [option.id for option in request.choices] + ["reject_once"] if request.choices else CHOICES
    if choice not in offered:
        raise Refused(f"The choice must be one of: {', '.join(offered)}.", code="bad_choice")
    if choice == "allow_always" and not request.choices:
        if not (scope := grants.scope(agent, request)):
            raise Refused("This request can only be allowed once.", code="bad_choice")
        Grant.objects.get_or_create(**scope)
    answers = _checked(request.questions, values or {}) if choice != "reject_once" else {}
    _settle(agent, permission, choice, by, answers)
    refresh(agent, activity=request.call.title)


def withdraw_request(permission: Permission) -> None:
    _record(permission, "withdrawn", "")
    timeline.update(permission.message, status=Status.CANCELLED)


def wish(call: ToolCall, agent: Agent) -> str:
    """What is asked, to follow “wants to”."""
    if call.kind == "question":
        return f"ask {_code(call.title)}"
    if call.command:
        return f"run {_code(call.command)}"
    if call.paths and call.kind in ("read", "edit", "move", "delete"):
        paths = paths_in(agent.workplace, call.paths)
        return f"{call.kind} {', '.join(map(_code, paths[:3]))}" + (f" and {len(paths) - 3} more" if paths[3:] else "")
    return f"{'get your decision on' if call.kind == 'switch_mode' else 'use'} {_code(call.title or call.kind)}"


def _code(text: str) -> str:
    line = " ".join(text.replace("`", "'").split())
    return f"`{line[:160]}…`" if len(line) > 160 else f"`{line}`"


def _ruling(agent: Agent, turn: Turn, request: Request) -> tuple[str, str] | None:
    kind = request.call.kind
    rule = agent.role.rule_for(kind)
    if agent.hidden:
        return "allow_once" if is_for_our_tool(request) else "reject_once", "orchestrator"
    if agent.read_only and kind not in ("read", "search"):
        return "reject_once", "read-only agent"
    if rule == "deny" or (kind == "switch_mode" and agent.role.denies_anything):
        return "reject_once", f"role {agent.role}"
    if rule == "allow" and not request.choices:
        return "allow_once", f"role {agent.role}"
    if grants.is_granted(agent, request):
        return "allow_once", "standing grant"
    return ("reject_once", "nobody there") if turn.unattended else None


def _settle(agent: Agent, permission: Permission, choice: str, by: str, values: dict[str, Any] | None = None) -> None:
    request = request_of(permission.message)
    option = next((option for option in request.choices if option.id == choice), None)
    allowed = option.description.startswith("allow") if option else choice != "reject_once"
    _record(permission, choice, by)
    shown = {
        "answer": choice,
        "allowed": allowed,
        "chosen": option and option.label,
        "decidedBy": by,
        "given": values or None,
    }
    timeline.update(permission.message, status=Status.DONE, data=shown)
    turn = permission.turn
    if span := turn.tool_spans.get(request.call.id):
        span[0] = timezone.now().timestamp()  # the wait for a person is not the tool's time
        turn.save(update_fields=["tool_spans"])
    answer = {"allowed": allowed, "option": option and option.id, "values": values or {}}
    errands.tell(agent, "answer", Context(arguments={"workId": str(turn.work_id), "requestId": request.id, **answer}))


def _record(permission: Permission, answer: str, by: str) -> None:
    permission.answer, permission.decided_by, permission.decided_at = answer, by, timezone.now()
    permission.save()
    notices = Message.objects.filter(pk=waiting_notice_id(permission))
    notices.update(unheard=False)
    for notice in notices:
        timeline.update(notice, data={"settled": True})


def waiting_notice_id(permission: Permission) -> UUID:
    return uuid5(permission.message_id, "waiting")


def _checked(questions: list[Question], values: dict[str, Any]) -> dict[str, Any]:
    answers = {}
    for question in questions:
        if (value := values.get(question.name)) not in (None, "", []):
            answers[question.name] = _value(question, value)
        elif question.required:
            raise Refused(f"“{question.label}” needs an answer.", code="bad_choice")
    return answers


def _value(question: Question, value: Any) -> Any:
    picked = value if question.type == "array" and isinstance(value, list) else [value]
    if question.options and any(one not in [option.id for option in question.options] for one in picked):
        raise Refused(f"“{question.label}” does not offer that answer.", code="bad_choice")
    if question.type in ("number", "integer"):
        try:
            if math.isfinite(number := float(value)) and (question.type == "number" or number.is_integer()):
                return number if question.type == "number" else int(number)
        except (TypeError, ValueError, OverflowError):
            pass
        raise Refused(
            f"“{question.label}” needs a {'number' if question.type == 'number' else 'whole number'}.",
            code="bad_choice",
        )
    return {"array": picked, "boolean": value in (True, "true")}.get(question.type, str(value))
