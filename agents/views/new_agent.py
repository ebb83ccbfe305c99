"""The New Agent dialog."""

import json
from pathlib import PurePath
from typing import Any

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseLocation

from agents import rpc
from agents.access import agents_of, machines_of
from agents.actions.spawn import Order, spawn_agent
from agents.models import Agent, Machine, Role
from agents.policy.placement import machine_with
from agents.policy.projects import default_provider, known_projects, rescan
from agents.policy.rules import Match
from agents.runner.protocol import errands
from chat.access import conversation_for, latest_conversation, user_of
from chat.errors import Refused


@require_GET
def new(request: HttpRequest) -> HttpResponse:
    user, directory = user_of(request), request.GET.get("directory", "")
    last = agents_of(user).order_by("created_at").last()
    machine = machine_with(user, directory or (last.directory if last else ""), request.GET.get("machine", ""))
    last = last if last and last.machine == machine else None
    rescan(machine)
    projects = list(known_projects(user, [machine]))
    allowing_edits = _allowing_edits(user, machine, projects)
    context = {
        "directory": directory or (last.directory if last else ""),
        "projects": projects,
        "allowing_edits": allowing_edits,
        "allowing_json": json.dumps(allowing_edits),
        "machine": machine,
        "machines": machines_of(user),
        "roles": Role.objects.order_by("name"),
        "offers": machine.offers,
        "provider": machine.provider(last.provider if last and last.provider != "shell" else default_provider(machine)),
    }
    return render(request, "agents/new.html", context)


def _allowing_edits(user: User, machine: Machine, projects: list[str]) -> list[str]:
    """Each such project by its path, and by its name unless another project has that name too."""
    grants = user.grants.filter(machine=machine, match=Match.EDITS, agent=None)
    folders = list(grants.values_list("directory", flat=True))
    shared = {PurePath(project).name for project in projects if project not in folders}
    return folders + [name for folder in folders if (name := PurePath(folder).name) not in shared]


@require_GET
def modes(request: HttpRequest) -> HttpResponse:
    return render(
        request, "agents/new_modes.html", {"provider": _machine(request).provider(request.GET.get("provider", ""))}
    )


@require_GET
def folders(request: HttpRequest) -> HttpResponse:
    machine = _machine(request)
    try:
        listing = rpc.ask(machine, errands.ListFolders(), directory=request.GET.get("directory", ""))
    except Refused:
        listing = rpc.ask(machine, errands.ListFolders())
    return render(request, "agents/new_folders.html", listing | {"roots": machine.offers.roots})


@require_POST
def sessions(request: HttpRequest) -> HttpResponse:
    where: dict[str, Any] = {name: request.POST.get(name, "") for name in ("provider", "directory")}
    listed = rpc.ask(_machine(request), errands.ListSessions(), timeout=60, **where)["sessions"]
    ours = set(Agent.objects.values_list("session_id", flat=True))
    return render(request, "agents/new_sessions.html", {"sessions": [one for one in listed if one["id"] not in ours]})


def _machine(request: HttpRequest) -> Machine:
    return machine_with(user_of(request), "", request.POST.get("machine") or request.GET.get("machine", ""))


@require_POST
def create(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form: dict[str, Any] = {
        name: request.POST.get(name, "").strip()
        for name in ("machine", "directory", "provider", "mode", "role", "name", "task", "session_id")
    }
    if not form["directory"]:
        raise Refused("Choose a folder for the agent to work in.")
    parent_id = request.POST.get("conversation")
    parent = conversation_for(user, parent_id) if parent_id else latest_conversation(user)
    spawned = spawn_agent(
        user,
        parent,
        Order(
            **form,
            worktree={"yes": True, "no": False}.get(request.POST.get("worktree", "")),
            allow_edits={"edits": True, "ask": False}.get(request.POST.get("approvals", "")),
            fresh=True,
            by_person=True,
        ),
    )
    return HttpResponseLocation(spawned.agent.get_absolute_url(), target="#view")
