"""The Changes tab."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseLocation

from agents.access import agent_for
from agents.actions import changes
from agents.actions.queue import message_agent
from agents.models import Agent
from chat.access import user_of
from chat.errors import NotFound, Refused
from chat.models import Kind, Status
from chat.rendering.diffs import lines_of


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
    return render(request, "agents/changes.html", context)


@require_POST
def act(request: HttpRequest, id: UUID, action: str) -> HttpResponse:
    agent = agent_for(user_of(request), id)
    if action in ("merge", "pull_request"):
        result = changes.land(agent, action, request.POST.get("tree", ""))
        return render(request, "agents/landed.html", {"agent": agent, **result})
    if action == "send_back":
        message_agent(agent, changes.resolving_task(agent, request.POST.getlist("conflict")))
    elif action == "discard":
        changes.discard(agent)
    else:
        raise NotFound("There is no such action.")
    return HttpResponseLocation(agent.get_absolute_url(), target="#view")


def _reported_edits(agent: Agent) -> list[dict[str, str]]:
    calls = agent.conversation.messages.filter(kind=Kind.TOOL, status=Status.DONE)
    edits = calls.filter(data__kind__in=["edit", "move", "delete"])
    return [diff for edit in edits.order_by("-position")[:100] for diff in edit.data["diffs"]]
