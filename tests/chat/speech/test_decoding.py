import numpy as np
import pytest

from chat.speech.config import RATE, SpeechError
from chat.speech.decoding import decode
from tests.support.clients.voice import encoded, pcm, wav


def tone(seconds, rate=RATE):
    return (0.5 * np.sin(2 * np.pi * 440 * np.arange(seconds * rate) / rate)).astype(np.float32)


def pitch(samples):
    return np.abs(np.fft.rfft(samples)).argmax() * RATE / len(samples)


@pytest.mark.parametrize("label", ["audio/webm", "audio/pcm;rate=16000", ""])
@pytest.mark.parametrize("container", ["webm", "mp4", "ogg", "wav"])
def test_a_container_is_known_by_its_bytes_and_not_its_label(container, label):
    samples = decode(wav(tone(2)) if container == "wav" else encoded(tone(2), container), label)

    assert len(samples) / RATE == pytest.approx(2, abs=0.1)
    assert pitch(samples) == pytest.approx(440, abs=1)


@pytest.mark.parametrize("rate", [8_000, 16_000, 44_100, 48_000])
def test_raw_samples_are_brought_to_one_rate(rate):
    samples = decode(pcm(tone(1, rate)), f"audio/pcm;rate={rate}")

    assert len(samples) == RATE
    assert pitch(samples) == 440


def test_raw_samples_that_begin_like_an_mp3_stay_raw():
    assert len(decode(b"\xff\xfb" + pcm(tone(1)), "audio/pcm")) == RATE + 1


@pytest.mark.parametrize("container", ["webm", "mp4"])
def test_a_tag_that_is_not_utf_8_does_not_cost_the_recording(container):
    recording = encoded(tone(2), container)
    name = b"Lavf" if container == "webm" else b"SoundHandler"
    assert name in recording

    samples = decode(recording.replace(name, b"Caf\xe9" + name[4:]), "")

    assert pitch(samples) == pytest.approx(440, abs=1)


def test_a_recording_that_was_cut_off_keeps_its_beginning():
    recording = encoded(tone(4), "webm")

    assert 1 < len(decode(recording[: len(recording) * 3 // 4], "audio/webm")) / RATE < 4


@pytest.mark.parametrize(
    ("data", "label", "message"),
    [
        (b"Dear diary, this is not audio.", "audio/webm", "not audio in a known format"),
        (b"", "audio/webm", "not audio in a known format"),
        (b"\x1a\x45\xdf\xa3" + b"rubbish" * 50, "audio/webm", "damaged"),
        (b"", "audio/pcm", "holds no sound"),
        (bytes(100), "audio/pcm;rate=0", "sample rate"),
        (bytes(100), "audio/pcm;rate=fast", "sample rate"),
    ],
)
def test_bytes_that_are_not_audio_give_a_clear_error(data, label, message):
    with pytest.raises(SpeechError, match=message):
        decode(data, label)


def test_an_mp4_that_is_only_a_header_gives_a_clear_error():
    recording = encoded(tone(1), "mp4")

    with pytest.raises(SpeechError, match="holds no sound"):
        decode(recording[: recording.index(b"moof") - 4], "audio/mp4")
