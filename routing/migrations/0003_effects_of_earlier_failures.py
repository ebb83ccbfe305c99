"""A turn that failed in an earlier release still has its Retry. Its tool rows say what it had done."""

import json
from typing import Any

from django.db import migrations

WITH_EFFECT = (
    "spawn_agent",
    "steer_agent",
    "stop_agent",
    "close_agent",
    "remember",
    "forget",
    "remind",
    "schedule_task",
    "cancel_schedule",
)


def record_effects(apps: Any, editor: Any) -> None:
    failed = apps.get_model("routing", "Exchange").objects.filter(state="failed").values("pk")
    calls = apps.get_model("chat", "Message").objects.filter(turn_id__in=failed, kind="tool", text__in=WITH_EFFECT)
    for call in calls.exclude(status="failed").order_by("position"):
        try:
            given = {name: str(value) for name, value in json.loads(call.data["input"]).items() if value}
        except (KeyError, ValueError, AttributeError):  # long arguments were stored cut short
            given = {}
        apps.get_model("routing", "Effect").objects.create(
            exchange_id=call.turn_id,
            tool=call.text,
            arguments=given,
            result=call.data.get("output", ""),
        )


class Migration(migrations.Migration):
    dependencies = [("chat", "0001_initial"), ("routing", "0002_effect")]

    operations = [migrations.RunPython(record_effects, migrations.RunPython.noop)]
