"""Approving and rejecting in words. Which request an answer belongs to is decided here, and never by a model."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

from agents.access import open_requests
from agents.actions.permissions import answer_request, request_of
from agents.actions.rejections import reject_with_reason
from agents.models import Agent, Permission
from agents.policy.risks import needs_care
from chat.errors import Refused
from chat.runtime.background import in_thread
from routing.instant import Command
from routing.instant.matching.words import listed
from routing.orchestrator import blanket_approvals
from routing.orchestrator.reply import Reply

TIME_TO_READ = timedelta(seconds=1)


class _Response(NamedTuple):
    text: str
    read_next: Permission | None = None  # in a call, the request to read out after the text


async def answer(reply: Reply, command: Command) -> None:
    try:
        response = await in_thread(_settle, reply, command)
    except Refused as error:
        response = _Response(str(error))
    await reply.finish(response.text)
    if response.read_next and reply.voice:
        reply.voice.read_out(str(response.read_next.pk))


def _settle(reply: Reply, command: Command) -> _Response:
    origin = reply.situation.origin
    intent = command.intent
    waiting = list(open_requests(reply.situation.user))
    heard = next((request for request in waiting if str(request.pk) == origin.heard), None)
    given = command.calls[0].arguments if command.calls else {}
    if intent == "confirm":
        return _Response(blanket_approvals.confirmed(reply, given, _by(reply)))
    if intent == "approve_all":
        text = blanket_approvals.offer_all(reply, waiting)
        return _Response(text, waiting[0] if waiting and not reply.question else None)
    if intent == "always":
        return _always(reply, given, waiting, heard)
    if intent in ("approve", "reject"):
        return _by_name(reply, command, waiting, heard)
    if intent == "mixed_answer" and waiting:
        text = "I did nothing, as I take one plain answer at a time."
        if not origin.spoken:
            text += f" {_how_to_answer(waiting)}"
        return _Response(text, heard or waiting[0])
    if not heard:
        return _nothing_was_heard(reply, waiting)
    if intent in ("unclear", "mixed_answer"):
        return _Response("I didn't catch that.", heard)
    if intent == "yes" and needs_care(request_of(heard.message), heard.turn.agent.workplace):
        return _Response("That is not enough for this one.", heard)
    return _decide(reply, heard, allow=intent == "yes", reason=given.get("reason", ""))


def _nothing_was_heard(reply: Reply, waiting: list[Permission]) -> _Response:
    origin = reply.situation.origin
    if origin.heard:
        return _Response("That request was already settled, so I did nothing.")
    to_a_question = _how_to_answer_a_question(reply.situation.agents)
    if not waiting:
        return _Response(f"I did nothing. {to_a_question}" if to_a_question else "Okay.")
    if origin.spoken:
        text = f"You haven't heard the request in full, so I did nothing. {to_a_question}"
        return _Response(text.rstrip(), waiting[0])
    return _Response(f"I did nothing. {_how_to_answer(waiting)} {to_a_question}".rstrip())


def _how_to_answer_a_question(agents: list[Agent]) -> str:
    names = [agent.name for agent in agents if agent.outcome == Agent.Outcome.ASKED and not agent.busy]
    return f"To answer a question from {listed(names, 'or')}, begin with “tell {names[0]}”." if names else ""


def _how_to_answer(waiting: list[Permission]) -> str:
    name, *others = dict.fromkeys(request.turn.agent.name for request in waiting)
    how = f"To answer {name}, use its card, or write “approve {name}”, “reject {name}” or “reject {name} because…”."
    return f"{how} The same goes for {listed(others)}." if others else how


def _by_name(reply: Reply, command: Command, waiting: list[Permission], heard: Permission | None) -> _Response:
    """With no agent named, it is “reject all”."""
    agent_ids = [call.arguments["agent"] for call in command.calls]
    named = [request for request in waiting if not agent_ids or str(request.turn.agent_id) in agent_ids]
    allow = command.intent == "approve"
    is_for_one = len(agent_ids) == 1
    reason = ""
    if is_for_one:
        reply.about = agent_ids[0]
        reason = command.calls[0].arguments.get("reason", "")
        if not named:
            return _Response("That agent is not waiting for anything.")
        if heard and heard in named:
            return _decide(reply, heard, allow=allow, reason=reason)
        if allow and reply.situation.origin.spoken:
            return _Response("You haven't heard that request in full.", named[0])
    if not named:
        return _Response("No such request is waiting.")
    if allow and (len(named) > 1 or not is_for_one):
        return _Response(blanket_approvals.offer_all(reply, named))
    for request in named:
        if _may_mean_another(request, reply.exchange.written_at):
            name = request.turn.agent.name
            return _Response(f"{name} has a request that you may not have seen. Use its card.")
    if reason or len(named) == 1:  # a reason ends the turn, and so withdraws its other requests
        return _decide(reply, named[0], allow=allow, reason=reason)
    told = blanket_approvals.answer_each(named, "reject_once", by=_by(reply))
    if not told:
        return _Response(blanket_approvals.ALREADY_SETTLED)
    return _Response(f"Rejected. I told {listed(told)}.")


def _always(reply: Reply, given: dict[str, Any], waiting: list[Permission], heard: Permission | None) -> _Response:
    meant = [request for request in waiting if given.get("agent") in (None, str(request.turn.agent_id))]
    if heard and heard in meant:
        meant = [heard]
    elif not meant:
        return _Response("There is no such request waiting, so I made no rule.")
    elif reply.situation.origin.spoken:
        return _Response("You haven't heard the request in full, so I made no rule.", meant[0])
    elif len(meant) > 1:
        return _Response("Several requests wait, so I made no rule. Choose one on its card.")
    text = blanket_approvals.offer_rule(reply, meant[0], wide=given["wide"], for_agent=given["for_agent"])
    return _Response(text, None if reply.question else meant[0])


def _may_mean_another(request: Permission, sent_at: datetime) -> bool:
    """A request that has only just taken the place of another has not been read."""
    follows_another = request.turn.permissions.filter(created_at__lt=request.created_at).exists()
    time_to_read = TIME_TO_READ if follows_another else timedelta()
    return request.created_at > sent_at - time_to_read


def _decide(reply: Reply, permission: Permission, *, allow: bool, reason: str) -> _Response:
    request = request_of(permission.message)
    agent = permission.turn.agent
    reply.about = str(agent.id)
    if allow and (request.choices or request.call.kind == "question"):
        return _Response(f"{agent.name} offers several answers. Pick one on its card.")
    if reason:
        reject_with_reason(permission.message, reason, by=_by(reply))
        if agent.provider == "shell":
            return _Response("Rejected.")
        return _Response(f"Rejected. I told {agent.name}: {reason}")
    if allow:
        answer_request(permission.message, "allow_once", by=_by(reply))
        return _Response(f"Allowed. {agent.name} goes on.")
    answer_request(permission.message, "reject_once", by=_by(reply))
    return _Response(f"Rejected. I told {agent.name}.")


def _by(reply: Reply) -> str:
    return "you, by voice" if reply.situation.origin.spoken else "you, in the chat"
