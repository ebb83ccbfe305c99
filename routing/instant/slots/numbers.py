"""Numbers in digits or in words."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

from text_to_num import text2num

from routing.instant.files import WORDS

SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
NUMBER_WORDS = WORDS["numbers"] | SCALES.keys()

_DIGITS = re.compile(r"(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|[1-9][0-9]*|0)(?:\.[0-9]+)?|\.[0-9]+")


def numbers_at(words: Sequence[str], at: int) -> Iterator[tuple[int, Fraction]]:
    """Each number that starts at this word, shortest first, with the place where it ends."""
    if at >= len(words):
        return
    if len(words[at]) <= 120 and _DIGITS.fullmatch(words[at]):
        yield from _scaled(words, at + 1, Fraction(words[at].replace(",", "")))
        return
    spoken: list[str] = []
    for end, word in enumerate(words[at : at + 20], at + 1):
        if word == "a" and not spoken:
            spoken.append("a")
        elif word == "and" and spoken and spoken[-1] in SCALES:
            spoken.append(word)
        elif word in NUMBER_WORDS and (spoken != ["a"] or word in SCALES):
            spoken.append(word)
            whole = _whole(spoken)
            if whole is not None:
                yield end, Fraction(whole)
                yield from _decimals(words, end, whole)
        else:
            return


def _whole(spoken: list[str]) -> int | None:
    words = ["one" if word == "a" else word for word in spoken if word != "and"]
    if words[-1] == "dozen":
        count = _whole(words[:-1]) if len(words) > 1 else None
        return None if count is None else count * 12
    # The library reads "zero five" as 5, and spoken digits are more likely a code than a number.
    if "zero" in words and len(words) > 1:
        return None
    try:
        return int(text2num(" ".join(words), "en"))
    except (ValueError, OverflowError):
        return None


def _decimals(words: Sequence[str], at: int, whole: int) -> Iterator[tuple[int, Fraction]]:
    digits = ""
    if at < len(words) and words[at] == "point":
        for end, word in enumerate(words[at + 1 : at + 12], at + 2):
            digit = _whole([word]) if word in WORDS["numbers"] else None
            if digit is None or digit > 9:
                return
            digits += str(digit)
            yield from _scaled(words, end, Fraction(f"{whole}.{digits}"))


def _scaled(words: Sequence[str], at: int, value: Fraction) -> Iterator[tuple[int, Fraction]]:
    yield at, value
    if at < len(words) and words[at] in SCALES:
        yield at + 1, value * SCALES[words[at]]
