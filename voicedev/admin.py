from django.contrib import admin

from chat.admin import RecordAdmin
from voicedev.models import Token

admin.site.site_header = admin.site.site_title = "Voice Dev"


@admin.register(Token)
class TokenAdmin(RecordAdmin):
    list_display = ["user", "purpose", "created_at"]
    list_filter = ["purpose", "user"]
