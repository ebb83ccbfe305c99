"""The only ways from an outside id to a conversation or a message."""

from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest

from chat.errors import NotFound
from chat.models import Conversation, Message


def user_of(request: HttpRequest) -> User:
    assert isinstance(request.user, User), "the sign-in middleware lets nobody else this far"
    return request.user


def as_uuid(value: object) -> UUID | None:
    try:
        return UUID(str(value))
    except ValueError:
        return None


def uuids_among(*values: object) -> list[UUID]:
    return [id for id in map(as_uuid, values) if id]


def conversations_of(user: User) -> QuerySet[Conversation]:
    """The orchestrator's, newest first."""
    return Conversation.objects.filter(owner=user, is_agents=False).order_by("-created_at")


def latest_conversation(user: User) -> Conversation:
    latest = conversations_of(user).first()
    if latest:
        return latest
    with transaction.atomic():
        # Two first requests must share one.
        User.objects.select_for_update(no_key=True).get(pk=user.pk)
        return conversations_of(user).first() or Conversation.objects.create(owner=user)


def conversation_for(
    user: User,
    conversation_id: object,
    *,
    or_agents: bool = False,
) -> Conversation:
    allowed = Conversation.objects.filter(owner=user) if or_agents else conversations_of(user)
    conversation = allowed.filter(pk__in=uuids_among(conversation_id)).first()
    if not conversation:
        raise NotFound("There is no such conversation.")
    return conversation


def message_for(user: User, message_id: object) -> Message:
    mine = Message.objects.filter(conversation__owner=user).select_related("conversation")
    message = mine.filter(pk__in=uuids_among(message_id)).first()
    if not message:
        raise NotFound("There is no such message.")
    return message
