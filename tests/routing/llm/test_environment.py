"""Proxies and further request fields, which come from the environment."""

import json

import pytest

from chat.speech.config import SpeechError
from chat.speech.transcription import load_transcriber
from tests.chat.speech.test_endpoints import service as speech_service  # noqa: F401 (a fixture)
from tests.routing.llm.conftest import form_for
from tests.support.clients.remote import Remote
from tests.support.clients.voice import spoken
from tests.support.stand_ins.model import Step, mcp
from tests.support.stand_ins.proxy import Proxy
from tests.support.stand_ins.services import SERVICES
from tests.support.waiting import until

# A name that can never resolve (RFC 6761), so only the proxy can answer for it.
ELSEWHERE = "http://service.invalid/v1"
each_proxy = pytest.mark.parametrize(("variable", "scheme"), [("http_proxy", "http"), ("all_proxy", "socks5")])


@pytest.fixture
def proxy():
    with SERVICES["llamacpp"]() as behind, Proxy(behind) as started:
        behind.otherwise = Step("From afar.")
        yield started


@each_proxy
def test_only_what_is_not_on_this_machine_goes_through_the_proxy(own_stack, proxy, receiver, variable, scheme):
    own_stack.env[variable] = f"{scheme}://{proxy.address}"
    user = own_stack.start().user()
    socket = user.socket()
    user.post("/settings/model", url=f"http://localhost:{own_stack.model.server_port}/v1", name="near", key="private")
    user.post("/devices/webhook", url=f"{receiver.url}/hook")

    assert socket.say("Say something")["text"] == "OK."
    with Remote(user, **{variable: own_stack.env[variable]}) as remote:
        user.spawn(remote.project(), "Hello", machine=remote.name)
        until(lambda: receiver.received)
    assert proxy.asked == []

    user.post("/settings/model", url=ELSEWHERE, name="far")
    assert socket.say("Say something")["text"] == "From afar."
    assert ["service.invalid" in line for line in proxy.asked] == [True]
    own_stack.assert_no_crash()


@each_proxy
def test_a_speech_service_on_this_machine_is_not_called_through_the_proxy(
    speech_service,  # noqa: F811
    proxy,
    monkeypatch,
    variable,
    scheme,
):
    speech = spoken("Stop Atlas.")
    for name in ("http_proxy", "HTTP_PROXY", "no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(variable, f"{scheme}://{proxy.address}")

    assert load_transcriber(speech_service.config()).note(speech, []) == "Stop Atlas."
    assert proxy.asked == []

    with pytest.raises(SpeechError):  # a language model is all that is behind the proxy
        load_transcriber(speech_service.config(stt_url=ELSEWHERE)).note(speech, [])
    assert "service.invalid" in proxy.asked[0]


def test_an_agent_that_stands_in_for_the_model_reaches_our_tools_past_the_proxy(own_stack, proxy, npm_packages):
    own_stack.env |= {"http_proxy": f"http://{proxy.address}", "HTTP_PROXY": f"http://{proxy.address}"}
    own_stack.model.on("my birthday", Step(calls=[mcp("voicedev", "remember", text="May")]), Step("Noted."))
    user = own_stack.start().user()
    user.post("/settings/model", name="agent:opencode")

    assert user.socket().say("By the way my birthday is in May")["text"] == "Noted."
    assert (user.tool("recall")["memories"], proxy.asked) == (["May"], [])


def test_a_proxy_that_cannot_be_used_is_named_and_spares_a_local_model(own_stack, proxy):
    own_stack.env["all_proxy"] = f"socks4://{proxy.address}"
    user = own_stack.start().user()
    socket = user.socket()
    user.use_model()
    assert socket.say("Say something")["text"] == "OK."

    user.post("/settings/model", url=ELSEWHERE, name="far")

    assert "all_proxy" in socket.say("Say something")["text"]
    own_stack.assert_no_crash()


def test_options_are_added_to_requests_in_either_format(own_stack):
    options = {"reasoning_effort": "low", "max_completion_tokens": 900, "store": None}
    (own_stack.home / ".env").write_text(f"VOICEDEV_MODEL_OPTIONS={json.dumps(options)}\n")
    user = own_stack.start().user()
    socket = user.socket()
    user.use_model()
    socket.say("Say something")
    with SERVICES["openai"]() as openai:
        user.post("/settings/model", **form_for(openai))

        assert socket.say("Say something")["text"] == "OK."

    [chat], [responses] = own_stack.model.requests, openai.requests
    assert (chat["reasoning_effort"], chat["max_completion_tokens"]) == ("low", 900)
    assert (responses["reasoning"], responses["max_output_tokens"]) == ({"effort": "low"}, 900)
    assert "store" not in chat | responses


@pytest.mark.parametrize(
    ("options", "words"),
    [("{reasoning_effort: low}", "column 2"), ("[1]", "a JSON object"), ('{"stream": false}', "cannot set “stream”")],
)
def test_options_that_cannot_be_used_get_a_plain_message(own_stack, options, words):
    result = own_stack.run("token", env={"VOICEDEV_MODEL_OPTIONS": options})

    assert result.returncode == 1 and result.stderr.startswith("VOICEDEV_MODEL_OPTIONS") and words in result.stderr
