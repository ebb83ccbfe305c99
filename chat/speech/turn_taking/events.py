"""What a Listener reports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SpeechStarted:
    """Someone is talking. No words are known yet."""


@dataclass(frozen=True)
class Heard:
    """The words so far, at a pause. The speaker may go on, so nothing may be changed on their account."""

    text: str


@dataclass(frozen=True)
class Resumed:
    """The speaker went on, and the last Heard no longer holds."""


@dataclass(frozen=True)
class Committed:
    """The turn is over. `ended_at` is the end of the speech, by time.monotonic()."""

    text: str
    ended_at: float
    transcribe_ms: int


@dataclass(frozen=True)
class Nothing:
    """What sounded like speech held no words."""


@dataclass(frozen=True)
class Failed:
    message: str


Event = SpeechStarted | Heard | Resumed | Committed | Nothing | Failed
