"""The Machines page."""

import shlex
from typing import NamedTuple

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST

from agents.access import all_machines_of, machine_for, may_manage, state_of_machine
from agents.actions.machines import remove_machine
from agents.hub import http_transport
from agents.models import Agent, Machine
from agents.views.forms import AddMachineForm
from chat.access import user_of
from chat.errors import Refused
from chat.views import done

BUSY = (Agent.State.STARTING, Agent.State.WORKING, Agent.State.WAITING)


class Row(NamedTuple):
    machine: Machine
    busy: int
    providers: list[str]
    state: str
    is_mine: bool


@require_GET
def page(request: HttpRequest) -> HttpResponse:
    return render(request, "agents/machines/page.html", _listing(request))


@require_GET
def rows(request: HttpRequest) -> HttpResponse:
    return render(request, "agents/machines/rows.html", _listing(request))


@require_POST
def add(request: HttpRequest) -> HttpResponse:
    name = AddMachineForm.read(request)["name"]
    token = http_transport.admit(user_of(request), name, replace=False)
    hub = settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
    runner = shlex.join(["voicedev", "runner", "--hub", hub, "--name", name])
    command = f"VOICEDEV_TOKEN={token} {runner}"
    return render(request, "agents/machines/added.html", {"command": command, "name": name})


@require_POST
def revoke(request: HttpRequest, name: str) -> HttpResponse:
    http_transport.revoke(_managed(request, name))
    return done()


@require_POST
def remove(request: HttpRequest, name: str) -> HttpResponse:
    remove_machine(_managed(request, name))
    return done()


def _managed(request: HttpRequest, name: str) -> Machine:
    user = user_of(request)
    machine = machine_for(user, name, exact=True)
    if not may_manage(user, machine):
        raise Refused("Only whoever added a machine can revoke or remove it.", code="forbidden", status=403)
    return machine


def _listing(request: HttpRequest) -> dict[str, object]:
    user = user_of(request)
    rows = [
        Row(
            machine,
            busy=machine.agents.filter(state__in=BUSY).count(),
            providers=[offer.label for offer in machine.offers.providers if offer.found],
            state=state_of_machine(machine),
            is_mine=may_manage(user, machine),
        )
        for machine in all_machines_of(user)
    ]
    return {"machines": rows}
