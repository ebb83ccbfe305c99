"""Untrusted Markdown as safe HTML."""

import html
from functools import lru_cache
from typing import Any

import nh3
import pygments
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

HIGHLIGHT_LIMIT = 30_000
# The one link to our own pages that a message may hold. Agents write messages too, and must not point at just any.
TALK_THROUGH = "/settings#talk-through"
FORMATTER: HtmlFormatter[str] = HtmlFormatter(nowrap=True, classprefix="hl-")
CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS - {"img", "area", "map"},
    attributes={"a": {"href", "title"}, "span": {"class"}, "ol": {"start"}},
    set_tag_attribute_values={"a": {"target": "_blank"}, "pre": {"tabindex": "0"}},
    url_schemes={"http", "https", "mailto"},
    url_relative=lambda url: url if url == TALK_THROUGH else None,
)


@lru_cache(64)
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None


def _highlight(code: str, language: str, attributes: str) -> str:
    lexer = _lexer(language) if language and len(code) <= HIGHLIGHT_LIMIT else None
    return pygments.highlight(code, lexer, FORMATTER) if lexer else ""


def _parser(**options: Any) -> MarkdownIt:
    return MarkdownIt("js-default", {"breaks": True, **options}).disable("image")


COLOURED = _parser(highlight=_highlight)
PLAIN = _parser()
BLOCKS = _parser().disable("inline")


def render(text: str, *, highlight: bool = True) -> SafeString:
    parser = COLOURED if highlight else PLAIN
    return mark_safe(CLEANER.clean(parser.render(text)))


def as_plain_text(text: str) -> str:
    return html.unescape(nh3.clean(PLAIN.render(text), tags=set()))


def settled_length(text: str) -> int:
    """How much of a streaming text is in blocks that more text can no longer change."""
    lines = text.replace("\r", " ").split("\n")[:-1]
    tokens = BLOCKS.parse("\n".join(lines))
    starts = [token.map[0] for token in tokens if token.level == 0 and token.map]
    return sum(len(line) + 1 for line in lines[: starts[-1]]) if starts else 0
