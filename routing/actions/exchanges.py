"""The life of an orchestrator turn: stored, claimed once and in order, and ended."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from chat import limits, timeline
from chat.access import uuids_among
from chat.actions import is_new, post_user_message, rename_conversation, take_back_title
from chat.errors import Conflict, Refused
from chat.models import Conversation, Kind, Message, Preferences, Status
from chat.payloads import AssistantData, ErrorData, Recovery, Route, UserData
from chat.runtime.background import enqueue
from chat.runtime.broadcast import Channel
from routing.actions.leases import has_died, this_process
from routing.context import Origin
from routing.models import Exchange

ENDED = Channel("exchanges")  # keyed by conversation
DEADLINE = timedelta(seconds=180)
LOST_AFTER = timedelta(seconds=1)
State = Exchange.State


@transaction.atomic
def open_exchange(
    conversation: Conversation, text: str, origin: Origin, *, client_id: str | None = None, at_once: bool = False
) -> Exchange:
    """With `at_once` it is already claimed, and the caller must answer it. A call claims its own when they are due."""
    if not at_once and conversation.exchanges.filter(state__in=Exchange.OPEN).count() >= limits.QUEUED_TURNS:
        raise Refused(f"{limits.QUEUED_TURNS} messages are already waiting.", code="too_many", status=429)
    if origin.spoken:
        is_new(conversation.owner, client_id)
    data = UserData(spoken=True) if origin.spoken else None
    message = post_user_message(conversation.id, text, client_id=client_id, data=data)
    exchange = Exchange.objects.create(
        conversation=conversation,
        message=message,
        origin=origin.model_dump(),
        out_of_turn=at_once,
        holder=this_process() if origin.spoken else "",
    )
    if at_once or (origin.spoken and _due(conversation.id) == exchange):
        _begin(exchange)
    elif not origin.spoken:
        enqueue("answer_conversation", conversation.id)
    return exchange


def release(message: Message, origin: Origin, *, at_once: bool) -> Exchange | None:
    """A voice note has its words, and keeps the place that was held for it. Returns it, claimed, if `at_once`."""
    fields = {
        "conversation": message.conversation,
        "origin": origin.model_dump(),
        "state": State.QUEUED,
        "out_of_turn": at_once,
    }
    exchange, _ = Exchange.objects.update_or_create(message=message, defaults=fields)
    if at_once:
        _begin(exchange)
    move_on(message.conversation_id)
    return exchange if at_once else None


@transaction.atomic
def claim_next(conversation_id: UUID, own: Exchange | None = None) -> Exchange | None:
    """The conversation's next exchange, if it is due and is `own`, or is nobody's."""
    Conversation.objects.select_for_update(no_key=True).filter(pk=conversation_id).first()
    due = _due(conversation_id)
    if not due:
        return None
    is_ours = due == own if own else not due.holder
    if not is_ours:
        return None
    _begin(due)
    return due


@transaction.atomic
def leave_to_worker(exchange: Exchange) -> None:
    """The call is gone before this was due. It is still answered, in writing."""
    if Exchange.objects.filter(pk=exchange.pk, state=State.QUEUED).update(holder=""):
        enqueue("answer_conversation", exchange.conversation_id)


def running(exchange: Exchange) -> QuerySet[Exchange]:
    return Exchange.objects.filter(pk=exchange.pk, state=State.RUNNING)


@transaction.atomic
def end(exchange: Exchange, state: str, *, error: str = "", **fields: Any) -> bool:
    """False if it had already ended."""
    if state in (State.FAILED, State.CANCELLED):
        fields |= {"question": {}, "passage": None}  # they were never put to the user
    if not running(exchange).update(state=state, ended_at=timezone.now(), **fields):
        return False
    was_answered = state in (State.DONE, State.REFUSED)
    for row in Message.objects.filter(turn_id=exchange.id, status__in=(Status.PENDING, Status.STREAMING)):
        timeline.update(row, status=Status.DONE if was_answered else Status.CANCELLED)
    if was_answered:
        exchange.effects.all().delete()  # only a turn that broke off is tried again
    for asked in Message.objects.filter(pk=exchange.message_id, data__answering=True):
        timeline.update(asked, data=UserData(answering=None))
    if error:
        data = ErrorData(action=Recovery.RETRY)
        timeline.add(exchange.conversation_id, Kind.ERROR, error, status=Status.FAILED, data=data, turn_id=exchange.id)
    move_on(exchange.conversation_id)
    return True


@transaction.atomic
def overhear(exchange: Exchange) -> None:
    """The words were meant for someone else. There is no reply, so the message itself bears the route."""
    if not running(exchange).select_for_update(no_key=True).exists():
        return
    mode = Preferences.of(exchange.conversation.owner).mode
    route = Route(mode=mode, handler="instant", tier=1, reason="It seemed to be meant for someone else", latency_ms=0)
    message = Message.objects.get(pk=exchange.message_id)
    timeline.update(message, data=UserData(overheard=True, answering=None, route=route))
    take_back_title(exchange.conversation, _title_from(message.text))
    end(
        exchange,
        State.DONE,
        intent=Exchange.NOT_FOR_US,
        mode=mode,
        handler=route.handler,
        tier=route.tier,
        reason=route.reason,
    )


def move_on(conversation_id: UUID) -> None:
    ENDED.publish(conversation_id)
    if Exchange.objects.filter(conversation_id=conversation_id, state=State.QUEUED, holder="").exists():
        enqueue("answer_conversation", conversation_id)


@transaction.atomic
def try_again(error: Message) -> None:
    error = Message.objects.select_for_update(no_key=True).get(pk=error.pk)
    if error.kind != Kind.ERROR or not ErrorData.of(error).action:
        raise Conflict("That was already tried again.")
    timeline.update(error, data=ErrorData(action=None))
    failed = Exchange.objects.get(pk=str(error.turn_id))
    _repeat(failed, attempts=[*failed.origin.get("attempts", []), str(failed.id)])


@transaction.atomic
def send_to_an_agent(reply: Message) -> None:
    """The user says that the routing was wrong. An overheard message stands for the reply that it never got."""
    is_overheard = reply.kind == Kind.USER and UserData.of(reply).overheard
    answered = Exchange.objects.filter(pk__in=uuids_among(reply.turn_id))
    wrong = Exchange.objects.filter(message=reply) if is_overheard else answered
    if not wrong.filter(corrected=False).update(corrected=True):
        raise Conflict("That was already sent to an agent.")
    reply.refresh_from_db()
    timeline.update(reply, data=UserData(corrected=True) if is_overheard else AssistantData(corrected=True))
    _repeat(wrong.get(), to_agent=True)


@transaction.atomic
def fail_after_restore() -> None:
    """They have most likely been answered since the backup, so only Retry runs one again."""
    for exchange in Exchange.objects.filter(state=State.QUEUED).order_by("created_at"):
        _begin(exchange)
    for exchange in Exchange.objects.filter(state=State.RUNNING).order_by("created_at"):
        end(exchange, State.FAILED, error="This was still unanswered in the backup that was restored.")


def sweep() -> None:
    now = timezone.now()
    unfinished = Exchange.objects.filter(state__in=(State.QUEUED, State.RUNNING))
    for exchange in unfinished.filter(created_at__lt=now - LOST_AFTER):
        age = now - (exchange.started_at or exchange.created_at)
        overdue = age > DEADLINE + timedelta(seconds=15)
        if exchange.state == State.RUNNING:
            if overdue or has_died(exchange.holder):
                end(exchange, State.FAILED, error="The reply was cut off, as the process that wrote it stopped.")
        elif exchange.holder:
            if overdue or has_died(exchange.holder):
                leave_to_worker(exchange)
        elif _due(exchange.conversation_id) == exchange:
            enqueue("answer_conversation", exchange.conversation_id)


def _due(conversation_id: UUID) -> Exchange | None:
    unfinished = Exchange.objects.filter(conversation_id=conversation_id, state__in=Exchange.OPEN)
    in_order = unfinished.filter(out_of_turn=False)
    if in_order.filter(state=State.RUNNING).exists():
        return None
    first = in_order.select_related("message", "conversation__owner").order_by("created_at").first()
    return first if first and first.state == State.QUEUED else None


def _begin(exchange: Exchange) -> None:
    exchange.state = State.RUNNING
    exchange.holder = this_process()
    exchange.started_at = timezone.now()
    exchange.save(update_fields=["state", "holder", "started_at"])
    is_awaited = None if exchange.out_of_turn else True
    timeline.update(exchange.message, status=Status.DONE, data=UserData(answering=is_awaited))
    title = _title_from(exchange.message.text)
    untitled = Conversation.objects.filter(pk=exchange.conversation_id, title="")
    if title and not exchange.out_of_turn and untitled.exists():
        rename_conversation(exchange.conversation, title)


def _title_from(text: str) -> str:
    words = text.split()
    return " ".join(words[:8])[:60].strip() if len(words) > 2 else ""


def _repeat(exchange: Exchange, **changes: Any) -> None:
    # What was heard or seen then is no ground for an approval now.
    age = (timezone.now() - exchange.written_at).total_seconds()
    earlier = {"spoken": False, "heard": "", "heard_reply": "", "passage": None, "reply_to": "", "age": age}
    origin = Origin(**exchange.origin | earlier | changes)
    open_exchange(exchange.conversation, exchange.message.text, origin)
