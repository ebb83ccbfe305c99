from uuid import UUID

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST

from agents import rpc
from agents.access import agent_for, neediest_first, open_requests
from agents.actions import lifecycle, queue
from agents.models import Grant
from agents.runner.protocol import errands
from chat.access import message_for, user_of
from chat.errors import NotFound
from chat.timeline import history
from chat.views import done, position


@require_GET
def agent(request: HttpRequest, id: UUID) -> HttpResponse:
    agent = agent_for(user_of(request), id)
    page = history.page_of(agent.conversation, around=position(request, "at"))
    return render(request, "agents/agent.html", {"agent": agent, "page": page, "conversation": agent.parent})


@require_GET
def bar(request: HttpRequest, id: UUID) -> HttpResponse:
    return render(request, "agents/bar.html", {"agent": agent_for(user_of(request), id), "tab": request.GET.get("tab")})


@require_GET
def strip(request: HttpRequest) -> HttpResponse:
    return render(request, "agents/strip.html", {"agents": neediest_first(user_of(request))})


@require_GET
def requests(request: HttpRequest) -> HttpResponse:
    return render(request, "agents/requests.html", {"requests": open_requests(user_of(request))})


@require_POST
def act(request: HttpRequest, id: UUID, action: str) -> HttpResponse:
    agent, form = agent_for(user_of(request), id), request.POST
    match action:
        case "stop":
            lifecycle.stop_agent(agent)
        case "close":
            lifecycle.close_agent(agent)
        case "reopen":
            lifecycle.reopen_agent(agent)
        case "rename":
            lifecycle.rename_agent(agent, form.get("name", ""))
        case "configure":
            lifecycle.configure_agent(agent, mode=form.get("mode", ""), model=form.get("model", ""))
        case _:
            raise NotFound("There is no such action.")
    return done()


@require_POST
def act_on_queued(request: HttpRequest, id: UUID, action: str) -> HttpResponse:
    message = message_for(user_of(request), id)
    agent_for(user_of(request), message.conversation_id)
    match action:
        case "edit":
            queue.edit(message, request.POST.get("text", ""))
        case "withdraw":
            queue.withdraw(message)
        case "send-now":
            queue.send_now(message)
        case _:
            raise NotFound("There is no such action.")
    return done()


@require_GET
def completions(request: HttpRequest, id: UUID) -> JsonResponse:
    agent, word = agent_for(user_of(request), id), request.GET.get("q", "")
    if word.startswith("/"):
        commands = [command for command in agent.offers.commands if word[1:].lower() in command.id.lower()]
        options = [{"value": f"/{command.id}", "detail": command.description} for command in commands[:30]]
    else:
        found = rpc.ask(
            agent.machine,
            errands.FindFiles(query=word[1:]),
            directory=agent.workplace,
            checkout=agent.checkout or None,
        )
        options = [{"value": f"@{name}", "detail": ""} for name in found["files"]]
    return JsonResponse({"options": options})


@require_POST
def revoke_grant(request: HttpRequest, id: int) -> HttpResponse:
    Grant.objects.filter(owner=user_of(request), pk=id).delete()
    return HttpResponse()
