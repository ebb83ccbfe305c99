"""One list of everything that needs a person, most urgent first."""

from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple
from uuid import UUID

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.text import Truncator
from django.views.decorators.http import require_GET, require_POST

from agents.access import agents_of
from agents.actions.changes import recount
from agents.actions.news import question_in, title_of
from chat.access import message_for, user_of
from chat.actions import mark_heard, most_urgent_first, unheard_notices
from chat.models import Conversation, Message
from chat.payloads import News, NoticeData
from chat.utils.words import counted
from routing.tools.needs import Need, Want, needs_of
from routing.tools.phrases import gist, in_one_line

NEWS_OF_THE_STUCK = (News.FAILED, News.INTERRUPTED)
MOST_NOTICES = 100
LONGEST_DETAIL = 240
FRESH = timedelta(days=1)


class Item(NamedTuple):
    id: object
    title: str
    detail: str
    url: str
    is_news: bool = False


@require_GET
def page(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    recount(agents_of(user).filter(worktree_gone=False).exclude(repository="").order_by("-addressed_at"))
    return render(request, "routing/inbox.html", {"items": _items(user)})


@require_GET
def rows(request: HttpRequest) -> HttpResponse:
    return render(request, "routing/inbox_rows.html", {"items": _items(user_of(request))})


@require_POST
def dismiss(request: HttpRequest, id: UUID) -> HttpResponse:
    user = user_of(request)
    notice = message_for(user, id)
    mark_heard(user, [notice.id])
    return HttpResponse()


def news_beyond(shown: Conversation, agent_id: str) -> list[Message]:
    """The fresh news of other conversations, newest first, less what a card or the agent on screen shows."""
    fresh = unheard_notices(shown.owner).filter(created_at__gt=timezone.now() - FRESH).exclude(conversation=shown)
    notices = fresh.select_related("conversation").order_by("-created_at")[:MOST_NOTICES]
    return [notice for notice in notices if not _is_in_sight(NoticeData.of(notice), agent_id)]


def news_item(notice: Message) -> Item:
    data = NoticeData.of(notice)
    url = f"{notice.conversation.get_absolute_url()}?at={notice.position}"
    title = title_of(data) or str(data.event).replace("_", " ").capitalize()
    detail = in_one_line(question_in(notice)) or gist(notice.text, LONGEST_DETAIL)
    return Item(notice.pk, title, detail, url, is_news=True)


def _is_in_sight(news: NoticeData, agent_id: str) -> bool:
    return bool(news.permission_id or (agent_id and news.agent_id == agent_id))


def _items(user: User) -> Iterator[Item]:
    needs = needs_of(user, LONGEST_DETAIL)
    yield from map(_need_item, needs)
    yield from _unmerged_work(user)
    yield from _news(user, needs)


def _need_item(need: Need) -> Item:
    detail = need.detail
    if need.want == Want.APPROVAL:
        detail = Truncator(detail.replace("`", "")).chars(LONGEST_DETAIL)
    return Item(need.id, need.title, detail, need.agent.get_absolute_url())


def _unmerged_work(user: User) -> Iterator[Item]:
    for agent in agents_of(user).exclude(changed=[]):
        if agent.branch and not agent.busy:
            detail = f"{counted(len(agent.changed), 'file')} in {agent.project}"
            url = reverse("agent_changes", args=[agent.pk])
            yield Item(f"changes-{agent.pk}", f"{agent.name} has unmerged work", detail, url)


def _news(user: User, needs: list[Need]) -> Iterator[Item]:
    """Leaves out the notices of requests, questions and stuck agents, which have rows of their own."""
    listed = {need.id for need in needs}
    stuck = {str(need.agent.pk) for need in needs if need.want == Want.REPAIR}
    notices = unheard_notices(user).select_related("conversation")
    for notice in most_urgent_first(notices)[:MOST_NOTICES]:
        data = NoticeData.of(notice)
        is_of_the_stuck = data.event in NEWS_OF_THE_STUCK and data.agent_id in stuck
        if not (data.permission_id or data.turn_id in listed or is_of_the_stuck):
            yield news_item(notice)
