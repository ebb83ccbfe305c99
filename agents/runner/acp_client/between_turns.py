"""Text that belongs to no turn, such as what trails a reply or confirms a new mode."""

import asyncio
from collections.abc import Callable
from typing import Any

from agents.runner.acp_client.process import Json
from agents.runner.acp_client.updates import Transcript
from agents.runner.protocol import EventType, events
from agents.runner.truncation import Clip

QUIET_SECONDS = 0.5


class Asides:
    """With no turn to end it, an aside is whole once the agent has been quiet for a moment."""

    def __init__(self, emit: events.Emit) -> None:
        self._emit = emit
        self._text = Clip()
        self._timer: asyncio.TimerHandle | None = None
        self.add: Callable[[Json], None] = Transcript(self._event).add

    def _event(self, type: str, content: Any) -> None:
        if type == EventType.USAGE:
            self._emit(type, content)
        elif type == EventType.TEXT:
            self._text.add(content)
            if self._timer:
                self._timer.cancel()
            self._timer = asyncio.get_running_loop().call_later(QUIET_SECONDS, self._flush)

    def _flush(self) -> None:
        events.Aside(str(self._text)).send(self._emit)
        self._text = Clip()
