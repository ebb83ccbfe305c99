"""Whether a sentence orders an act, or only speaks of it. An embedding hardly tells the two apart."""

import re
from enum import Enum, auto

from routing.instant.classifier import stem
from routing.meaning.mentions import Kind
from routing.meaning.sentence import Sentence
from routing.meaning.words import FILLERS, WORDS, begins_a_clause, phrase_at, skip

_VERBS = {
    "stop": "stop halt interrupt abort cancel kill pause",
    "close": "close dismiss kill shut",
    "merge": "merge land",
    "pull_request": "open push create raise",
    "commit": "commit",
    "undo": "undo revert roll",
    "redo": "redo bring restore reapply",
    "check": "run rerun check",
    "start": "start spin launch spawn fire kick",
    "agent_mode": "put switch change set move",
    "agent_model": "put switch change set move",
    "rename": "rename call retitle",
    "take_back": "undo cancel withdraw scratch retract forget take roll",
    "cancel_schedule": "cancel delete remove drop scrap clear",
    "forget": "forget delete remove erase",
}
VERBS = {intent: frozenset(text.split()) for intent, text in _VERBS.items()}
# With the others, a time or the past says which one is meant: "cancel the one for tomorrow", "that was a mistake".
DONE_AT_ONCE = ("stop", "start", "agent_mode", "agent_model", "rename")
NEAR = 3
# These are matched against the words of a clause up to its verb, with "x" for each agent.
_DENIAL = re.compile(r"(?<!why )(?<!why do )\b(?:not|never|no need|no reason)(?: \w+){0,2}$")
_STATEMENT = re.compile(
    r"(?:(?<!can )(?<!could )(?<!shall )\b(?:i|we|he|she|they)|\b(?:i|we|x|it) (?:will|could|would|may|did)|\bi should)"
    r"(?: just| even| probably)?$"
)
_ORDER_WITH_TO = re.compile(r"\b(?:want|needs?|like|have|has|got|ought|time|please|you|x|it|him|her|them) to$")
_ORDER_IN_ANOTHER_FORM = {"want", "need", "needs", "like", "get", "have", "should", "must", "mind", "about"}


class Mood(Enum):
    ORDER = auto()
    DENIAL = auto()  # "don't stop Atlas"
    QUESTION = auto()  # "did you stop Atlas?"
    REMARK = auto()  # "I might stop Atlas", "stop Atlas if it breaks the build"


def mood_of(sentence: Sentence, intent: str, task: str = "") -> Mood:
    """The words of a task, after its first, are the agent's business."""
    if intent not in VERBS:
        return Mood.ORDER
    said = sentence.said
    task_at = sentence.text.rfind(task) if task else -1
    ours = [at for at, token in enumerate(said.tokens) if task_at <= 0 or token.start <= task_at]
    stems = {stem(verb) for verb in VERBS[intent]}
    verbs = [at for at in ours if stem(said.word(at)) in stems]
    moods = [_mood_at(sentence, at, intent) for at in verbs] or [_mood_without_a_verb(sentence, ours, intent)]
    if Mood.ORDER not in moods:
        return moods[0]
    return Mood.REMARK if intent in DONE_AT_ONCE and _is_for_later(sentence, ours) else Mood.ORDER


def wavers(sentence: Sentence) -> bool:
    """As in "stop Greta and Monty, actually leave Greta", where a second thought comes before a name."""
    said = sentence.said
    names = sentence.of_kind(Kind.NAME)
    before = (said.words[max(one.start - NEAR, names[0].end) : one.start] for one in names[1:])
    if any(not WORDS["wavering"].isdisjoint(words) for words in before):
        return True
    # Whatever was heard in place of "I mean", in "tell Felix, I mean Hazel, to…".
    between = said.words[names[0].end : names[1].start] if names[1:] else []
    return 0 < len(between) <= NEAR and {"and", "to", "that"}.isdisjoint(between) and said.word(names[1].end) == "to"


def _mood_at(sentence: Sentence, verb: int, intent: str) -> Mood:
    said = sentence.said
    start = next(at for at in range(verb, -1, -1) if begins_a_clause(said, at))
    words = _with_x_for_agents(sentence, start, verb)
    lead = " ".join(words)
    if _asks(sentence, start):
        return Mood.QUESTION
    if _DENIAL.search(lead):
        return Mood.DENIAL
    if said.word(verb) not in VERBS[intent] and _ORDER_IN_ANOTHER_FORM.isdisjoint(words):
        return Mood.QUESTION if sentence.text.endswith("?") else Mood.REMARK
    is_reported = lead.endswith(" to") and not _ORDER_WITH_TO.search(lead)
    is_a_remark = is_reported or _STATEMENT.search(lead) or not WORDS["hedging"].isdisjoint(words)
    return Mood.REMARK if is_a_remark else Mood.ORDER


def _mood_without_a_verb(sentence: Sentence, ours: list[int], intent: str) -> Mood:
    said = sentence.said
    last_clause = max((at for at in ours if at == 0 or said.pause_at(at)), default=0)
    if _asks(sentence, last_clause):
        return Mood.QUESTION
    if said.word(skip(said, 0, FILLERS)) == "keep" and intent not in DONE_AT_ONCE:
        return Mood.DENIAL
    is_a_remark = any(said.word(at) in WORDS["hedging"] | {"was", "were"} for at in ours)
    return Mood.REMARK if is_a_remark and intent in DONE_AT_ONCE else Mood.ORDER


def _asks(sentence: Sentence, start: int) -> bool:
    at = skip(sentence.said, start, FILLERS)
    return phrase_at(sentence.search, "<inquiry>", at)[0] > at and not sentence.has("mind", "possible", "chance")


def _is_for_later(sentence: Sentence, ours: list[int]) -> bool:
    return any(phrase_at(sentence.search, "<not_now>", at)[0] > at and not _is_polite(sentence, at) for at in ours)


def _is_polite(sentence: Sentence, at: int) -> bool:
    return sentence.said.words[at : at + 2] in (["if", "you"], ["when", "you"], ["if", "possible"])


def _with_x_for_agents(sentence: Sentence, start: int, end: int) -> list[str]:
    words = sentence.said.words[start:end]
    for mention in reversed(sentence.mentions):
        if mention.is_someone and start <= mention.start and mention.end <= end:
            words[mention.start - start : mention.end - start] = ["x"]
    return words
