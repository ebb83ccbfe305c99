import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Preferences",
            fields=[
                (
                    "owner",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "mode",
                    models.CharField(
                        choices=[
                            ("auto", "Auto"),
                            ("quick", "Quick"),
                            ("full", "Full"),
                            ("hybrid", "Hybrid"),
                            ("race", "Race"),
                        ],
                        default="auto",
                        max_length=10,
                    ),
                ),
                ("time_zone", models.CharField(blank=True, max_length=64)),
                ("webhook_url", models.CharField(blank=True, max_length=2000)),
                ("model_name", models.CharField(blank=True, max_length=200, verbose_name="name")),
                ("model_url", models.CharField(blank=True, max_length=2000, verbose_name="address")),
                ("model_key", models.CharField(blank=True, max_length=1000, verbose_name="key")),
                ("model_is_small", models.BooleanField(default=False, verbose_name="this is a small model")),
            ],
        ),
        migrations.CreateModel(
            name="Conversation",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("title", models.CharField(blank=True, max_length=100)),
                ("is_agents", models.BooleanField(default=False, verbose_name="belongs to an agent")),
                ("hidden", models.BooleanField(default=False)),
                ("seq", models.BigIntegerField(default=0, editable=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="conversations",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("position", models.BigIntegerField()),
                ("seq", models.BigIntegerField()),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("user", "User"),
                            ("assistant", "Assistant"),
                            ("thought", "Thought"),
                            ("tool", "Tool"),
                            ("plan", "Plan"),
                            ("permission", "Permission"),
                            ("notice", "Notice"),
                            ("error", "Error"),
                        ],
                        max_length=12,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("streaming", "Streaming"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        max_length=12,
                    ),
                ),
                ("text", models.TextField(blank=True)),
                ("data", models.JSONField(blank=True, default=dict)),
                ("turn_id", models.UUIDField(blank=True, null=True)),
                (
                    "unheard",
                    models.BooleanField(default=False, help_text="A notice that has been neither played nor seen."),
                ),
                (
                    "unsent",
                    models.BooleanField(default=False, help_text="A notice that may still need a notification."),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="messages", to="chat.conversation"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Attachment",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("content", models.BinaryField()),
                ("media_type", models.CharField(max_length=100)),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="attachments", to="chat.message"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("client_id", models.CharField(max_length=64)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["conversation", "seq"], name="chat_messag_convers_c897c6_idx"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["conversation", "position"], name="chat_messag_convers_40a166_idx"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["turn_id", "status"], name="chat_messag_turn_id_0ba69f_idx"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(condition=models.Q(("unheard", True)), fields=["created_at"], name="unheard_notices"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(condition=models.Q(("unsent", True)), fields=["created_at"], name="unsent_notices"),
        ),
        migrations.AddConstraint(
            model_name="receipt",
            constraint=models.UniqueConstraint(fields=("owner", "client_id"), name="one_receipt_per_id"),
        ),
    ]
