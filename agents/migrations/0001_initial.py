import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import agents.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("chat", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Lane",
            fields=[
                ("name", models.SlugField(primary_key=True, serialize=False)),
                ("description", models.CharField(blank=True, max_length=200)),
                (
                    "primary",
                    models.CharField(
                        blank=True,
                        default="default",
                        help_text="A provider, or `default`, with `:MODEL` after it if wanted.",
                        max_length=300,
                    ),
                ),
                (
                    "executor",
                    models.CharField(
                        blank=True, help_text="Tried first for work that comes with a plan.", max_length=300
                    ),
                ),
                ("backup", models.CharField(blank=True, help_text="Used when the first cannot start.", max_length=300)),
            ],
        ),
        migrations.CreateModel(
            name="Agent",
            fields=[
                ("id", models.UUIDField(editable=False, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=40)),
                ("provider", models.CharField(max_length=100)),
                ("directory", models.TextField(help_text="The folder that was asked for.")),
                ("workplace", models.TextField(help_text="Where it works: that folder, or the same in its worktree.")),
                ("repository", models.TextField(blank=True, help_text="Empty for an agent that does not write.")),
                ("checkout", models.JSONField(default=dict)),
                ("changed", models.JSONField(default=list, help_text="The paths that differed after its last turn.")),
                ("mode", models.CharField(blank=True, max_length=200)),
                (
                    "model",
                    models.CharField(blank=True, help_text="Empty for the provider's own choice.", max_length=200),
                ),
                ("task_key", models.CharField(blank=True, max_length=200)),
                (
                    "backups",
                    models.JSONField(default=list, help_text="Providers and models to try if this one cannot start."),
                ),
                ("read_only", models.BooleanField(default=False)),
                ("hidden", models.BooleanField(default=False, help_text="It stands in for the orchestrator's model.")),
                ("session_id", models.CharField(blank=True, max_length=200, verbose_name="ACP session")),
                (
                    "session",
                    models.JSONField(default=dict, help_text="What the agent offers: modes, models and commands."),
                ),
                ("usage", models.JSONField(default=dict)),
                ("live", models.BooleanField(default=False, help_text="Its process is up.")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("failed", "Failed"),
                            ("interrupted", "Interrupted"),
                            ("working", "Working"),
                            ("starting", "Starting"),
                            ("offline", "Offline"),
                            ("idle", "Idle"),
                            ("closed", "Closed"),
                        ],
                        default="idle",
                        max_length=12,
                    ),
                ),
                ("activity", models.CharField(blank=True, max_length=200)),
                ("version", models.BigIntegerField(default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("changed_at", models.DateTimeField(auto_now=True)),
                ("addressed_at", models.DateTimeField(auto_now_add=True)),
                (
                    "conversation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="agent", to="chat.conversation"
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="agents", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="children", to="chat.conversation"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AcpSession",
            fields=[],
            options={
                "verbose_name": "ACP session",
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("agents.agent",),
        ),
        migrations.CreateModel(
            name="Machine",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.SlugField(unique=True)),
                ("capabilities", models.JSONField(default=dict)),
                ("online", models.BooleanField(default=True)),
                ("last_seen", models.DateTimeField(null=True)),
                ("dials_in", models.BooleanField(default=False)),
                ("token_digest", models.CharField(blank=True, editable=False, max_length=64)),
                ("open_to_all", models.BooleanField(default=False)),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "users",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Who may run work on it.",
                        related_name="machines",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Grant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("directory", models.TextField()),
                ("kind", models.CharField(max_length=100)),
                ("subject", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="grants", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "machine",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="agents.machine"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Errand",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("work_id", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("work", models.JSONField()),
                ("taken", models.BooleanField(default=False)),
                ("misses", models.PositiveSmallIntegerField(default=0)),
                ("awaited", models.BooleanField(default=False)),
                ("result", models.JSONField(null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "agent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="errands",
                        to="agents.agent",
                    ),
                ),
                (
                    "machine",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="errands", to="agents.machine"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="agent",
            name="machine",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="agents", to="agents.machine"
            ),
        ),
        migrations.CreateModel(
            name="Role",
            fields=[
                ("name", models.SlugField(primary_key=True, serialize=False)),
                ("description", models.CharField(max_length=200)),
                ("prompt", models.TextField(blank=True)),
                ("rules", models.TextField(blank=True, help_text="One on each line.", verbose_name="critical rules")),
                ("keywords", models.JSONField(blank=True, default=list, validators=[agents.models.validate_words])),
                (
                    "policy",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        help_text="allow, ask or deny for each tool kind. A kind that is left out is denied.",
                        validators=[agents.models.validate_policy],
                    ),
                ),
                (
                    "connections",
                    models.JSONField(
                        blank=True, default=list, help_text='Names, or "*".', validators=[agents.models.validate_words]
                    ),
                ),
                ("as_shipped", models.JSONField(default=dict, editable=False)),
                (
                    "lane",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="roles", to="agents.lane"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="agent",
            name="role",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="agents", to="agents.role"
            ),
        ),
        migrations.CreateModel(
            name="Turn",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                (
                    "preamble",
                    models.TextField(
                        blank=True, help_text="The role's prompt and the context, sent before the message."
                    ),
                ),
                ("imports_history", models.BooleanField(default=False)),
                ("unattended", models.BooleanField(default=False)),
                ("urgent", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("held", "Being transcribed"),
                            ("queued", "Queued"),
                            ("steering", "Steering"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("stopped", "Stopped"),
                            ("interrupted", "Interrupted"),
                            ("withdrawn", "Withdrawn"),
                            ("joined", "Steered into another turn"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=12,
                    ),
                ),
                ("work_id", models.UUIDField(null=True, unique=True)),
                (
                    "confirmed",
                    models.BooleanField(default=False, help_text="A runner has said that it begins this attempt."),
                ),
                (
                    "misses",
                    models.PositiveSmallIntegerField(default=0, help_text="Heartbeats in a row that left it out."),
                ),
                ("last_seq", models.BigIntegerField(help_text="The last numbered event that was stored.", null=True)),
                ("reply", models.TextField(blank=True)),
                (
                    "tool_spans",
                    models.JSONField(default=dict, help_text="When each tool call began and ended, in seconds."),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("started_at", models.DateTimeField(null=True)),
                ("first_output_at", models.DateTimeField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="turns", to="agents.agent"
                    ),
                ),
                (
                    "asked_in",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="chat.conversation",
                    ),
                ),
                (
                    "joined",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="agents.turn"
                    ),
                ),
                (
                    "message",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="agent_turn",
                        to="chat.message",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Permission",
            fields=[
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="permission",
                        serialize=False,
                        to="chat.message",
                    ),
                ),
                ("request_id", models.CharField(max_length=200)),
                ("answer", models.CharField(blank=True, db_index=True, max_length=200)),
                ("decided_by", models.CharField(blank=True, max_length=100)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("decided_at", models.DateTimeField(null=True)),
                (
                    "turn",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="permissions", to="agents.turn"
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(fields=["agent", "state"], name="agents_turn_agent_i_376d39_idx"),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(fields=["agent", "ended_at"], name="agents_turn_agent_i_8ebb6b_idx"),
        ),
    ]
