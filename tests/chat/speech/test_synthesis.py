import numpy as np
import pytest

from chat.speech.config import SpeechConfig, SpeechError
from chat.speech.decoding import decode
from chat.speech.downloads import fetch_voice, fetch_whisper, models_ready
from chat.speech.synthesis import load_synthesiser
from chat.speech.transcription import load_transcriber


def test_speech_begins_with_no_silence_before_it(synthesiser):
    audio = synthesiser.speak("The tests pass.")
    samples = decode(audio.pcm, f"audio/pcm;rate={audio.rate}")

    assert 400 < audio.ms < 3000
    assert np.abs(samples[:800]).max() > 0.003


def test_a_short_clause_is_synthesised_once(synthesiser):
    assert synthesiser.speak("Stopping Atlas.") is synthesiser.speak(" Stopping  Atlas.\n")


def test_text_without_words_gives_no_audio(synthesiser):
    assert synthesiser.speak(" … ").ms == 0


def test_models_that_are_not_there_yet_say_so(tmp_path, speech_config):
    assert models_ready(speech_config)
    assert not models_ready(SpeechConfig(tmp_path))
    for load in load_synthesiser, load_transcriber:
        with pytest.raises(SpeechError, match="has not been downloaded yet"):
            load(SpeechConfig(tmp_path))


def test_a_model_name_that_cannot_exist_is_refused(tmp_path):
    with pytest.raises(SpeechError, match="There is no Whisper model “enormous”"):
        fetch_whisper(SpeechConfig(tmp_path, whisper="enormous"), print)
    with pytest.raises(SpeechError, match="There is no voice “Bob”"):
        fetch_voice(SpeechConfig(tmp_path, voice="Bob"), print)


def test_a_damaged_voice_gives_a_clear_error(tmp_path):
    (tmp_path / "mine.onnx").write_text("not a model")

    with pytest.raises(SpeechError, match="The voice could not be loaded"):
        load_synthesiser(SpeechConfig(tmp_path, voice=str(tmp_path / "mine.onnx")))
