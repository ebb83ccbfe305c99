from typing import Any

from django.db import migrations, models

from agents.policy.titles import title_for


def give_titles(apps: Any, schema_editor: Any) -> None:
    agents = apps.get_model("agents", "Agent").objects
    turns = apps.get_model("agents", "Turn").objects.filter(message__isnull=False).exclude(state="withdrawn")
    for id, provider in list(agents.filter(hidden=False).values_list("pk", "provider")):
        tasks = turns.filter(agent=id).order_by("created_at").values_list("message__text", flat=True)
        titles = (title_for(task, is_command=provider == "shell") for task in tasks[:20])
        agents.filter(pk=id).update(title=next(filter(None, titles), ""))


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0002_grant_rules"),
    ]

    operations = [
        migrations.AddField(
            model_name="agent",
            name="title",
            field=models.CharField(blank=True, help_text="What it works on, in a few words.", max_length=60),
        ),
        migrations.RunPython(give_titles, migrations.RunPython.noop),
    ]
