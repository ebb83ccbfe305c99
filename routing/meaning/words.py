from pathlib import Path

from routing.instant import files
from routing.instant.matching.sentences import named
from routing.instant.matching.templates import Fill, Search
from routing.instant.matching.words import Utterance

HERE = Path(__file__).parent
WORDS = files.WORDS | {name: frozenset(text.split()) for name, text in files.read(HERE / "words.yaml").items()}
FILLERS = WORDS["hesitations"] | WORDS["openers"]


def skip(said: Utterance, at: int, words: frozenset[str]) -> int:
    """The first place from here on that holds none of the words."""
    while said.word(at) in words:
        at += 1
    return at


def begins_a_clause(said: Utterance, at: int) -> bool:
    return at == 0 or said.pause_at(at) or said.word(at - 1) in WORDS["joiners"]


def is_a_number(word: str) -> bool:
    return word[:1].isdigit() or word in WORDS["numbers"] - {"one"}


def text_of(said: Utterance, start: int, end: int | None = None) -> str:
    end = len(said) if end is None else end
    return said.written(start, end).rstrip(",;:—– ") if start < end else ""


def phrase_at(search: Search, rule: str, at: int) -> tuple[int, tuple[Fill, ...]]:
    """Where the longest match of a rule ends, and its slots. With no match, it ends where it began."""
    steps = search.match(named(rule), at) if at < len(search.said) else []
    return max(steps, key=lambda step: step[0], default=(at, ()))


def values_of(fills: tuple[Fill, ...], slot: str) -> list[object]:
    return [value for fill in fills if fill.slot == slot for value in fill.values]
