"""Speech for tests, made with Piper and the same on every run."""

import io
import re
from functools import cache

import numpy as np

from chat.speech.config import RATE, SpeechConfig
from chat.speech.decoding import decode, to_pcm, to_wav
from chat.speech.downloads import fetch_voice, voice_file
from tests.support.cache import CACHE

VOICE = "en_US-ljspeech-medium"

# Codec, and the options that make the file stream as a browser's recorder writes it.
ENCODINGS = {
    "webm": ("libopus", {"live": "1"}),
    "ogg": ("libopus", {}),
    "mp4": ("aac", {"movflags": "empty_moov+default_base_moof", "frag_duration": "1000000"}),
}


@cache
def _piper(voice):
    from piper import PiperVoice

    config = SpeechConfig(CACHE, voice=voice)
    fetch_voice(config, lambda step: None)
    return PiperVoice.load(voice_file(config))


@cache
def _spoken(text, voice):
    from piper import SynthesisConfig

    chunks = list(_piper(voice).synthesize(text, SynthesisConfig(noise_scale=0, noise_w_scale=0, volume=0.7)))
    samples = decode(b"".join(chunk.audio_int16_bytes for chunk in chunks), f"audio/pcm;rate={chunks[0].sample_rate}")
    audible = np.flatnonzero(np.abs(samples) > 0.01)
    return samples[audible[0] : audible[-1] + 1]


def spoken(text, voice=VOICE):
    """Samples at 16 kHz, with no silence before or after."""
    return _spoken(text, voice).copy()


def clearly(text):
    """In the voice that Whisper gets right most reliably, for tests that are not about hearing."""
    return spoken(text, "en_US-john-medium")


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def noise(seconds, level=0.05):
    return np.random.default_rng(0).normal(0, level, round(seconds * RATE)).astype(np.float32)


def pcm(samples):
    return to_pcm(samples)


def wav(samples):
    return to_wav(samples)


def encoded(samples, container):
    import av

    codec, options = ENCODINGS[container]
    buffer = io.BytesIO()
    with av.open(buffer, "w", format=container, options=options) as file:
        stream = file.add_stream(codec, rate=48_000, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.sample_rate, frame.pts = RATE, 0
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return buffer.getvalue()


def tap():
    """A knock on the microphone, 100 ms long."""
    return noise(0.1, level=0.6) * np.exp(-np.linspace(0, 6, RATE // 10), dtype=np.float32)


def words(text):
    return " ".join(re.findall(r"[\w']+", text.lower()))


def cough():
    """Two voiced bursts through the resonances of an open throat. Silero takes them for speech."""
    time = np.arange(round(0.3 * RATE)) / RATE
    source = 2.4 * (np.cumsum(220 - 290 * time) / RATE % 1 - 0.5) + noise(0.3, level=0.2)
    hertz = np.fft.rfftfreq(len(time), 1 / RATE)
    resonances = (600, 120, 1), (1400, 200, 0.6), (2600, 300, 0.3)
    throat = sum(gain / (1 + ((hertz - centre) / width) ** 2) for centre, width, gain in resonances)
    burst = np.fft.irfft(np.fft.rfft(source) * throat) * np.minimum(time / 0.01, 1) * np.exp(-10 * time)
    burst *= 0.7 / np.abs(burst).max()
    return np.concatenate([burst, silence(0.08), burst], dtype=np.float32)
