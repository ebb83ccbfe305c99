"""Joining the chunks of the voice notes that one socket is sending."""

from dataclasses import dataclass, field
from typing import Any, TypeVar

from chat import limits
from chat.errors import Refused, TooLarge
from routing.websocket.frames import Chunk

C = TypeVar("C", bound=Chunk)


@dataclass
class _Note:
    format: str
    audio: bytearray = field(default_factory=bytearray)
    problem: Refused | None = None


class NoteChunks:
    def __init__(self) -> None:
        self._open: dict[tuple[str, str], _Note] = {}
        self._last_ending: Chunk | None = None

    def add(self, chunk: C, destination: str) -> C | None:
        """Returns the whole note once its last chunk is here."""
        key = (destination, chunk.id)
        if key not in self._open:
            # With no id to tell by, the end of a longer note that comes twice is not a note of its own.
            if not chunk.id and chunk == self._last_ending:
                return None
            unfinished = sum(not note.problem for note in self._open.values())
            if unfinished >= limits.OPEN_NOTES and not chunk.is_last:
                message = f"{limits.OPEN_NOTES} notes are unfinished on this socket. End one with isLast first."
                raise Refused(message, code="too_many", status=429)
        note = self._open.setdefault(key, _Note(chunk.format))
        had_audio = bool(note.audio)
        if len(note.audio) + len(chunk.audio) > limits.NOTE_BYTES:
            note.problem = TooLarge(f"The note is larger than {limits.NOTE_BYTES // 2**20} MB.")
            note.audio = bytearray()
        if not note.problem:
            note.audio += chunk.audio
        if not chunk.is_last:
            return None
        del self._open[key]
        self._last_ending = chunk if had_audio else None
        if note.problem:
            raise note.problem
        return chunk.model_copy(update={"audio": bytes(note.audio), "format": note.format})

    def refused(self, fields: dict[str, Any], problem: Refused) -> None:
        """A note with a hole in it is refused as a whole, at its last chunk."""
        destination = str(fields.get("agentId", "orchestrator"))
        note_id = str(fields.get("id", ""))
        key = (destination[:200], note_id[:200])
        if fields.get("isLast"):
            self._open.pop(key, None)
        elif key in self._open or len(self._open) < 100 * limits.OPEN_NOTES:
            self._open[key] = _Note("", problem=problem)
