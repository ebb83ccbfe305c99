"""A service's own reason for a failure, out of whatever it answered. Works without Django."""

import html
import json
from contextlib import suppress
from typing import Any

import httpx2
import nh3

LONGEST = 300
FIELDS = ("error", "errors", "message", "msg", "detail", "metadata", "raw")


def reason_of(error: Any, key: str) -> str:
    """For the `openai` package's APIStatusError, whose `body` is only a part of the answer."""
    with suppress(httpx2.ResponseNotRead):
        return reason_in(error.response.text, key)
    return ""


def reason_in(body: object, key: str = "") -> str:
    """One line of plain text with no full stop, which never holds the key. It may be empty."""
    distinct = dict.fromkeys(_sentences(body))
    reason = " ".join(": ".join(distinct).split())
    if len(key) > 4:  # local servers take any key, and one such as "x" is in every other word
        reason = reason.replace(key, "…")
    return reason.rstrip(".") if len(reason) <= LONGEST else f"{reason[:LONGEST]}…"


def _sentences(body: object) -> list[str]:
    if isinstance(body, list):
        return [sentence for item in body[:3] for sentence in _sentences(item)]
    if isinstance(body, dict):
        place = body.get("loc")  # where a validation error is
        found = [".".join(map(str, place))] if isinstance(place, list) else []
        found += [sentence for field in FIELDS for sentence in _sentences(body.get(field))]
        return found or _sentences(body.get("code"))
    if not isinstance(body, str):
        return []
    with suppress(ValueError, RecursionError):  # a gateway quotes the error behind it as text
        quoted = json.loads(body)
        if isinstance(quoted, dict | list):
            return _sentences(quoted)
    if body.lstrip().startswith("<"):
        unseen = {"head", "title", "script", "style"}
        body = html.unescape(nh3.clean(body, tags=set(), clean_content_tags=unseen))
    return [body.strip()] if body.strip() else []
