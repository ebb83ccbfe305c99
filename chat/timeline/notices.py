"""Whether a notice has reached its user. No follower sees these two flags, so they take no `seq`."""

from uuid import UUID

from django.db.models import QuerySet

from chat.models import Message
from chat.payloads import NoticeData
from chat.timeline.store import update


def mark_heard(notices: QuerySet[Message]) -> None:
    notices.update(unheard=False)


def mark_sent(notice: Message) -> bool:
    """True for only one of the callers that race to send its notification."""
    return bool(Message.objects.filter(pk=notice.pk, unsent=True).update(unsent=False))


def retire_notice(notice_id: UUID, data: NoticeData) -> None:
    """The notice, if there is one, is news no longer. `data` tells its followers why."""
    notices = Message.objects.filter(pk=notice_id)
    mark_heard(notices)
    for notice in notices:
        update(notice, data=data)
