"""Commands with no agent in them, which are served as a sentence of the grammar would be."""

from collections.abc import Callable
from itertools import pairwise

from routing.context import Situation
from routing.instant import understand
from routing.meaning.places import ARTICLES, is_everyday
from routing.meaning.reading import Reading
from routing.meaning.sentence import Sentence
from routing.meaning.words import WORDS, phrase_at, text_of

# Without the place or day that follows, an answer would be wrong.
OTHER_DAYS = WORDS["times"] - {"today", "week", "month", "morning", "afternoon", "evening", "tonight"} | {"ago", "last"}
NOT_PLACES = frozenset({"here", "my", "this", "our", "right"})


def as_if(text: str, label: str = "") -> Callable[[Sentence, Situation], list[Reading]]:
    return lambda sentence, _: _understood(text, sentence, label)


def time(sentence: Sentence, situation: Situation) -> list[Reading]:
    place, rest = _apart(sentence, "<there>")
    others = [after for word, after in pairwise(rest) if word == "in" and after not in NOT_PLACES]
    if others and (sentence.has("zone", "timezone") or not (others[0] in ARTICLES or is_everyday(others[0]))):
        answer = "I don't know the time there. Name a large city near it."
        return [Reading("time", answer=answer, label="tell you the time")]
    if others or any(word[0].isdigit() for word in rest):
        return []
    return _understood(f"what time is it {place}", sentence, "tell you the time")


def date(sentence: Sentence, situation: Situation) -> list[Reading]:
    day, rest = _apart(sentence, "<which_day>")
    place, _ = _apart(sentence, "<there>")
    # "Is it Monday?" is answered by today's date, and "what date is next Monday?" is not.
    asks_whether = (
        rest[:2] in (["is", "it"], ["is", "is"]) or sentence.said.words[:2] == ["is", "today"] or "or" in rest
    )
    if not (asks_whether or OTHER_DAYS.isdisjoint(rest)):
        return []
    return _understood(f"what is the date {day} {place}", sentence, "tell you the date")


def _understood(text: str, sentence: Sentence, label: str) -> list[Reading]:
    command = understand(text, sentence.scene)
    return [Reading(command.intent, command.calls, command.answer, label=label)] if command else []


def _apart(sentence: Sentence, rule: str) -> tuple[str, list[str]]:
    """The longest phrase of that rule, and the other words."""
    said = sentence.said
    spans = [(at, phrase_at(sentence.search, rule, at)[0]) for at in range(len(said))]
    start, end = max(spans, key=lambda span: span[1] - span[0], default=(0, 0))
    return " ".join(said.words[start:end]) if text_of(said, start, end) else "", said.words[:start] + said.words[end:]
