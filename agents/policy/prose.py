"""The sentences of some Markdown, by their places in it, so that it can be cut without breaking its code."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")
ITEM = re.compile(r"\s*(?:[-*+•]\s|[*_]*(?:\(?(?:\d{1,2}|[A-Za-z])[.)]|Option \w\b)[*_:]*\s|\|)")
HEADING = re.compile(r"#{1,6}\s")
BLOCK_START = re.compile(r"[#>|]|```|~~~|(?:[-*+]|\d+[.)])\s|.*\n[-=|: ]{3}")
RULE = re.compile(r"[-*_= ]{3,}")
# A question mark in code, an address, a link or a quotation is not the writer's own.
NOT_ITS_OWN = re.compile(
    r"""``.{1,300}?``|`[^`]{1,300}`|\[[^\[\]]{0,300}\]\([^()\s]{0,500}\)|https?://\S*[^\s?.!,)*_]
      | "[^"]{1,300}"|“[^“”]{1,300}”|\b(?:e\.g|i\.e|vs)\.""",
    re.VERBOSE,
)
END = re.compile(r"[.!?؟][*_)]{0,4}(?=\s)|[。？！][*_)]{0,4}")


class Form(Enum):
    SENTENCE = auto()
    HEADING = auto()
    ITEM = auto()  # of a list, or a row of a table
    QUOTE = auto()
    CODE = auto()


class Piece(NamedTuple):
    form: Form
    start: int
    end: int
    words: str = ""  # with “x” for each character that is not the writer's own


def pieces_of(text: str, start: int = 0) -> Iterator[Piece]:
    """Those of the blocks that end after `start`."""
    for form, begin, end in _blocks(text):
        if end <= start:
            continue
        if form in (Form.CODE, Form.QUOTE):
            yield Piece(form, begin, end)
            continue
        begin = max(begin, start)
        words = NOT_ITS_OWN.sub(lambda found: "x" * len(found[0]), text[begin:end])
        if form == Form.SENTENCE:
            yield from _sentences(words, begin)
        else:
            yield Piece(form, begin, end, words)


def introduced(lead: str, text: str) -> str:
    """Joined by a colon. A heading, a list or a block of code keeps the start of its line."""
    gap = "\n\n" if BLOCK_START.match(text) else " "
    return f"{lead}:{gap}{text}"


def open_fence(text: str) -> str:
    """What would close the block of code that the text ends in."""
    fence = ""
    for line in text.split("\n"):
        fence = _fence_after(line, fence)
    return fence


def _blocks(text: str) -> list[tuple[Form, int, int]]:
    blocks: list[tuple[Form, int, int]] = []
    fence = ""
    end = -1
    for line in text.split("\n"):
        start = end + 1
        end = start + len(line)
        was_in_code = bool(fence)
        fence = _fence_after(line, fence)
        if not was_in_code and (not line.strip() or RULE.fullmatch(line.strip())):
            continue
        form = Form.CODE if fence or was_in_code else _form_of(line)
        last_form, last_start, last_end = blocks[-1] if blocks else (None, 0, 0)
        is_wrapped = form == last_form == Form.SENTENCE and last_end + 1 == start and line[0].islower()
        is_under_an_item = last_form == Form.ITEM and form != Form.CODE and line.startswith(("  ", "\t"))
        if last_form and (was_in_code or is_wrapped or is_under_an_item):
            blocks[-1] = (last_form, last_start, end)
        else:
            blocks.append((form, start, end))
    return blocks


def _fence_after(line: str, fence: str) -> str:
    found = FENCE.match(line)
    if not found:
        return fence
    if not fence:
        return found[1]
    closes = found[1].startswith(fence) and not line[found.end() :].strip()
    return "" if closes else fence


def _form_of(line: str) -> Form:
    if ITEM.match(line):
        return Form.ITEM
    if line.startswith(("    ", "\t")):
        return Form.CODE
    if line.lstrip().startswith(">"):
        return Form.QUOTE
    return Form.HEADING if HEADING.match(line) else Form.SENTENCE


def _sentences(words: str, offset: int) -> Iterator[Piece]:
    start = 0
    for end in [*(found.end() for found in END.finditer(words)), len(words)]:
        sentence = words[start:end].lstrip()
        if re.search(r"\w", sentence):
            yield Piece(Form.SENTENCE, offset + end - len(sentence), offset + end, sentence)
        start = end
