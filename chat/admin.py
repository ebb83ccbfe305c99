from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from chat.models import Conversation, Message


class RecordAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """For rows that only actions may write: an edit here would reach no follower and no driver."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Conversation)
class ConversationAdmin(RecordAdmin):
    list_display = ["__str__", "owner", "is_agents", "seq", "created_at"]
    list_filter = ["is_agents", "owner", "created_at"]
    search_fields = ["title", "owner__username"]
    ordering = ["-created_at"]


@admin.register(Message)
class MessageAdmin(RecordAdmin):
    list_display = ["__str__", "conversation", "kind", "status", "created_at"]
    list_filter = ["kind", "status", "created_at"]
    list_select_related = ["conversation"]
    search_fields = ["text", "conversation__title"]
    ordering = ["-created_at"]
