"""Joining the chunks of the voice notes that one socket is sending."""

from dataclasses import dataclass, field
from typing import TypeVar

from chat import limits
from chat.errors import Refused, TooLarge
from routing.frames import Chunk

C = TypeVar("C", bound=Chunk)


@dataclass
class _Note:
    format: str
    audio: bytearray = field(default_factory=bytearray)
    too_large: bool = False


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
            if len(self._open) >= limits.OPEN_NOTES and not chunk.is_last:
                message = f"{limits.OPEN_NOTES} notes are unfinished on this socket. End one with isLast first."
                raise Refused(message, code="too_many", status=429)
        note = self._open.setdefault(key, _Note(chunk.format))
        had_audio, was_too_large = bool(note.audio), note.too_large
        note.too_large |= len(note.audio) + len(chunk.audio) > limits.NOTE_BYTES
        note.audio += chunk.audio
        if chunk.is_last:
            del self._open[key]
            self._last_ending = chunk if had_audio else None
        if note.too_large:
            note.audio.clear()
            if not was_too_large:
                raise TooLarge(f"The note is larger than {limits.NOTE_BYTES // 2**20} MB.")
        if note.too_large or not chunk.is_last:
            return None
        return chunk.model_copy(update={"audio": bytes(note.audio), "format": note.format})
