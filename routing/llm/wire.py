"""What the two streaming formats have in common."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from uuid import uuid4

from routing.llm.model import Json, Model
from routing.llm.thinking import ThinkingFilter


class ServiceError(Exception):
    """A failure that came after a status of 200."""

    def __init__(self, body: object) -> None:
        self.body = body


@dataclass
class ToolRequest:
    id: str = ""
    name: str = ""
    arguments: str = ""
    extra: Json = field(default_factory=dict)  # some services need their own fields back

    def as_sent_back(self) -> Json:
        """A service that is sent its own broken arguments back refuses the whole request."""
        try:
            is_whole = isinstance(json.loads(self.arguments), dict)
        except (ValueError, RecursionError):
            is_whole = False
        function = {"name": self.name, "arguments": self.arguments if is_whole else "{}"}
        return {"id": self.id, "type": "function", "function": function, **self.extra}


class Wire(ABC):
    """One request, and what its answer holds so far. Messages are in the form of chat completions."""

    route: str

    def __init__(self, model: Model) -> None:
        self.model = model
        self.words = ThinkingFilter(model)
        self.calls: list[ToolRequest] = []
        self.ending = ""  # as a `finish_reason`

    @abstractmethod
    def request(self, messages: list[Json], tools: list[Json], options: Json) -> Json: ...

    @abstractmethod
    def take(self, event: Json) -> None: ...

    @abstractmethod
    def reasoning(self) -> Json:
        """The fields that must go back with this answer's tool calls."""


def new_call_id() -> str:
    return uuid4().hex[:9]  # Mistral takes no other form
