import pytest

from chat.speech.config import SpeechConfig
from chat.speech.downloads import fetch_models
from chat.speech.synthesis import load_synthesiser
from chat.speech.transcription import load_transcriber
from tests.support.cache import CACHE


@pytest.fixture(scope="session")
def speech_config():
    config = SpeechConfig(CACHE)
    fetch_models(config, lambda step: None)
    return config


@pytest.fixture(scope="session")
def transcriber(speech_config):
    return load_transcriber(speech_config)


@pytest.fixture(scope="session")
def synthesiser(speech_config):
    return load_synthesiser(speech_config)
