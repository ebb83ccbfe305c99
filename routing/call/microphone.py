"""From a call's chunks to samples."""

import asyncio
import zlib
from collections import deque

import numpy as np
from django.contrib.auth.models import User

from chat.errors import Refused
from chat.models import Receipt
from chat.runtime.background import in_thread
from chat.speech.config import Samples, SpeechError
from chat.speech.decoding import decode, sniff
from routing.websocket.frames import Chunk

PCM = "audio/pcm;rate=16000"
LONGEST_CONTAINER = 4 * 2**20
LIGHT_CHUNK = 64_000
NOTHING: Samples = np.zeros(0, np.float32)


class Microphone:
    def __init__(self, user: User) -> None:
        self._user = user
        self._odd_byte = b""
        self._container = b""
        self._decoded = 0
        self._recent: deque[tuple[str, int]] = deque(maxlen=2000)
        self._unspent_id = ""

    async def is_repeat(self, chunk: Chunk) -> bool:
        """The chunks of an utterance may share an id, or each have their own."""
        if not chunk.id:
            return False
        receipts = Receipt.objects.filter(owner=self._user, client_id=chunk.id)
        if chunk.id != self._unspent_id and await in_thread(receipts.exists):
            return True
        if chunk.is_last:
            self._unspent_id = ""
            self._recent.clear()
            return False
        self._unspent_id = chunk.id
        mark = (chunk.id, zlib.crc32(chunk.audio))
        if mark in self._recent and any(chunk.audio):
            return True
        self._recent.append(mark)
        return False

    async def samples(self, chunk: Chunk) -> Samples:
        label = chunk.format or PCM
        container = sniff(chunk.audio)
        try:
            if label.lower().startswith("audio/pcm") and not self._container and chunk.audio[:4] != b"RIFF":
                return await self._raw(chunk.audio, label)
            return await self._joined(chunk, label, begins=container is not None)
        except SpeechError as error:
            self._forget_container()
            raise Refused(str(error), code="bad_audio") from error

    async def _raw(self, audio: bytes, label: str) -> Samples:
        audio = self._odd_byte + audio
        even_length = len(audio) - len(audio) % 2
        self._odd_byte = audio[even_length:]
        audio = audio[:even_length]
        if len(audio) > LIGHT_CHUNK:
            return await asyncio.to_thread(decode, audio, label)
        return decode(audio, label) if audio else NOTHING

    async def _joined(self, chunk: Chunk, label: str, *, begins: bool) -> Samples:
        """A container decodes only from its start, so each chunk decodes all of it and gives what is new."""
        if begins:
            self._forget_container()
        audio = self._container + chunk.audio
        if not audio:
            return NOTHING
        if self._container and len(audio) > LONGEST_CONTAINER:
            raise SpeechError("This stream is too long to follow. End it with isLast, or send raw PCM.")
        try:
            samples = await asyncio.to_thread(decode, audio, label)
        except SpeechError:
            if chunk.is_last or not sniff(audio):
                raise
            samples = NOTHING  # only its header so far
        new = samples[self._decoded :]
        if chunk.is_last:
            self._forget_container()
        else:
            self._container = audio
            self._decoded += len(new)
        return new

    def _forget_container(self) -> None:
        self._container = b""
        self._decoded = 0
