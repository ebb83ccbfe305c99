"""One list of everything that needs a person, most urgent first."""

from collections.abc import Iterator
from typing import NamedTuple
from uuid import UUID

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from agents.access import agents_of, open_requests
from agents.actions.changes import recount
from agents.models import Agent
from chat.access import message_for, user_of
from chat.actions import mark_heard, most_urgent_first, unheard_notices
from chat.models import Kind
from chat.payloads import News, NoticeData
from chat.utils.words import counted
from routing.tools.phrases import STATES

STUCK = (Agent.State.FAILED, Agent.State.INTERRUPTED)
NEWS_OF_THE_STUCK = (News.FAILED, News.INTERRUPTED)
MOST_NOTICES = 100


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


def _items(user: User) -> Iterator[Item]:
    yield from _requests(user)
    stuck = list(agents_of(user).filter(state__in=STUCK))
    yield from map(_stuck_agent, stuck)
    yield from _unmerged_work(user)
    yield from _news(user, stuck_ids={str(agent.pk) for agent in stuck})


def _requests(user: User) -> Iterator[Item]:
    for request in open_requests(user):
        agent = request.turn.agent
        detail = f"It wants to {request.wish}"
        yield Item(request.pk, f"{agent.name} is waiting for you", detail, agent.get_absolute_url())


def _stuck_agent(agent: Agent) -> Item:
    error = agent.conversation.messages.filter(kind=Kind.ERROR).order_by("position").last()
    detail = error.text if error else ""
    return Item(agent.pk, f"{agent.name} {STATES[agent.state]}", detail, agent.get_absolute_url())


def _unmerged_work(user: User) -> Iterator[Item]:
    for agent in agents_of(user).exclude(changed=[]):
        if agent.branch and not agent.busy:
            detail = f"{counted(len(agent.changed), 'file')} in {agent.project}"
            url = reverse("agent_changes", args=[agent.pk])
            yield Item(f"changes-{agent.pk}", f"{agent.name} has unmerged work", detail, url)


def _news(user: User, stuck_ids: set[str]) -> Iterator[Item]:
    """Leaves out the notices of requests and of stuck agents, which have rows of their own."""
    notices = unheard_notices(user).select_related("conversation")
    for notice in most_urgent_first(notices)[:MOST_NOTICES]:
        data = NoticeData.of(notice)
        if data.permission_id or (data.event in NEWS_OF_THE_STUCK and data.agent_id in stuck_ids):
            continue
        url = f"{notice.conversation.get_absolute_url()}?at={notice.position}"
        yield Item(notice.pk, str(data.event).title(), notice.text, url, is_news=True)
