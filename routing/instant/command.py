"""What the grammar is told about the workspace, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from routing.questions import Choice

MOST_CHOICES = 6


@dataclass(frozen=True)
class KnownAgent:
    id: str
    name: str
    provider: str
    project: str
    state: str
    title: str = ""
    task: str = ""  # the title, and other words of its task

    @property
    def is_busy(self) -> bool:
        return self.state in ("starting", "working", "waiting")


@dataclass(frozen=True)
class Scene:
    now: datetime
    agents: Sequence[KnownAgent] = ()
    projects: Sequence[str] = ()
    providers: Sequence[str] = ()
    focus: str | None = None
    last_project: str | None = None
    asker: str | None = None  # the agent whose request was just read out
    recent: Sequence[str] = ()  # agents, the one last spoken of or to first


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Lesson:
    """A wording that the user has explained."""

    said: str
    masked: str
    intent: str
    label: str


@dataclass(frozen=True)
class Command:
    intent: str
    tier: int
    answer: str = ""
    calls: tuple[Call, ...] = ()
    choices: tuple[Choice, ...] = ()
    read_only: bool = False
    control: bool = False
    question: dict[str, Any] = field(default_factory=dict)  # as JSON, when plain choices will not do
    guessed: bool = False  # by its meaning, and not by the grammar
    lesson: Lesson | None = None
