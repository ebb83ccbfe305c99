"""The Changes tab."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST

from agents.access import agent_for
from agents.actions import changes
from agents.actions.queue import message_agent
from agents.models import Agent
from agents.views.forms import LandForm, SendBackForm
from chat.access import user_of
from chat.errors import NotFound, Refused
from chat.models import Kind, Status
from chat.payloads import Patch, ToolData
from chat.rendering.diffs import lines_of
from chat.views import go_to

MOST_EDITS = 100


@require_GET
def page(request: HttpRequest, id: UUID) -> HttpResponse:
    agent = agent_for(user_of(request), id)
    context: dict[str, Any] = {"agent": agent, "conversation": agent.parent, "tab": "changes"}
    try:
        found = changes.changes_of(agent, patches=True)
    except Refused as error:
        context |= {"problem": error, "diffs": _reported_edits(agent)}
    else:
        files = [(file, lines_of(file.patch, file.path)) for file in found.files]
        context |= {
            "files": files,
            "tree": found.tree,
            "test": changes.last_test(agent),
            "overlaps": changes.overlaps(agent),
        }
    return render(request, "agents/changes/page.html", context)


@require_POST
def merge(request: HttpRequest, id: UUID) -> HttpResponse:
    return _land(request, id, "merge")


@require_POST
def pull_request(request: HttpRequest, id: UUID) -> HttpResponse:
    return _land(request, id, "pull_request")


@require_POST
def send_back(request: HttpRequest, id: UUID) -> HttpResponse:
    agent = agent_for(user_of(request), id)
    form = SendBackForm.read(request)
    message_agent(agent, changes.resolving_task(agent, form["conflict"]))
    return go_to(agent.get_absolute_url())


@require_POST
def discard(request: HttpRequest, id: UUID) -> HttpResponse:
    agent = agent_for(user_of(request), id)
    changes.discard(agent)
    return go_to(agent.get_absolute_url())


@require_POST
def act(request: HttpRequest, id: UUID, action: str) -> HttpResponse:
    """Refuses an action that has no route. Only a call from Python comes here with one that has."""
    views = {"merge": merge, "pull_request": pull_request, "send_back": send_back, "discard": discard}
    if action in views:
        return views[action](request, id)
    agent_for(user_of(request), id)
    raise NotFound("There is no such action.")


def _land(request: HttpRequest, id: UUID, how: str) -> HttpResponse:
    agent = agent_for(user_of(request), id)
    form = LandForm.read(request)
    result = changes.land(agent, how, form["tree"])
    return render(request, "agents/changes/landed.html", {"agent": agent, **result})


def _reported_edits(agent: Agent) -> list[Patch]:
    calls = agent.conversation.messages.filter(kind=Kind.TOOL, status=Status.DONE)
    edits = calls.filter(data__kind__in=["edit", "move", "delete"])
    newest = edits.order_by("-position")[:MOST_EDITS]
    return [diff for edit in newest for diff in ToolData.of(edit).diffs]
