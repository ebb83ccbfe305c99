import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("agents", "0001_initial"),
        ("chat", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="VoiceNote",
            fields=[
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="chat.message",
                    ),
                ),
                ("holder", models.CharField(blank=True, max_length=300)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Memory",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                ("topic", models.CharField(blank=True, max_length=50)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memories",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "memories",
            },
        ),
        migrations.CreateModel(
            name="Schedule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                ("directory", models.TextField(blank=True)),
                ("cron", models.CharField(blank=True, max_length=100)),
                ("due_at", models.DateTimeField(db_index=True)),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="schedules", to="chat.conversation"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Exchange",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                (
                    "origin",
                    models.JSONField(default=dict, help_text="What the sender had on screen, had heard, and can draw."),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("held", "Being transcribed"),
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("refused", "Refused"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("out_of_turn", models.BooleanField(default=False)),
                ("holder", models.CharField(blank=True, help_text="The process that answers it.", max_length=300)),
                (
                    "mode",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("auto", "Auto"),
                            ("quick", "Quick"),
                            ("full", "Full"),
                            ("hybrid", "Hybrid"),
                            ("race", "Race"),
                        ],
                        max_length=10,
                    ),
                ),
                ("handler", models.CharField(blank=True, max_length=20)),
                ("tier", models.PositiveSmallIntegerField(null=True)),
                ("intent", models.CharField(blank=True, max_length=40)),
                ("reason", models.TextField(blank=True)),
                ("used_model", models.BooleanField(default=False)),
                ("corrected", models.BooleanField(default=False)),
                (
                    "question",
                    models.JSONField(default=dict, help_text="What the reply asked, for the next message to answer."),
                ),
                (
                    "open_tools",
                    models.JSONField(default=list, help_text="What an agent that stands in for the model may call."),
                ),
                ("latency_ms", models.PositiveIntegerField(null=True)),
                (
                    "stages",
                    models.JSONField(default=dict, help_text="In a call, the milliseconds that each stage took."),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("started_at", models.DateTimeField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "about",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="agents.agent"
                    ),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="exchanges", to="chat.conversation"
                    ),
                ),
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="exchange", to="chat.message"
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["conversation", "created_at"], name="routing_exc_convers_86e0a4_idx")],
            },
        ),
    ]
