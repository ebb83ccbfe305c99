"""One line of an agent's output as a message, with the slow work on it done. It may be read in any thread."""

import json
import re
from itertools import islice
from typing import Any

from agents.runner.acp_client.patches import patch_of
from agents.runner.protocol import Diff

Json = dict[str, Any]
# People approve what diffs show, so they are cut only far beyond what anyone reads.
REVIEW_LIMIT = 100_000
MAX_DIFFS = 50
LEFT_OUT = "[… changes left out …]"
MOST_VALUES = 100_000
STRING_OR_MARK = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[,\[{]')
DIFF = "_diff"  # the key under which an item of content keeps its Diff, once that is worked out


def message_in(line: bytes | bytearray) -> Json:
    """Raises an error of any type if the line makes no sense."""
    if _has_too_many_values(line):
        raise ValueError("too many values")
    message = json.loads(line.decode(errors="replace"))
    if message.get("method") == "session/update":
        call = message["params"]["update"]
    elif message.get("method") == "session/request_permission":
        call = message["params"].get("toolCall")
    else:
        return message
    if isinstance(call, dict) and isinstance(call.get("content"), list):
        diffs_in([item for item in call["content"] if isinstance(item, dict) and "path" in item])
    return message


def diffs_in(content: list[Json]) -> list[Diff]:
    """The first files share the room for their changes. The others are named."""
    items = [item for item in content if item.get("type") == "diff"]
    for number, item in enumerate(items):
        if not isinstance(item.get(DIFF), Diff):
            limit = REVIEW_LIMIT // min(len(items), MAX_DIFFS)
            patch = _patch(item, limit) if number < MAX_DIFFS else LEFT_OUT
            item[DIFF] = Diff(path=str(item["path"]), patch=patch)
    return [item[DIFF] for item in items]


def _patch(item: Json, limit: int) -> str:
    return patch_of(str(item.get("oldText") or ""), str(item.get("newText") or ""), limit)


def _has_too_many_values(line: bytes | bytearray) -> bool:
    """No other thread runs while JSON is parsed. Long strings are quick, and millions of small values take seconds."""
    if len(line) <= MOST_VALUES or sum(map(line.count, (b",", b"[", b"{"))) <= MOST_VALUES:
        return False
    return any(islice(STRING_OR_MARK.finditer(line), 3 * MOST_VALUES, None))
