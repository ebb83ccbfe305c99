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
from agents.models import Agent
from chat.access import message_for, user_of
from chat.actions import mark_heard, most_urgent_first, unheard_notices
from chat.models import Kind
from routing.tools.phrases import STATES, counted

STUCK = (Agent.State.FAILED, Agent.State.INTERRUPTED)


class Item(NamedTuple):
    id: object
    title: str
    detail: str
    url: str
    is_news: bool = False


@require_GET
def page(request: HttpRequest) -> HttpResponse:
    return render(request, "routing/inbox.html", {"items": _items(user_of(request))})


@require_GET
def rows(request: HttpRequest) -> HttpResponse:
    return render(request, "routing/inbox_rows.html", {"items": _items(user_of(request))})


@require_POST
def dismiss(request: HttpRequest, id: UUID) -> HttpResponse:
    mark_heard(user_of(request), [message_for(user_of(request), id).id])
    return HttpResponse()


def _items(user: User) -> Iterator[Item]:
    for one in open_requests(user):
        agent = one.turn.agent
        yield Item(
            one.pk,
            f"{agent.name} is waiting for you",
            f"It wants to {one.message.data['wish']}",
            agent.get_absolute_url(),
        )
    stuck = agents_of(user).filter(state__in=STUCK)
    for agent in stuck:
        error = agent.conversation.messages.filter(kind=Kind.ERROR).order_by("position").last()
        yield Item(
            agent.pk, f"{agent.name} {STATES[agent.state]}", error.text if error else "", agent.get_absolute_url()
        )
    for agent in agents_of(user).exclude(changed=[]):
        if agent.branch and not agent.busy:
            detail = f"{counted(len(agent.changed), 'file')} in {agent.project}"
            yield Item(
                f"changes-{agent.pk}",
                f"{agent.name} has unmerged work",
                detail,
                reverse("agent_changes", args=[agent.pk]),
            )
    listed = {str(agent.pk) for agent in stuck}
    for notice in most_urgent_first(unheard_notices(user).select_related("conversation"))[:100]:
        if "permissionId" not in notice.data and not (
            notice.data["event"] in STUCK and notice.data.get("agentId") in listed
        ):
            url = f"{notice.conversation.get_absolute_url()}?at={notice.position}"
            yield Item(notice.pk, notice.data["event"].title(), notice.text, url, is_news=True)
