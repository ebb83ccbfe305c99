"""The HTML that goes with a timeline change to a browser."""

import json
from dataclasses import replace

from django.template.loader import render_to_string
from rapidfuzz.distance import Prefix

from chat.models import Kind, Status
from chat.rendering import markdown
from chat.timeline import Change

QUICK_SIZE = 2000
RESENT = 200  # characters of an open block that are not worth keeping


def is_quick_to_draw(change: Change, text: str) -> bool:
    has_code = "```" in text or "~~~" in text
    return not has_code and len(text) + len(json.dumps(change.data)) <= QUICK_SIZE


class Drawing:
    """Remembers how much of each streaming reply a browser has, and draws only the rest.

    A page that `keeps_html` also holds the HTML of the block that is being written, and gets only its new end.
    """

    def __init__(self, *, keeps_html: bool = False) -> None:
        self._keeps_html = keeps_html
        self._settled: dict[str, int] = {}
        self._open: dict[str, str] = {}

    def draw(self, change: Change, text: str) -> dict[str, str | int]:
        settled = self._settled.pop(change.message_id, None)
        had = self._open.pop(change.message_id, "")
        growing = change.status == Status.STREAMING and change.kind in (
            Kind.ASSISTANT,
            Kind.THOUGHT,
        )
        if growing and settled is not None and change.offset:
            now = settled + markdown.settled_length(text[settled:])
            self._settled[change.message_id] = now
            html = markdown.render(text[now:], highlight=False)
            if self._keeps_html:
                self._open[change.message_id] = html
            return {"htmlSettled": markdown.render(text[settled:now]), **_open_block(had, html)}
        if growing:
            self._settled[change.message_id] = markdown.settled_length(text)
        whole = replace(change, text=text, offset=0)
        return {"html": render_to_string("chat/message.html", {"message": whole})}


def _open_block(had: str, html: str) -> dict[str, str | int]:
    kept = html[: Prefix.similarity(had, html)]
    if len(kept) <= RESENT:
        return {"htmlOpen": html}
    # JavaScript counts a string in units of UTF-16.
    return {"htmlKept": len(kept.encode("utf-16-le")) // 2, "htmlOpen": html[len(kept) :]}
