"""Shaping a turn's messages into what a chat template and a small context take."""

import json
import re
from math import ceil

from agents.runner.truncation import clip
from routing.llm.failures import ModelFailed
from routing.llm.model import Json

SMALL_CONTEXT = 4096
# The rest is for the reply, and for what a template adds.
SMALL_REQUEST = SMALL_CONTEXT - 700
LATER_STEPS = 250  # a message must leave room for a tool call and its result
SHORTER_RESULTS = (4000, 2000, 1000, 500, 250, 120)
PIECE = re.compile(r"[A-Z]?[a-z]{1,7}|[!-/:-@\[-`{-~]{1,2}|[A-Z0-9]| {2,4}")
LEAST_CHARACTERS_A_TOKEN = 3.5


def alternating(messages: list[Json]) -> list[Json]:
    """Mistral's and Gemma's templates refuse a history unless the user begins and the two take turns."""
    joined: list[Json] = []
    for message in messages:
        last = joined[-1] if joined else {"role": "system"}
        is_plain = message["role"] in ("user", "assistant") and "tool_calls" not in message
        if is_plain and message["role"] == last["role"]:
            joined[-1] = last | {"content": f"{last['content']}\n\n{message['content']}"}
        elif (last["role"], message["role"]) != ("system", "assistant"):
            joined.append(message)
    return joined


def fitted(messages: list[Json], tools: list[Json]) -> list[Json]:
    """Within a small context, as a server that has to cut a prompt itself cuts the instructions.

    The oldest history goes first, and then the middle of tool calls and results. The user's message is never cut.
    """
    asked_at = max(index for index, message in enumerate(messages) if message["role"] == "user")
    system = messages[:1] if asked_at else []
    history = messages[1:asked_at]
    turn = messages[asked_at:]
    room = SMALL_REQUEST - tokens_in(tools) - tokens_in(system)
    whole = turn
    for limit in SHORTER_RESULTS:
        if tokens_in(turn) > room:
            turn = [_shortened(message, limit) for message in whole]
    room -= tokens_in(turn)
    is_first_step = len(turn) == 1
    if room < 0 and not is_first_step:
        raise ModelFailed(f"The turn has outgrown a small model's {SMALL_CONTEXT:,} tokens.")
    if room < LATER_STEPS and is_first_step:
        raise ModelFailed(
            f"That is too long for a small model's {SMALL_CONTEXT:,} tokens. "
            "Shorten it, or write it in an agent's own chat."
        )
    kept: list[Json] = []
    for message in reversed(history):
        room -= tokens_in([message])
        if room < 0:
            break
        kept.insert(0, message)
    return [*system, *kept, *turn]


def tokens_in(items: list[Json] | list[str]) -> int:
    """An estimate, as every model has a tokenizer of its own."""
    text = json.dumps(items, ensure_ascii=False)
    # A character outside ASCII may cost a token for each byte after its first.
    pieces = len(PIECE.findall(text)) + len(text.encode(errors="replace")) - len(text)
    return max(pieces, ceil(len(text) / LEAST_CHARACTERS_A_TOKEN))


def _shortened(message: Json, limit: int) -> Json:
    if message["role"] == "user":
        return message
    texts = ("content", "reasoning", "reasoning_content")
    shorter = {name: clip(message[name], limit) for name in texts if message.get(name)}
    if message.get("tool_calls"):
        calls = [_shortened_call(call, limit) for call in message["tool_calls"]]
        return message | shorter | {"tool_calls": calls}
    return message | shorter


def _shortened_call(call: Json, limit: int) -> Json:
    """A task repeats the user's message."""
    given = json.loads(call["function"]["arguments"])
    shorter = {name: clip(value, limit) if isinstance(value, str) else value for name, value in given.items()}
    return call | {"function": call["function"] | {"arguments": json.dumps(shorter, ensure_ascii=False)}}
