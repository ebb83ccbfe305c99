from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from chat.admin import RecordAdmin
from voicedev.auth.accounts import announce_sign_out
from voicedev.models import Token

admin.site.site_header = admin.site.site_title = "Voice Dev"


@admin.register(Token)
class TokenAdmin(RecordAdmin):
    list_display = ["user", "purpose", "created_at"]
    list_filter = ["purpose", "user"]

    def delete_model(self, request: HttpRequest, obj: Token) -> None:
        self.delete_queryset(request, Token.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Token]) -> None:
        holders = set(queryset.values_list("user", flat=True))
        queryset.delete()
        for user_id in holders:
            announce_sign_out(user_id)
