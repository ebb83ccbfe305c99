"""The OpenAI-compatible routes, through the real `openai` package and a server on loopback."""

import json
import threading
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from chat.speech.config import RATE, SpeechConfig, SpeechError
from chat.speech.decoding import decode
from chat.speech.downloads import models_ready
from chat.speech.synthesis import load_synthesiser
from chat.speech.transcription import load_transcriber
from tests.support.clients.voice import encoded, noise, pcm, spoken, wav


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append(self)
        status, kind, body = self.server.answer
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass

    def form(self):
        message = message_from_bytes(f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode() + self.body)
        fields = {}
        for part in message.get_payload():
            fields.setdefault(part.get_param("name", header="Content-Disposition"), []).append(
                part.get_payload(decode=True)
            )
        return fields


@pytest.fixture
def service(tmp_path):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}/v1"
        defaults = {"stt_url": url, "tts_url": url, "tts_model": "kokoro"}
        server.config = lambda **settings: SpeechConfig(tmp_path, **defaults | settings)
        server.requests, server.answer = [], (200, "application/json", b'{"text": " Stop Atlas. "}')
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_speech_goes_to_the_service_with_the_names_as_keywords(service):
    speech = spoken("Stop Atlas.")

    assert load_transcriber(service.config(stt_key="ours")).utterance(speech, ["Atlas", "shop"]) == "Stop Atlas."

    [request] = service.requests
    form = request.form()
    assert (request.path, request.headers["Authorization"]) == ("/v1/audio/transcriptions", "Bearer ours")
    assert (form["model"], form["keywords[]"]) == ([b"gpt-transcribe"], [b"Atlas", b"shop"])
    assert len(decode(form["file"][0], "")) == pytest.approx(len(speech), abs=RATE / 10)


def test_a_whisper_service_gets_the_names_as_a_prompt(service):
    load_transcriber(service.config(stt_model="large-v3", language="de-DE")).note(spoken("Stop."), ["Atlas", "shop"])

    form = service.requests[0].form()
    assert (form["model"], form["prompt"], form["language"]) == ([b"large-v3"], [b"Atlas, shop"], [b"de"])


def test_noise_never_reaches_the_service(service):
    assert load_transcriber(service.config()).note(noise(2), ["Atlas"]) == ""
    assert service.requests == []


def test_a_key_meant_for_another_service_is_not_sent(service, monkeypatch):
    for name in "OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID":
        monkeypatch.setenv(name, "theirs")

    load_transcriber(service.config()).note(spoken("Stop."), [])

    assert "theirs" not in str(service.requests[0].headers)


def test_a_reply_is_spoken_by_the_service(service):
    service.answer = 200, "audio/wav", wav(noise(1))

    audio = load_synthesiser(service.config(tts_voice="bella")).speak("The tests pass.")

    assert (audio.pcm, audio.rate) == (pcm(noise(1)), RATE)
    [request] = service.requests
    assert request.path == "/v1/audio/speech"
    assert json.loads(request.body) == {
        "model": "kokoro",
        "voice": "bella",
        "input": "The tests pass.",
        "response_format": "wav",
    }


@pytest.mark.parametrize("length", [b"\xff\xff\xff\xff", bytes(4)])
def test_a_streamed_wav_that_does_not_know_its_length_is_whole(service, length):
    data = wav(noise(1))
    service.answer = 200, "audio/wav", data[:4] + length + data[8:40] + length + data[44:]

    assert load_synthesiser(service.config()).speak("Hello.").ms == 1000


def test_a_service_that_answers_in_another_format_is_understood(service):
    service.answer = 200, "audio/ogg", encoded(noise(1), "ogg")

    assert load_synthesiser(service.config()).speak("Hello.").ms == pytest.approx(1000, abs=50)


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (401, "refused the key"),
        (404, "error 404. Check its URL"),
        (503, "error 503. Try again"),
        (200, "Check its URL"),
    ],
)
def test_a_failing_service_gives_a_sentence_for_the_user(service, status, message):
    service.answer = status, "text/html", b"<h1>Hello</h1>"

    with pytest.raises(SpeechError, match=message):
        load_transcriber(service.config()).note(spoken("Stop."), [])
    with pytest.raises(SpeechError, match=message):
        load_synthesiser(service.config()).speak("Hello.")


def test_a_failing_service_gives_its_own_reason(service):
    service.answer = 422, "application/json", b'{"detail": "There is no voice called bella."}'

    with pytest.raises(SpeechError, match="It said: There is no voice called bella"):
        load_synthesiser(service.config()).speak("Hello.")


def test_with_both_services_nothing_is_downloaded(service):
    assert models_ready(service.config())
    assert not models_ready(service.config(tts_url=""))


def test_a_speech_service_needs_a_model(service):
    with pytest.raises(SpeechError, match="needs a model"):
        load_synthesiser(service.config(tts_model=""))
