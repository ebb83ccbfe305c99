from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate


class AgentsConfig(AppConfig):
    name = "agents"

    def ready(self) -> None:
        post_migrate.connect(after_migrating, sender=self)


def after_migrating(**kwargs: Any) -> None:
    from agents.roles import create_missing_roles

    create_missing_roles()
