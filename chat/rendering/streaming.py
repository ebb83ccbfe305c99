"""The HTML that goes with a timeline change to a browser."""

from dataclasses import replace

from django.template.loader import render_to_string

from chat.models import Kind, Status
from chat.rendering import markdown
from chat.timeline import Change


class Drawing:
    """Remembers how much of each streaming reply a browser has, and draws only the rest."""

    def __init__(self) -> None:
        self._settled: dict[str, int] = {}

    def draw(self, change: Change, text: str) -> dict[str, str]:
        settled = self._settled.pop(change.message_id, None)
        growing = change.status == Status.STREAMING and change.kind in (
            Kind.ASSISTANT,
            Kind.THOUGHT,
        )
        if growing and settled is not None and change.offset:
            now = settled + markdown.settled_length(text[settled:])
            self._settled[change.message_id] = now
            return {
                "htmlSettled": markdown.render(text[settled:now]),
                "htmlOpen": markdown.render(text[now:], highlight=False),
            }
        if growing:
            self._settled[change.message_id] = markdown.settled_length(text)
        whole = replace(change, text=text, offset=0)
        return {"html": render_to_string("chat/message.html", {"message": whole})}
