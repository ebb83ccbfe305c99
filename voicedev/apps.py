from django.apps import AppConfig


class VoiceDevConfig(AppConfig):
    name = "voicedev"
    verbose_name = "Voice Dev"

    def ready(self) -> None:
        from voicedev import celery  # noqa: F401 (the layers below reach it as Celery's current app)
