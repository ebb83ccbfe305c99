"""The tools over HTTP. docs/api.md specifies the routes."""

from channels.db import aclose_old_connections
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_GET, require_POST

from agents.models import TOOL_KINDS, Role
from chat.access import conversation_for, latest_conversation, user_of
from chat.runtime.background import in_thread
from chat.utils.parsing import json_of
from routing.tools import TOOLS, Caller, offered, run_tool


@require_GET
def offered_tools(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"tools": [tool.described() for tool in offered().values()]})


@require_GET
def all_tools(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"tools": [tool.described() for tool in TOOLS.values()]})


@require_GET
def role_map(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"roles": {role.name: _usable_by(role) for role in Role.objects.all()}})


@require_POST
async def call_tool(request: HttpRequest, name: str) -> JsonResponse:
    await aclose_old_connections()  # a tool may wait for minutes
    caller = await in_thread(_caller, request)
    outcome = await run_tool(caller, name, json_of(request.body))
    return JsonResponse({"result": outcome.result, "say": outcome.say})


def _usable_by(role: Role) -> list[str]:
    kinds = [kind for kind in TOOL_KINDS if role.rule_for(kind) != "deny"]
    return [*kinds, *role.connections]


def _caller(request: HttpRequest) -> Caller:
    user = user_of(request)
    named = request.GET.get("conversationId")
    conversation = conversation_for(user, named) if named else latest_conversation(user)
    return Caller(user, conversation, "api")
