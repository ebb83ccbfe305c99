"""The classifier's odds for a sentence, mended by its form and by what has just happened."""

from routing.context import Situation
from routing.instant.shell import explicit_command
from routing.meaning.intents import Odds, odds_for
from routing.meaning.mentions import Kind
from routing.meaning.mood import VERBS, Mood, mood_of
from routing.meaning.reading import WORK
from routing.meaning.sentence import Sentence
from routing.meaning.words import FILLERS, WORDS, skip
from routing.models import Exchange

NOT_FOR_US = Exchange.NOT_FOR_US
APPROVAL = "approval"
MAY_BE_OVERHEARD = 0.2
LONGEST_COMMAND = 45
LIKELY_AFTER = {"list_schedules": "cancel_schedule", "remind": "cancel_schedule", "recall": "forget"}
LIKELIER = 10
WITH_FREE_TEXT = ("start", "remember", "remind", WORK, NOT_FOR_US)
# What answers a question about an act, if the status does not.
ANSWERED_BY = {"cancel_schedule": "list_schedules", "forget": "recall"}
WORTH_A_LOOK = 0.02


def chances_of(sentence: Sentence, situation: Situation) -> Odds:
    odds = _in_context(odds_for(sentence, situation.examples), sentence, situation)
    for intent in _impossible(odds, sentence) - {WORK}:
        count_as(WORK, intent, odds)
    for intent in [intent for intent in VERBS if odds[intent] > WORTH_A_LOOK]:
        match mood_of(sentence, intent):
            case Mood.QUESTION:
                count_as(ANSWERED_BY.get(intent, "status"), intent, odds)
            case Mood.DENIAL:
                count_as("acknowledge", intent, odds)
    # Nobody types to someone else in the room.
    if not situation.origin.spoken and odds[NOT_FOR_US] < 1 - MAY_BE_OVERHEARD:
        odds = {intent: chance / (1 - odds[NOT_FOR_US]) for intent, chance in odds.items()} | {NOT_FOR_US: 0}
    return odds


def count_as(other: str, intent: str, odds: Odds) -> None:
    odds[other] += odds[intent]
    odds[intent] = 0


def _in_context(odds: Odds, sentence: Sentence, situation: Situation) -> Odds:
    expected = LIKELY_AFTER.get(situation.recent.intent)
    if not expected:
        return odds
    said = sentence.said
    is_of_an_agent = any(mention.kind in (Kind.NAME, Kind.DESCRIPTION) for mention in sentence.mentions)
    removes = said.word(skip(said, 0, FILLERS | {"can", "could", "you"})) in WORDS["removing"]
    if removes and sentence.has("one") and not is_of_an_agent:  # "drop the invoice one"
        return {intent: float(intent == expected) for intent in odds}
    total = 1 + (LIKELIER - 1) * odds[expected]
    return {intent: chance * (LIKELIER if intent == expected else 1) / total for intent, chance in odds.items()}


def _impossible(odds: Odds, sentence: Sentence) -> set[str]:
    text = sentence.text
    found = set() if any(agent.state == "waiting" for agent in sentence.scene.agents) else {APPROVAL}
    if len(sentence.said) > LONGEST_COMMAND or "\n" in text.strip() or "`" in text:
        found |= odds.keys() - WITH_FREE_TEXT
    if not sentence.of_kind(Kind.NAME) and explicit_command(text):
        found |= {NOT_FOR_US}
    return found
