from collections.abc import Sequence
from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate


class AgentsConfig(AppConfig):
    name = "agents"

    def ready(self) -> None:
        post_migrate.connect(after_migrating, sender=self)


def after_migrating(plan: Sequence[tuple[object, bool]] = (), **kwargs: Any) -> None:
    from agents.policy.roles import install_roles

    if not any(backwards for _, backwards in plan):
        install_roles()
