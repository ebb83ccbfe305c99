from typing import Any
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseLocation

from agents.access import agents_of, default_machine
from agents.models import Agent
from chat.access import latest_conversation, user_of
from chat.actions import checked_url, set_preferences
from chat.errors import Refused
from chat.models import Mode, Preferences
from chat.runtime.background import in_thread
from chat.runtime.engines import speech
from chat.views import done
from routing.llm.model import Model
from routing.llm.presets import PRESETS, Preset
from routing.orchestrator import agent_loop
from routing.orchestrator.model_check import try_model


@require_GET
def page(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    context = {
        "preferences": (preferences := Preferences.of(user)),
        **_model_form(preferences),
        "zones": sorted(available_timezones()),
        "grants": user.grants.select_related("agent").order_by("directory", "id"),
        "closed": agents_of(user).filter(state=Agent.State.CLOSED).order_by("-addressed_at")[:30],
        "offers": default_machine(user).offers,
        "speech": speech,
        "voice": settings.SPEECH,
    }
    return render(request, "routing/settings.html", context)


@require_POST
def mode(request: HttpRequest) -> HttpResponse:
    if (chosen := request.POST.get("mode")) not in Mode.values:
        raise Refused(f"The mode must be one of: {', '.join(Mode.values)}.")
    set_preferences(user_of(request), mode=chosen)
    return done()


@require_POST
def time_zone(request: HttpRequest) -> HttpResponse:
    if (chosen := request.POST.get("time_zone")) not in available_timezones():
        raise Refused("There is no such time zone.")
    set_preferences(user_of(request), time_zone=chosen)
    return done()


@require_POST
def model(request: HttpRequest) -> HttpResponse:
    set_preferences(user_of(request), **_model_fields(request))
    return render(request, "routing/model.html", _model_form(Preferences.of(user_of(request))) | {"text": "Saved."})


@require_GET
def model_form(request: HttpRequest) -> HttpResponse:
    """Filled in for a service. Nothing is saved."""
    preset = PRESETS.get(request.GET.get("preset", ""))
    return render(request, "routing/model.html", _model_form(Preferences.of(user_of(request)), preset))


@require_POST
def use_agent(request: HttpRequest) -> HttpResponse:
    user, provider = user_of(request), request.POST.get("provider", "")
    if provider not in [one.name for one in default_machine(user).offers.coding_agents]:
        raise Refused("That coding agent was not found.")
    set_preferences(user, model_name=f"agent:{provider}")
    agent_loop.warm_up(latest_conversation(user), Model(f"agent:{provider}"))
    return HttpResponseLocation(urlsplit(request.headers.get("HX-Current-URL", "/")).path or "/", target="#view")


@require_POST
async def test_model(request: HttpRequest) -> HttpResponse:
    """Tries what is in the form, without saving it."""
    if not (chosen := Model.of(Preferences(**await in_thread(_model_fields, request)))):
        raise Refused("Give the model's name first.")
    if chosen.is_agent:
        raise Refused("A coding agent is tested by sending it a message. Save, then write in the chat.")
    return render(None, "routing/result.html", {"text": await try_model(chosen, user_of(request))})


def _model_form(saved: Preferences, preset: Preset | None = None) -> dict[str, Any]:
    form = Preferences(model_name=preset.name, model_url=preset.url, model_is_small=preset.small) if preset else saved
    has_key = bool(saved.model_key) and form.model_url == saved.model_url
    return {"model": Model.of(saved), "form": form, "has_key": has_key, "presets": PRESETS, "preset": preset}


def _model_fields(request: HttpRequest) -> dict[str, Any]:
    name, url, key = (request.POST.get(field, "").strip() for field in ("name", "url", "key"))
    if not (name + url + key).isprintable() or len(name) > 200 or len(key) > 1000 or not key.isascii():
        raise Refused("One of the fields is too long, or holds a character that it cannot have.")
    checked_url(url)
    saved = Preferences.of(user_of(request))
    # The key is never shown, so an empty field keeps it, but only for the address that it was given for.
    key = key or (saved.model_key if name and url == saved.model_url else "")
    return {"model_name": name, "model_url": url, "model_key": key, "model_is_small": "small" in request.POST}
