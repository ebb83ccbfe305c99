"""Reading a service's answer, in process."""

import asyncio
import json
from socket import gethostname
from uuid import uuid4

import httpx2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chat.utils.proxies import is_this_machine
from chat.utils.service_errors import reason_in
from routing.llm.chat_api import ChatWire
from routing.llm.events import DONE, events_in
from routing.llm.model import Model
from routing.llm.thinking import HELD_REPLIES, ThinkingFilter

REQUEST = httpx2.Request("POST", "http://127.0.0.1/v1")
THOUGHTS = [
    ("<think>\nsecret\n</think>\n\nHello <b>there</b>.", "Hello <b>there</b>."),
    ("One.<think>secret</think> Two.<thought>secret</thought>", "One. Two."),
    ("[THINK]secret[/THINK][A link](b)", "[A link](b)"),
    ("<think>secret, and never closed", ""),
    ("Write `<think>` and `</think>`, as 1 < 2 <", "Write `<think>` and `</think>`, as 1 < 2 <"),
    ("<think>Use `ls`, not </thought> or secret`</think>Run ls.", "Run ls."),
    *[
        (text, text)
        for text in (
            "It wraps that in a <think> tag. Turn it off.",
            'It strips all up to "</think>" and the </think> tag.',
            "So:\n```\n<thinking>a</thinking>\n```",
        )
    ],
]


def split(text, cuts):
    edges = [0, *sorted(cut % len(text) for cut in cuts), len(text)]
    return [text[start:end] for start, end in zip(edges, edges[1:], strict=False)]  # noqa: RUF007


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(THOUGHTS), st.lists(st.integers(0, 100), max_size=40))
def test_thinking_is_left_out_wherever_the_text_is_split(case, cuts):
    text, reply = case
    words = ThinkingFilter(Model(uuid4().hex))

    for piece in split(text, cuts):
        words.feed(piece)
        assert reply.startswith(words.text)
    words.finish()

    assert words.text == reply


def test_a_model_that_is_named_for_thinking_streams_only_after_several_replies_without():
    model, streamed = Model("qwq", uuid4().hex), []

    for _ in range(HELD_REPLIES + 1):
        words = ThinkingFilter(model)
        words.feed("Hello.")
        streamed.append(words.text)
        words.finish()
        assert words.text == "Hello."

    assert streamed == [""] * HELD_REPLIES + ["Hello."]


def events(body):
    async def read():
        return [event async for event in events_in(httpx2.Response(200, content=body.encode(), request=REQUEST))]

    return asyncio.run(read())


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (': ping\r\n\r\nevent: x\r\ndata:{"a": "1\u20282"}\r\n\r\ndata: [DONE]', [{"a": "1\u20282"}, DONE]),
        ('data: {"a": 1}\n\n[{\n "error": "No"\n}]', [{"a": 1}, {"error": [{"error": "No"}]}]),
        ('data: {"a": 1}\n\ndata: {"a": "cut o', [{"a": 1}]),
        ("<html>Sign in</html>", [{"error": "<html>Sign in</html>"}]),
        ('\ufeffdata: {"a":\rdata: 1}\rping: 1\r\rdata: [DONE]\r\r', [{"a": 1}, DONE]),
        ('event: error\ndata: {"message": "Busy"}\n\ndata: [DONE]\n\n', [{"error": {"message": "Busy"}}, DONE]),
        ('{"code": 1113, "msg": "No balance"}', [{"error": {"code": 1113, "msg": "No balance"}}]),
    ],
)
def test_events_are_read_with_whatever_a_service_puts_between_them(body, expected):
    assert events(body) == expected


def test_an_answer_that_is_not_streamed_is_read():
    calls = [{"function": {"name": "calculate", "arguments": {"expression": sum}}} for sum in ("1+1", "2+2")]
    message = {"content": [{"type": "text", "text": "Wait."}], "tool_calls": calls}
    wire = ChatWire(Model("any"))

    wire.take(*events(json.dumps({"choices": [{"message": message, "finish_reason": "tool_calls"}]}, indent=2)))

    assert (wire.words.text, wire.ending) == ("Wait.", "tool_calls")
    assert [json.loads(call.arguments)["expression"] for call in wire.calls] == ["1+1", "2+2"]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("No such model.", "No such model"),
        ([{"error": {"code": 400, "message": "Bad key"}}], "Bad key"),
        ({"detail": "Not Found"}, "Not Found"),
        (
            {"detail": [{"loc": ["body", "seed"], "msg": "Not permitted", "input": "private"}]},
            "body.seed: Not permitted",
        ),
        ({"message": "Provider error", "metadata": {"raw": '{"error": {"message": "Busy"}}'}}, "Provider error: Busy"),
        ("<html><head><title>502</title></head><body><h1>Bad &amp; sad</h1></body></html>", "Bad & sad"),
        ({"error": "The key sk-12345 is wrong"}, "The key … is wrong"),
        ("long " * 100, "long " * 60 + "…"),
        ({"error": "Bad Request", "message": "Tools are off"}, "Bad Request: Tools are off"),
        ({"errors": [{"message": "No quota"}]}, "No quota"),
        ({"error": {"code": "model_not_loaded"}}, "model_not_loaded"),
        (None, ""),
    ],
)
def test_a_reason_is_found_in_any_shape_of_error(body, reason):
    assert reason_in(body, "sk-12345") == reason


@pytest.mark.parametrize(
    ("url", "base", "uses_responses"),
    [
        ("", "https://api.openai.com/v1", True),
        ("https://eu.api.openai.com/v1/", "https://eu.api.openai.com/v1", True),
        ("https://api.openai.com/v1/chat/completions", "https://api.openai.com/v1", False),
        ("http://localhost:1234/v1", "http://localhost:1234/v1", False),
        ("http://localhost:1234/v1/responses/", "http://localhost:1234/v1", True),
        ("http://localhost:1234/v1/responses?api-version=1", "http://localhost:1234/v1", True),
    ],
)
def test_the_address_chooses_the_format(url, base, uses_responses):
    assert (Model("any", url).base_url, Model("any", url).uses_responses) == (base, uses_responses)


def test_this_machine_is_known_by_any_of_its_names():
    ours = ["LOCALHOST", "app.localhost", "127.0.0.2", "127.1", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]", gethostname()]
    others = ["localhost.example.com", "127.0.0.1.example.com", "192.0.2.1", "[2001:db8::1]"]

    assert [host for host in ours + others if is_this_machine(f"http://{host}:80/v1")] == ours
