"""Finds a known name among the words, by spelling or by sound."""

import re
from collections.abc import Iterator
from functools import lru_cache

from jellyfish import metaphone
from rapidfuzz import fuzz, process
from rapidfuzz.distance import JaroWinkler

from routing.instant import files
from routing.instant.matching.words import Utterance

_DATA = files.read("data/names.yaml")

LONGEST_NAME = 6
_DIGITS = {word: str(digit) for digit, word in enumerate(files.phrases(_DATA["digits"]))}


def key(text: str) -> str:
    """The same for "my-blog", "My Blog" and "my_blog", and for "app2" and "app two"."""
    return _joined(Utterance(text).words)


def _joined(words: list[str]) -> str:
    return "".join(_DIGITS.get(word, word) for word in words).replace(".", "").replace("-", "")


def _spellings(section: str) -> dict[str, list[str]]:
    return {key(name): [key(each) for each in files.phrases(heard)] for name, heard in _DATA[section].items()}


_SAME = _spellings("agents") | _spellings("providers")
_MISHEARD = _spellings("misheard")


class Names:
    def __init__(self, names: tuple[str, ...]) -> None:
        self.spelled: dict[str, list[str]] = {}
        self.sounds: dict[str, list[str]] = {}
        for name in dict.fromkeys(names):
            self.spelled.setdefault(key(name), []).append(name)
        self.keys = list(self.spelled)
        for spelling in self.keys:
            self.sounds.setdefault(metaphone(spelling), []).append(spelling)
        self.same = {other: own for own in self.keys for other in _SAME.get(own, ())}
        self.misheard = {other: own for own in self.keys for other in _MISHEARD.get(own, ())}

    def exact(self, said: Utterance, at: int) -> list[tuple[int, tuple[str, ...]]]:
        found = []
        for end, heard in _spans(said, at):
            names = self.spelled.get(heard)
            if not names and heard in self.same:
                names = self.spelled[self.same[heard]]
            if names:
                # Of "my-blog" and "my_blog", the one that was typed letter for letter is meant.
                typed = said.text[said.tokens[at].start : said.tokens[end - 1].end]
                found.append((end, (typed,) if typed in names else tuple(names)))
        return found

    def near(self, said: Utterance, at: int) -> list[tuple[int, tuple[str, ...]]]:
        """The exact matches, or else the best span with every name that is close to it."""
        exact = self.exact(said, at)
        if exact:
            return exact
        scored = [(self._close_to(heard), end) for end, heard in _spans(said, at)]
        spans = [(scores, end) for scores, end in scored if scores]
        if not spans:
            return []
        scores, end = max(spans, key=lambda span: max(span[0].values()))
        return [(end, tuple(name for spelling in scores for name in self.spelled[spelling]))]

    def _close_to(self, heard: str) -> dict[str, float]:
        if heard in self.misheard:
            return {self.misheard[heard]: 1.0}
        if not 4 <= len(heard) <= 40 or not heard.isalnum():
            return {}
        close = list(self.sounds.get(metaphone(heard), ()))
        if len(heard) >= 6:
            alike = process.extract(heard, self.keys, scorer=fuzz.ratio, score_cutoff=88)
            close += [spelling for spelling, _, _ in alike]
        # "app2" is another project than "app3", however alike they look.
        digits = re.findall(r"\d", heard)
        close = [one for one in close if len(one) >= 4 and re.findall(r"\d", one) == digits]
        scores = {one: JaroWinkler.similarity(heard, one) for one in close}
        return {one: score for one, score in scores.items() if score >= 0.8}


def _spans(said: Utterance, at: int) -> Iterator[tuple[int, str]]:
    for end in range(at + 1, min(at + LONGEST_NAME, len(said)) + 1):
        if not said.splits_a_word(end):
            yield end, _joined(said.words[at:end])
        if said.pause_at(end) or said.word(end) == "'s":
            return


@lru_cache(maxsize=64)
def index(names: tuple[str, ...]) -> Names:
    return Names(names)
