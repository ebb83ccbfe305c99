"""Turns a sum in symbols or words into numbers and operators."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction

from routing.instant import files
from routing.instant.slots.numbers import NUMBER_WORDS, SCALES, numbers_at


@dataclass(frozen=True)
class Function:
    """As in "Math.pow(2, 8)"."""

    operator: str

    def takes(self, count: int) -> bool:
        return self.operator in ("min", "max") or count == (2 if self.operator == "^" else 1)


Token = Fraction | Function | str
CONSTANTS = {
    "pi": Fraction(math.pi),
    "math.pi": Fraction(math.pi),
    "math.tau": Fraction(math.tau),
    "math.e": Fraction(math.e),
}


class NotASum(ValueError):
    def __init__(self) -> None:
        super().__init__("I can't read that as a sum. Try something like 12 times 7.")


_DATA = files.read("data/sums.yaml")
_OPERATORS = {
    tuple(phrase.split()): name for name, text in _DATA["operators"].items() for phrase in files.phrases(text)
}
_ORDINALS = {word: int(value) for value, text in _DATA["ordinals"].items() for word in files.phrases(text)}
_FUNCTIONS = {
    f"math.{name}": Function(operator) for operator, text in _DATA["functions"].items() for name in files.phrases(text)
}
_LONGEST = max(map(len, _OPERATORS))
_PIECE = re.compile(
    r"[0-9]+(?:,[0-9]{3}(?![0-9]))*(?:\.[0-9]+)?(?:(?:st|nd|rd|th)\b)?|\.[0-9]+|(?:math\.)?[a-z]+|\*\*|\S"
)
_NTH = re.compile(r"([0-9]{1,4})(?:st|nd|rd|th)")

VOCABULARY = NUMBER_WORDS | _ORDINALS.keys() | {word for phrase in _OPERATORS for word in phrase}
VOCABULARY |= {"a", "point", "pi", "the", ",", "$"}
VOCABULARY |= {word for name in (*_FUNCTIONS, *CONSTANTS) for word in (name, *name.split("."))}


def pieces(expression: str) -> list[str]:
    text = re.sub(r"(?<=[a-z])-(?=[a-z])(?!math\.)", " ", expression.lower())
    if "math." in text:
        # In "Math.max(1,200)" the comma parts two numbers.
        calls, bracket, rest = text.rpartition(")")
        text = calls.replace(",", ", ") + bracket + rest
    if re.search(r"[a-z]{2}|÷|[0-9]/[0-9]{1,9} / ", text):
        # In "10 divided by 1/2" and "1/2 / 1/4", a fraction written tight is one number.
        text = re.sub(r"(?<![0-9./^*])([0-9]+/[0-9]+)(?![0-9./^*])", r"(\1)", text)
    return _PIECE.findall(text)


def tokens(expression: str) -> list[Token]:
    words = pieces(expression)
    found: list[Token] = []
    at = 0
    while at < len(words):
        at, more = _next(words, at, found)
        found += more
    return found


def _next(words: list[str], at: int, before: list[Token]) -> tuple[int, list[Token]]:
    word = words[at]
    for size in range(_LONGEST, 0, -1):
        phrase = tuple(words[at : at + size])
        if phrase in _OPERATORS:
            return at + len(phrase), [_OPERATORS[phrase]]
    if before[-1:] == ["to_the"]:
        nth = _NTH.fullmatch(word)
        if nth:
            return at + 1, [Fraction(int(nth[1]))]
        if word in _ORDINALS and not word.startswith(("hal", "quarter")):
            return at + 1, [Fraction(_ORDINALS[word])]
    readings = list(numbers_at(words, at))
    if readings:
        end, value = readings[-1]
        return _with_fraction(words, end, value)
    if word == "a" and _denominator(words, at + 1):
        return _with_fraction(words, at + 1, Fraction(1))
    if word == "half":
        return at + 1, [Fraction(1, 2)]
    if word in CONSTANTS:
        return at + 1, [CONSTANTS[word]]
    if word in _FUNCTIONS:
        return at + 1, [_FUNCTIONS[word]]
    if word in ("the", "$"):
        return at + 1, []
    if word == ",":
        return at + 1, [","]
    raise NotASum


def _denominator(words: list[str], at: int) -> int | None:
    return _ORDINALS.get(words[at]) if at < len(words) and words[at] != "second" else None


def _with_fraction(words: list[str], at: int, value: Fraction) -> tuple[int, list[Token]]:
    parts = _denominator(words, at)
    if parts:
        # "Twenty fifth" is a place in a row, not twenty fifths.
        if value != 1 and not words[at].endswith("s"):
            raise NotASum
        return at + 1, [value / parts]
    parts = _denominator(words, at + 2)
    if words[at : at + 2] == ["and", "a"] and parts:
        # The half in "two million and a half" is half a million.
        if words[at - 1] in SCALES:
            raise NotASum
        return at + 3, [value + Fraction(1, parts)]
    return at, [value]
