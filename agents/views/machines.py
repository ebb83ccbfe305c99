"""The Machines page."""

import shlex

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST

from agents import dial_in
from agents.access import machine_for, machines_of
from agents.models import Agent
from chat.access import user_of
from chat.errors import Refused
from chat.views import done


@require_GET
def page(request: HttpRequest) -> HttpResponse:
    return render(request, "agents/machines.html", _listing(request))


@require_GET
def rows(request: HttpRequest) -> HttpResponse:
    return render(request, "agents/machine_rows.html", _listing(request))


@require_POST
def add(request: HttpRequest) -> HttpResponse:
    token = dial_in.admit(user_of(request), name := request.POST.get("name", "").strip())
    hub = settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
    command = f"VOICEDEV_TOKEN={token} {shlex.join(['voicedev', 'runner', '--hub', hub, '--name', name])}"
    return render(request, "agents/machine_added.html", {"command": command, "name": name})


@require_POST
def revoke(request: HttpRequest, name: str) -> HttpResponse:
    user = user_of(request)
    machine = machine_for(user, name)
    if not machine.dials_in or not (user.is_superuser or machine.owner == user):
        raise Refused("Only whoever added a machine can revoke it.", code="forbidden", status=403)
    dial_in.revoke(machine)
    return done()


def _listing(request: HttpRequest) -> dict[str, object]:
    busy = (Agent.State.STARTING, Agent.State.WORKING, Agent.State.WAITING)
    rows = [
        (one, one.agents.filter(state__in=busy).count(), [offer.label for offer in one.offers.providers if offer.found])
        for one in machines_of(user_of(request))
    ]
    return {"machines": rows}
