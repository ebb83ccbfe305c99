"""The benchmark's recordings. `python -m bench.call.clips [FOLDER]` makes them, the same on every run.

Reading them needs only numpy, so the baseline's virtualenv can do it too.
"""

import json
import sys
import wave
import zlib
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from bench.call import script

RATE = 16_000
LEAD_SECONDS = 0.5
TAIL_SECONDS = 2.5
PAUSE_SECONDS = 0.7
NOISE_DB = 15


@dataclass(frozen=True)
class Clip:
    """Speech runs from `onset` to `end`, in seconds, with quiet on both sides."""

    group: str  # commands, noisy, instant, questions or dictated
    text: str
    voice: str
    held_out: str  # "", "voice" or "words"
    path: str
    onset: float
    end: float
    intent: str = ""
    slots: dict = field(default_factory=dict)

    def pcm(self):
        with wave.open(self.path) as file:
            return file.readframes(file.getnframes())

    def samples(self):
        return np.frombuffer(self.pcm(), "<i2").astype(np.float32) / 32768


def default_folder():
    from tests.support.cache import CACHE

    return CACHE / "call-clips"


def load_clips(folder, group=None, held_out=""):
    """By default, the clips that may be tuned on."""
    rows = json.loads((Path(folder) / "clips.json").read_text())
    clips = [Clip(**row | {"path": str(Path(folder) / row["path"])}) for row in rows]
    return [clip for clip in clips if group in (None, clip.group) and clip.held_out == held_out]


def make_clips(folder):
    """Makes the recordings that are missing from the folder, and returns it."""
    folder.mkdir(parents=True, exist_ok=True)
    clips = [_make_clip(folder, *line) for line in _lines()]
    (folder / "clips.json").write_text(json.dumps([asdict(clip) for clip in clips], indent=1))
    return folder


def _lines():
    for voice in [*script.VOICES, script.HELD_OUT_VOICE]:
        held_out = "voice" if voice == script.HELD_OUT_VOICE else ""
        for group in ("commands", "noisy"):
            yield from ((group, text, voice, held_out, intent, slots) for text, intent, slots in script.COMMANDS)
        for group, texts in ("instant", script.INSTANT), ("questions", script.QUESTIONS), ("dictated", script.DICTATED):
            yield from ((group, text, voice, held_out, "", {}) for text in texts)
        yield from (("dictated", text, voice, "words", "", {}) for text in script.HELD_OUT_DICTATED)


def _make_clip(folder, group, text, voice, held_out, intent, slots):
    seed = zlib.crc32(f"{voice} {text}".encode())
    path = folder / f"{group}-{voice}-{seed:08x}.wav"
    if not path.exists():
        partial = path.with_suffix(".partial")
        partial.write_bytes(_record(text, voice, seed if group == "noisy" else None))
        partial.replace(path)
    with wave.open(str(path)) as file:
        end = file.getnframes() / RATE - TAIL_SECONDS
    return Clip(group, text, voice, held_out, path.name, LEAD_SECONDS, round(end, 4), intent, slots)


def _record(text, voice, noise_seed):
    from tests.support.clients.voice import silence, spoken, wav

    first, _, rest = text.partition(" | ")
    speech = spoken(first, voice)
    if rest:
        speech = np.concatenate([speech, silence(PAUSE_SECONDS), spoken(rest, voice)])
    samples = np.concatenate([silence(LEAD_SECONDS), speech, silence(TAIL_SECONDS)])
    if noise_seed is not None:
        samples += _pink_noise(len(samples), noise_seed) * np.sqrt(np.mean(speech**2)) / 10 ** (NOISE_DB / 20)
    return wav(samples)


def _pink_noise(length, seed):
    spectrum = np.fft.rfft(np.random.default_rng(seed).normal(size=length))
    hertz = np.fft.rfftfreq(length, 1 / RATE)
    # Rumble that nobody can hear would otherwise take up much of the noise's power.
    noise = np.fft.irfft(spectrum * (hertz >= 50) / np.sqrt(np.maximum(hertz, 1)), length)
    return noise / noise.std()


if __name__ == "__main__":
    print(make_clips(Path(sys.argv[1]) if sys.argv[1:] else default_folder()))
