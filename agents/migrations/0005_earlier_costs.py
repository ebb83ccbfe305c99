from typing import Any

from django.db import migrations


def keep_earlier_costs(apps: Any, schema_editor: Any) -> None:
    """Nothing says when these arose, so each is dated at its agent's start, and is today's only if that is."""
    charges = apps.get_model("agents", "Charge").objects
    agents = apps.get_model("agents", "Agent").objects
    for id, usage, created_at in list(agents.values_list("pk", "usage", "created_at")):
        if usage.get("cost"):
            currency = usage.get("currency", "")[:10]
            charges.create(agent_id=id, cost=usage["cost"], currency=currency, created_at=created_at)


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0004_charge"),
    ]

    operations = [
        migrations.RunPython(keep_earlier_costs, migrations.RunPython.noop),
    ]
