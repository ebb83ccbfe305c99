from django.contrib import admin

from chat.admin import RecordAdmin
from routing.models import Example, Exchange, Memory, Schedule


@admin.register(Exchange)
class ExchangeAdmin(RecordAdmin):
    list_display = ["__str__", "state", "mode", "handler", "tier", "latency_ms", "corrected", "created_at"]
    list_filter = ["state", "mode", "handler", "tier", "corrected"]
    list_select_related = ["message"]
    search_fields = ["message__text", "intent", "reason"]
    ordering = ["-created_at"]


@admin.register(Memory)
class MemoryAdmin(RecordAdmin):
    list_display = ["__str__", "owner", "topic", "created_at"]
    list_filter = ["topic", "owner"]
    search_fields = ["text"]


@admin.register(Example)
class ExampleAdmin(RecordAdmin):
    list_display = ["__str__", "owner", "intent", "label", "created_at"]
    list_filter = ["intent", "owner"]
    search_fields = ["said", "label"]


@admin.register(Schedule)
class ScheduleAdmin(RecordAdmin):
    list_display = ["__str__", "directory", "cron", "due_at"]
    search_fields = ["text", "directory"]
