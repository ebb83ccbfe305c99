import uuid
from datetime import datetime, timedelta
from textwrap import shorten

from django.contrib.auth.models import User
from django.db import models

from agents.models import Agent
from chat.models import Conversation, Message, Mode
from routing.questions import Question, parse_question


class Exchange(models.Model):
    """One turn of the orchestrator: a user's message, how it was routed, and how that went."""

    class State(models.TextChoices):
        HELD = "held", "Being transcribed"
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        REFUSED = "refused"
        FAILED = "failed"
        CANCELLED = "cancelled"

    OPEN = (State.HELD, State.QUEUED, State.RUNNING)
    NOT_FOR_US = "not_for_us"  # an intent

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="exchanges")
    message = models.OneToOneField(Message, models.CASCADE, related_name="exchange")
    origin = models.JSONField(default=dict, help_text="What the sender had on screen, had heard, and can draw.")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    out_of_turn = models.BooleanField(default=False)
    holder = models.CharField(max_length=300, blank=True, help_text="The process that answers it.")

    mode = models.CharField(max_length=10, choices=Mode, blank=True)
    handler = models.CharField(max_length=20, blank=True)
    tier = models.PositiveSmallIntegerField(null=True)
    intent = models.CharField(max_length=40, blank=True)
    reason = models.TextField(blank=True)
    used_model = models.BooleanField(default=False)
    corrected = models.BooleanField(default=False)
    question = models.JSONField(default=dict, help_text="What the reply asked, for the next message to answer.")
    passage = models.JSONField(null=True, help_text="What the reply told of an agent's, likewise.")
    open_tools = models.JSONField(default=list, help_text="What an agent that stands in for the model may call.")
    about = models.ForeignKey(Agent, models.SET_NULL, null=True, related_name="+")

    latency_ms = models.PositiveIntegerField(null=True)
    stages = models.JSONField(default=dict, help_text="In a call, the milliseconds that each stage took.")
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["conversation", "created_at"])]

    def __str__(self) -> str:
        return self.message.text[:60]

    @property
    def asked(self) -> Question:
        return parse_question(self.question)

    @property
    def written_at(self) -> datetime:
        """Earlier than `created_at` for a message that waited in an outbox, or is being tried again."""
        return self.created_at - timedelta(seconds=self.origin.get("age", 0))


class Effect(models.Model):
    """A call that changed something during an exchange, or may have."""

    exchange = models.ForeignKey(Exchange, models.CASCADE, related_name="effects")
    tool = models.CharField(max_length=100)
    arguments = models.JSONField(default=dict)
    held = models.BooleanField(default=False, help_text="It was not run, as it seemed to repeat another.")
    agent = models.ForeignKey(Agent, models.SET_NULL, null=True, related_name="+")
    result = models.TextField(blank=True, help_text="Empty if the call was cut off.")

    def __str__(self) -> str:
        result = self.result or f"A call of {self.tool} was cut off, and may have had its effect."
        if not self.text:
            return result
        return f"{result} (“{shorten(self.text, 100, placeholder='…')}”)"

    @property
    def text(self) -> str:
        return self.arguments.get("task") or self.arguments.get("text") or self.arguments.get("topic") or ""


class VoiceNote(models.Model):
    """A note that still has no words. The row goes when transcription ends, whichever way."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="+")
    holder = models.CharField(max_length=300, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return str(self.message_id)


class Memory(models.Model):
    owner = models.ForeignKey(User, models.CASCADE, related_name="memories")
    text = models.TextField()
    topic = models.CharField(max_length=50, blank=True)
    vector = models.BinaryField(default=b"", help_text="Of `text`, as float32. Empty until it is first needed.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "memories"

    def __str__(self) -> str:
        return self.text[:60]


class Example(models.Model):
    """A wording whose meaning the user has explained, by answering a question back or correcting a route."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="examples")
    said = models.TextField()
    masked = models.TextField(help_text="The same, with names replaced.")
    intent = models.CharField(max_length=40)
    label = models.TextField(help_text="What it was taken to mean, in words for the user.")
    vector = models.BinaryField(default=b"", help_text="Of `masked`, as float32. Empty if there was no model.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "masked"], name="one_example_per_wording")]

    def __str__(self) -> str:
        return self.said[:60]


class ModelOffer(models.Model):
    """Proof that the user was told that a coding agent can be the model."""

    owner = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")

    def __str__(self) -> str:
        return str(self.owner)


class Schedule(models.Model):
    """A reminder, or with a directory a task for an agent. With `cron` it repeats."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="schedules")
    text = models.TextField()
    directory = models.TextField(blank=True)
    cron = models.CharField(max_length=100, blank=True)
    due_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.text[:60]
