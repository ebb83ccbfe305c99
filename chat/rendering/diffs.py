"""A patch as numbered, highlighted lines."""

import re
from contextlib import suppress
from typing import NamedTuple

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from pygments.lexers import get_lexer_for_filename
from pygments.util import ClassNotFound

from chat.rendering.colouring import Colouring

HUNK = re.compile(r"@@ -(\d+)\S* \+(\d+)")
KINDS = {"+": "added", "-": "removed", " ": "same"}


class Line(NamedTuple):
    kind: str
    number: int | None  # in the new file, or for a removed line in the old one
    html: SafeString


def lines_of(patch: str, path: str) -> list[Line]:
    # A carriage return inside a line is shown, as it can hide the rest from a terminal and yet end a comment.
    rows = [row.removesuffix("\r").replace("\r", "␍") for row in patch.split("\n")] if patch else []
    code = iter(_highlighted([row[1:] for row in rows if row[:1] in KINDS], path))
    lines = []
    old = new = 0
    for row in rows:
        hunk = HUNK.match(row)
        kind = KINDS.get(row[:1])
        if hunk:
            old, new = int(hunk[1]), int(hunk[2])
            lines.append(Line("hunk", None, escape(row)))
        elif kind:
            lines.append(Line(kind, old if kind == "removed" else new, next(code)))
            if kind != "added":
                old += 1
            if kind != "removed":
                new += 1
    return lines


def _highlighted(code: list[str], path: str) -> list[SafeString]:
    with suppress(ClassNotFound):
        lexer = get_lexer_for_filename(path, stripnl=False)
        whole = Colouring().html_of("\n".join(code) + "\n", lexer)
        html = whole.split("\n")[:-1]
        if len(html) == len(code):
            return [mark_safe(line) for line in html]  # Pygments has escaped it
    return [escape(line) for line in code]
