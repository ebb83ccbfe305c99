"""What to remember, and what to recall or forget."""

from routing.context import Situation
from routing.instant.matching.words import Utterance
from routing.meaning.reading import Reading, calling
from routing.meaning.sentence import Sentence
from routing.meaning.words import FILLERS, WORDS, skip, text_of

AROUND = WORDS["remembering"] | FILLERS
KEYS = WORDS["remembering_keys"]
LINKS = frozenset({"that", "this", "down", "of", "for", "me", "later", "please", "somewhere", "away", "future", "is"})


def remember(sentence: Sentence, situation: Situation) -> list[Reading]:
    said = sentence.said
    start = _after_the_opening(said)
    end = _before_the_closing(said, start)
    if end - start < 2:
        return []
    fact = text_of(said, start, end).rstrip(".!?")
    # "Remember to run the tests" is as likely to be for an agent.
    return [calling("remember", "remember", {"text": fact}, is_sure=said.word(start) != "to")]


def recall(sentence: Sentence, situation: Situation) -> list[Reading]:
    return [calling("recall", "recall", {"topic": topic_in(sentence.said, WORDS["recalling"])})]


def forget(sentence: Sentence, situation: Situation) -> list[Reading]:
    topic = topic_in(sentence.said, WORDS["recalling"])
    if not topic and situation.recent.intent == "remember":
        topic = situation.recent.kept
    return [calling("forget", "forget", {"topic": topic})] if topic else []


def topic_in(said: Utterance, around: frozenset[str]) -> str:
    """From the first to the last word that is not just part of asking, in the clause that has one."""
    plain = around | FILLERS | WORDS["common"]
    about = next((at + 1 for at, word in enumerate(said.words) if word in ("about", "regarding")), 0)
    start = skip(said, about, plain)
    if start == len(said):
        start = skip(said, 0, plain)
    end = next((at for at in range(start + 1, len(said)) if said.pause_at(at)), len(said))
    while end > start and said.word(end - 1) in plain:
        end -= 1
    return text_of(said, start, end).rstrip(".!?")


def _after_the_opening(said: Utterance) -> int:
    opening = skip(said, 0, AROUND)
    keys = [at for at in range(opening) if said.word(at) in KEYS]
    if not keys:
        return skip(said, 0, WORDS["hesitations"])
    pauses = [at for at in range(keys[-1] + 1, opening + 1) if said.pause_at(at)]
    start = pauses[0] if pauses else keys[-1] + 1
    while said.word(start) in LINKS and (said.word(start) != "this" or said.word(start + 1) in LINKS):
        start += 1
    return start


def _before_the_closing(said: Utterance, start: int) -> int:
    """As in "we deploy on Fridays, remember that"."""
    for at in range(start + 1, len(said)):
        rest = said.words[at:]
        if AROUND.issuperset(rest) and not KEYS.isdisjoint(rest) and (said.pause_at(at) or rest[0] in KEYS | {"keep"}):
            return at
    return len(said)
