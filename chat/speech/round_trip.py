"""Encodes a second of sound as browsers do and decodes it again, which needs no speech model."""

import io

import numpy as np

from chat.speech.config import RATE, SpeechError
from chat.speech.decoding import decode

# Chrome and Firefox record the first, and Safari the second.
RECORDINGS = {"WebM": "libopus", "MP4": "aac"}


def check_recordings() -> None:
    for container, codec in RECORDINGS.items():
        try:
            samples = decode(_tone(container.lower(), codec), "")
        except Exception as error:  # a PyAV that does not fit may raise anything
            reason = str(error.__cause__ or error).rstrip(".")
            raise SpeechError(
                f"A voice note in {container} cannot be decoded: {reason}.",
            ) from error
        if np.abs(samples).max() < 0.1:
            raise SpeechError(f"A voice note in {container} is decoded as silence.")


def _tone(container: str, codec: str) -> bytes:
    import av

    samples = 0.5 * np.sin(2 * np.pi * 440 * np.arange(RATE, dtype=np.float32) / RATE)
    frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
    frame.sample_rate = RATE
    frame.pts = 0
    buffer = io.BytesIO()
    with av.open(buffer, "w", format=container) as file:
        stream = file.add_stream(codec, rate=48_000, layout="mono")
        assert isinstance(stream, av.AudioStream)
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return buffer.getvalue()
