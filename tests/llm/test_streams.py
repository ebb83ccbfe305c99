"""Reading a service's answer, in process."""

import asyncio
import json
from uuid import uuid4

import httpx2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chat.service_errors import reason_in
from routing.llm.chat_api import ChatWire
from routing.llm.events import DONE, events_in
from routing.llm.model import Model
from routing.llm.thinking import ThinkingFilter

THOUGHTS = [
    ("<think>\nsecret\n</think>\n\nHello <b>there</b>.", "Hello <b>there</b>."),
    ("One.<think>secret</think> Two.<thought>secret</thought>", "One. Two."),
    ("[THINK]secret[/THINK][A link](b)", "[A link](b)"),
    ("<think>secret, and never closed", ""),
    ("Write `<think>` and `</think>`, as 1 < 2 <", "Write `<think>` and `</think>`, as 1 < 2 <"),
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


def test_a_model_that_is_named_for_thinking_streams_once_it_has_not_thought():
    model = Model("qwq", uuid4().hex)
    first = ThinkingFilter(model)
    first.feed("Hello.")
    assert first.text == ""
    first.finish()

    second = ThinkingFilter(model)
    second.feed("Again.")

    assert (first.text, second.text) == ("Hello.", "Again.")


def events(body):
    async def read():
        return [event async for event in events_in(httpx2.Response(200, content=body.encode()))]

    return asyncio.run(read())


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (': ping\r\n\r\nevent: x\r\ndata:{"a": "1\u20282"}\r\n\r\ndata: [DONE]', [{"a": "1\u20282"}, DONE]),
        ('data: {"a": 1}\n\n[{\n "error": "No"\n}]', [{"a": 1}, {"error": [{"error": "No"}]}]),
        ('data: {"a": 1}\n\ndata: {"a": "cut o', [{"a": 1}]),
        ("<html>Sign in</html>", [{"error": "<html>Sign in</html>\n"}]),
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
    ],
)
def test_the_address_chooses_the_format(url, base, uses_responses):
    assert (Model("any", url).base_url, Model("any", url).uses_responses) == (base, uses_responses)
