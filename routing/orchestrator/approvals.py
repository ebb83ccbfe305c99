"""Approving and rejecting in words. Which request an answer belongs to is decided here, and never by a model."""

from datetime import datetime, timedelta
from typing import Any

from agents.access import open_requests
from agents.actions.permissions import answer_request, request_of
from agents.actions.rejections import reject_with_reason
from agents.models import Permission
from agents.policy.risks import needs_care
from chat.errors import Refused
from chat.runtime.background import in_thread
from routing.instant import Command
from routing.instant.matching.words import listed
from routing.orchestrator import broad_approvals
from routing.orchestrator.reply import Reply

TIME_TO_READ = timedelta(seconds=1)


async def answer(reply: Reply, command: Command) -> None:
    try:
        text, read_next = await in_thread(_settle, reply, command)
    except Refused as error:
        text, read_next = str(error), None
    await reply.finish(text)
    if read_next and reply.voice:
        reply.voice.read_out(str(read_next.pk))


def _settle(reply: Reply, command: Command) -> tuple[str, Permission | None]:
    """What to say, and the request to read out after it."""
    origin, intent = reply.situation.origin, command.intent
    waiting = list(open_requests(reply.situation.user))
    heard = next((request for request in waiting if str(request.pk) == origin.heard), None)
    given = command.calls[0].arguments if command.calls else {}
    if intent == "confirm":
        return broad_approvals.confirmed(reply, given, _by(reply)), None
    if intent == "approve_all":
        text = broad_approvals.offer_all(reply, waiting)
        return text, None if reply.question else next(iter(waiting), None)
    if intent == "always":
        return _always(reply, given, waiting, heard)
    if intent in ("approve", "reject"):
        return _by_name(reply, command, waiting, heard)
    if intent == "mixed_answer" and waiting:
        how = "" if origin.spoken else _how_to_answer(waiting)
        return f"I did nothing, as I take one plain answer at a time. {how}".strip(), heard or waiting[0]
    if not heard:
        if origin.heard:
            return "That request was already settled, so I did nothing.", None
        if not waiting:
            return "Okay.", None
        if origin.spoken:
            return "You haven't heard the request in full, so I did nothing.", waiting[0]
        return f"I did nothing. {_how_to_answer(waiting)}", None
    if intent in ("unclear", "mixed_answer"):
        return "I didn't catch that.", heard
    if intent == "yes" and needs_care(request_of(heard.message), heard.turn.agent.workplace):
        return "That is not enough for this one.", heard
    return _decide(reply, heard, allow=intent == "yes", reason=given.get("reason", ""))


def _how_to_answer(waiting: list[Permission]) -> str:
    name, *others = dict.fromkeys(request.turn.agent.name for request in waiting)
    how = f"To answer {name}, use its card, or write “approve {name}”, “reject {name}” or “reject {name} because…”."
    return f"{how} The same goes for {listed(others)}." if others else how


def _by_name(
    reply: Reply, command: Command, waiting: list[Permission], heard: Permission | None
) -> tuple[str, Permission | None]:
    """With no agent named, it is “reject all”."""
    agent_ids = [call.arguments["agent"] for call in command.calls]
    named = [request for request in waiting if not agent_ids or str(request.turn.agent_id) in agent_ids]
    allow, is_for_one = command.intent == "approve", len(agent_ids) == 1
    reason = command.calls[0].arguments.get("reason", "") if is_for_one else ""
    if is_for_one:
        reply.about = agent_ids[0]
    if not named:
        return "That agent is not waiting for anything." if is_for_one else "No such request is waiting.", None
    if is_for_one and heard and heard in named:
        return _decide(reply, heard, allow=allow, reason=reason)
    if is_for_one and allow and reply.situation.origin.spoken:
        return "You haven't heard that request in full.", named[0]
    if allow and (named[1:] or not is_for_one):
        return broad_approvals.offer_all(reply, named), None
    for request in named:
        if _may_mean_another(request, reply.exchange.written_at):
            return f"{request.turn.agent.name} has a request that you may not have seen. Use its card.", None
    if reason or not named[1:]:  # a reason ends the turn, and so withdraws its other requests
        return _decide(reply, named[0], allow=allow, reason=reason)
    told = broad_approvals.answer_each(named, "reject_once", by=_by(reply))
    return f"Rejected. I told {listed(told)}." if told else broad_approvals.ALREADY_SETTLED, None


def _always(
    reply: Reply, given: dict[str, Any], waiting: list[Permission], heard: Permission | None
) -> tuple[str, Permission | None]:
    meant = [request for request in waiting if given.get("agent") in (None, str(request.turn.agent_id))]
    if heard and heard in meant:
        meant = [heard]
    elif not meant:
        return "There is no such request waiting, so I made no rule.", None
    elif reply.situation.origin.spoken:
        return "You haven't heard the request in full, so I made no rule.", meant[0]
    elif meant[1:]:
        return "Several requests wait, so I made no rule. Choose one on its card.", None
    text = broad_approvals.offer_rule(reply, meant[0], wide=given["wide"], for_agent=given["for_agent"])
    return text, None if reply.question else meant[0]


def _may_mean_another(request: Permission, sent_at: datetime) -> bool:
    """A request that has only just taken the place of another has not been read."""
    follows_another = request.turn.permissions.filter(created_at__lt=request.created_at).exists()
    return request.created_at > sent_at - (TIME_TO_READ if follows_another else timedelta())


def _decide(reply: Reply, permission: Permission, *, allow: bool, reason: str) -> tuple[str, None]:
    request, agent = request_of(permission.message), permission.turn.agent
    reply.about = str(agent.id)
    if allow and (request.choices or request.call.kind == "question"):
        return f"{agent.name} offers several answers. Pick one on its card.", None
    if reason:
        reject_with_reason(permission.message, reason, by=_by(reply))
        return "Rejected." if agent.provider == "shell" else f"Rejected. I told {agent.name}: {reason}", None
    answer_request(permission.message, "allow_once" if allow else "reject_once", by=_by(reply))
    return f"Allowed. {agent.name} goes on." if allow else f"Rejected. I told {agent.name}.", None


def _by(reply: Reply) -> str:
    return "you, by voice" if reply.situation.origin.spoken else "you, in the chat"
