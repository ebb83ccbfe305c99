"""Storing what a frame brings, once however often it is sent. Each function returns None for a repeat."""

from zoneinfo import available_timezones

from django.contrib.auth.models import User
from django.db import transaction

from agents.access import agent_for
from agents.actions.permissions import answer_request
from agents.actions.queue import message_agent
from agents.actions.rejections import reject_with_reason
from chat.access import message_for
from chat.actions import check_text, is_new
from chat.models import Conversation, Message, Preferences
from routing.actions import exchanges
from routing.actions.schedules import set_time_zone
from routing.context import Origin, situation_of
from routing.models import Exchange
from routing.orchestrator.dispatch import Plan
from routing.router import decide
from routing.websocket import frames, voice_notes


def text_for_orchestrator(
    conversation: Conversation, frame: frames.UserText, origin: Origin
) -> tuple[Exchange, Plan] | None:
    situation = situation_of(conversation.owner, conversation.id, origin)
    decision = decide(check_text(frame.text), situation)
    with transaction.atomic():
        if not is_new(conversation.owner, frame.id):
            return None
        exchange = exchanges.open_exchange(
            conversation, frame.text, origin, client_id=frame.id, at_once=decision.runs_on_arrival
        )
        return exchange, Plan(situation, decision)


@transaction.atomic
def text_for_agent(user: User, frame: frames.SendAgentMessage) -> Message | None:
    if not is_new(user, frame.id):
        return None
    text = f"{frame.about}\n\n{frame.text}" if frame.about else frame.text
    agent = agent_for(user, frame.agent_id)
    return message_agent(agent, text, client_id=frame.id, images=frame.images).message


@transaction.atomic
def note(conversation: Conversation, whole: frames.Chunk, origin: Origin) -> Message | None:
    if not is_new(conversation.owner, whole.id):
        return None
    return voice_notes.receive_note(conversation, whole.audio, whole.format, origin, whole.id)


@transaction.atomic
def answer(user: User, frame: frames.AnswerPermission) -> None:
    if not is_new(user, frame.id):
        return
    message = message_for(user, frame.message_id)
    reason = (frame.reason or "").strip()
    if reason and not frame.rule:
        reject_with_reason(message, reason, choice=frame.choice)
    else:
        answer_request(message, frame.choice, values=frame.values, rule=frame.rule or "", reason=reason)


def adopt_time_zone(user: User, name: str) -> None:
    """The first browser's zone is the user's until they choose another."""
    if not Preferences.of(user).time_zone and name in available_timezones():
        set_time_zone(user, name)
