"""Reading a conversation: a page at a time, by search, or whole as Markdown."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from django.contrib.auth.models import User
from django.db.models import Q

from chat.models import Conversation, Kind, Message, Status
from chat.payloads import AssistantData, ErrorData, Patch, PermissionData, PlanData, Step, ToolData, UserData, data_of
from chat.rendering.markdown import as_plain_text
from chat.timeline import Change

PAGE = 50
PAGE_CHARACTERS = 200_000
RESULTS = 50
LONGEST_RENDERED = 5000


@dataclass
class Page:
    conversation: Conversation
    messages: list[Change]
    has_older: bool
    has_newer: bool = False


def page_of(
    conversation: Conversation,
    *,
    before: int | None = None,
    around: int | None = None,
) -> Page:
    """Read the conversation first: its `seq` is then no newer than these rows, and safe to follow from."""
    rows = conversation.messages.order_by("-position")
    if around is not None:
        later = conversation.messages.filter(position__gt=around).order_by("position")
        before = later.values_list("position", flat=True)[PAGE // 2 : PAGE // 2 + 1].first()
    if before is not None:
        rows = rows.filter(position__lt=before)
    found = list(rows[: PAGE + 1])
    count = PAGE if around is not None else _fitting(found[:PAGE])
    messages = [Change.of(message) for message in reversed(found[:count])]
    has_newer = around is not None and before is not None
    return Page(conversation, messages, has_older=len(found) > count, has_newer=has_newer)


def _fitting(messages: list[Message]) -> int:
    """How many of them make a page. The one that fills it is the last."""
    sizes = accumulate(len(message.text) for message in messages[:-1])
    return 1 + sum(size < PAGE_CHARACTERS for size in sizes)


def search(user: User, query: str) -> list[tuple[Message, str, str, str]]:
    """The newest messages with every word, each with the text before, of and after its first match."""
    words = query.replace("\0", "").split()[:10]
    if not words:
        return []
    rows = Message.objects.filter(conversation__owner=user, conversation__hidden=False)
    for word in words:
        # SQLite folds the case of ASCII alone in LIKE.
        has_word = Q(text__icontains=word) if word.isascii() else Q(text__iregex=re.escape(word))
        rows = rows.filter(has_word)
    newest = rows.select_related("conversation").order_by("-created_at")[:RESULTS]
    return [(message, *_excerpt(message, words[0])) for message in newest]


def _excerpt(message: Message, word: str) -> tuple[str, str, str]:
    """As the message is shown, unless the word is only in its markup, such as a link's address."""
    is_prose = message.kind in (Kind.ASSISTANT, Kind.THOUGHT, Kind.NOTICE)
    is_short = len(message.text) <= LONGEST_RENDERED
    shown = as_plain_text(message.text) if is_prose and is_short else ""
    for text in (shown, message.text):
        match = re.search(re.escape(word), text, re.I)
        if match:
            start, end = match.span()
            return text[max(0, start - 60) : start], match[0], text[end : end + 140]
    return "", "", message.text[:140]


def as_markdown(conversation: Conversation) -> Iterator[str]:
    yield f"# {conversation}\n"
    speaker = str(conversation) if conversation.is_agents else "Voice Dev"
    rows = conversation.messages.exclude(kind=Kind.USER, status=Status.CANCELLED)
    for message in rows.order_by("position").iterator():
        yield "\n" + "\n\n".join(_blocks(message, speaker)) + "\n"


def _blocks(message: Message, speaker: str) -> Iterator[str]:
    match data_of(message):
        case UserData() | AssistantData():
            author = "You" if message.kind == Kind.USER else speaker
            yield f"## {author}\n\n{message.text}"
        case PlanData() as plan:
            yield "\n".join(_checklist_item(step) for step in plan.entries)
        case ToolData() as call:
            yield f"**Tool** ({message.status}): {message.text}"
            yield from _details(call.diffs, call.command, call.output)
        case PermissionData() as request:
            yield f"**Permission** ({request.answer or message.status}): {message.text}"
            yield from _details(request.diffs, request.command)
        case ErrorData() as error:
            yield _quoted(message.text, error.detail, error.remedy)
        case _:
            yield _quoted(message.text)


def _details(diffs: list[Patch], *texts: str) -> Iterator[str]:
    yield from (_fenced(diff.patch, "diff") for diff in diffs)
    yield from (_fenced(text) for text in texts if text)


def _quoted(*texts: str) -> str:
    lines = "\n".join(filter(None, texts)).splitlines()
    return "\n".join(f"> {line}" for line in lines)


def _checklist_item(step: Step) -> str:
    mark = "x" if step.status == "completed" else " "
    return f"- [{mark}] {step.content}"


def _fenced(text: str, language: str = "") -> str:
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return f"{fence}{language}\n{text}\n{fence}"
