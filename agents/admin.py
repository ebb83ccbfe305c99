from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from agents.access import is_revoked
from agents.actions import landing, lifecycle
from agents.models import AcpSession, Agent, Grant, Lane, Machine, Permission, Role, Turn
from chat.admin import RecordAdmin
from chat.errors import Refused


@admin.register(Agent)
class AgentAdmin(RecordAdmin):
    list_display = [
        "name",
        "title",
        "owner",
        "state",
        "provider",
        "role",
        "directory",
        "machine",
        "created_at",
    ]
    list_filter = ["state", "provider", "role", "machine", "owner"]
    search_fields = ["name", "title", "directory", "task_key", "session_id"]
    ordering = ["-created_at"]
    actions = ["stop", "close"]

    def has_delete_permission(self, request: HttpRequest, obj: Agent | None = None) -> bool:
        """Django also asks this for the agents that would go with a conversation or a user."""
        may_hold_work = obj and obj.branch and not (obj.worktree_gone or is_revoked(obj.machine))
        return (obj is None or obj.closed) and not may_hold_work and super().has_delete_permission(request, obj)

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        agent = self.get_object(request, object_id)
        if agent and agent.closed and super().has_delete_permission(request, agent):
            try:
                landing.check_has_no_work(agent)
            except Refused as error:
                self.message_user(request, str(error), messages.ERROR)
                return redirect("admin:agents_agent_change", agent.pk)
        return super().delete_view(request, object_id, extra_context)

    def has_control_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("agents.change_agent")

    @admin.action(description="Stop the selected agents", permissions=["control"])
    def stop(self, request: HttpRequest, agents: QuerySet[Agent]) -> None:
        for agent in agents:
            lifecycle.stop_agent(agent)

    @admin.action(description="Close the selected agents", permissions=["control"])
    def close(self, request: HttpRequest, agents: QuerySet[Agent]) -> None:
        for agent in agents:
            lifecycle.close_agent(agent)


@admin.register(AcpSession)
class AcpSessionAdmin(AgentAdmin):
    list_display = ["session_id", "name", "provider", "mode", "model", "live", "addressed_at"]
    list_filter = ["live", "provider", "machine"]
    fields = [
        "session_id",
        "name",
        "provider",
        "mode",
        "model",
        "live",
        "directory",
        "session",
        "usage",
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Agent]:
        return super().get_queryset(request).exclude(session_id="")


@admin.register(Turn)
class TurnAdmin(RecordAdmin):
    list_display = ["__str__", "agent", "state", "created_at", "started_at", "ended_at"]
    list_filter = ["state", "agent__provider", "unattended", "created_at"]
    list_select_related = ["agent", "message"]
    search_fields = ["message__text", "reply", "agent__name"]
    ordering = ["-created_at"]


@admin.register(Permission)
class PermissionAdmin(RecordAdmin):
    list_display = ["__str__", "answer", "decided_by", "created_at", "decided_at"]
    list_filter = ["answer", "decided_by"]
    list_select_related = ["message"]
    search_fields = ["message__text", "turn__agent__name"]
    ordering = ["-created_at"]


@admin.register(Grant)
class GrantAdmin(RecordAdmin):
    list_display = ["__str__", "owner", "directory", "agent", "match", "created_at"]
    search_fields = ["subject", "directory"]


@admin.register(Machine)
class MachineAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["name", "online", "dials_in", "open_to_all", "last_seen"]
    readonly_fields = ["name", "online", "dials_in", "owner", "last_seen", "capabilities"]
    filter_horizontal = ["users"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False


@admin.register(Role)
class RoleAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["name", "description", "lane"]
    search_fields = ["name", "description", "prompt"]


@admin.register(Lane)
class LaneAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["name", "primary", "executor", "backup"]
