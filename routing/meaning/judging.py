"""Choosing among the readings of one sentence, by how likely each is and what it costs to be wrong."""

import math
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from routing.context import Situation
from routing.meaning import delivery
from routing.meaning.addressing import address_of
from routing.meaning.chances import APPROVAL, MAY_BE_OVERHEARD, NOT_FOR_US, chances_of, count_as
from routing.meaning.intents import Odds, odds_for
from routing.meaning.mentions import Kind
from routing.meaning.mood import Mood, mood_of, wavers
from routing.meaning.reading import UNKNOWN_AGENT, WORK, Reading
from routing.meaning.readings import INTENTS, Risk, readings_of
from routing.meaning.readings.corrections import amended, the_same_again, with_the_name_meant
from routing.meaning.sentence import Sentence
from routing.meaning.words import WORDS

# Chances that are needed: to send words with no addressee, to take addressed words for a command, to stay silent.
SENDS = 0.55
OVERRULES_AN_ADDRESS = 0.8
OVERHEARS = 0.65
OVERHEARS_A_NAME = 0.9
SWALLOWS = 0.12  # the most that may speak for work, when something else is done with no question
SWALLOWS_WITHOUT_A_NAME = 0.06
ABOUT_AN_AGENT = 0.25
SENTENCE_END = re.compile(r"(?<=[.?!])\s+")
WORTH_OFFERING = 0.08


class Guess(NamedTuple):
    chance: float
    intent: str
    readings: list[Reading]


@dataclass(frozen=True)
class Judgement:
    intent: str
    chance: float
    readings: list[Reading] = field(default_factory=list)  # alternatives, the likeliest first
    in_doubt: bool = False  # of the intent

    @property
    def only(self) -> Reading | None:
        is_settled = len(self.readings) == 1 and self.readings[0].is_sure and not self.in_doubt
        return self.readings[0] if is_settled else None


def judge(sentence: Sentence, situation: Situation, *, doubts: bool = True) -> Judgement:
    """Without `doubts`, what is not surely something else is work."""
    sentence = with_the_name_meant(sentence, situation) or sentence
    again = the_same_again(sentence, situation) or amended(sentence, situation)
    if again:
        return Judgement(again[0].intent, 1, again)
    odds = chances_of(sentence, situation)
    guesses = _guesses(odds, sentence, situation)
    address = address_of(sentence)
    is_addressed = bool(address and all(mention.agents for mention in address.mentions))
    is_expected = is_addressed or situation.answers_an_agent
    if situation.origin.spoken and _is_overheard(odds, sentence, situation, is_expected=is_expected):
        return Judgement(NOT_FOR_US, odds[NOT_FOR_US])
    if odds[APPROVAL] >= Risk.READS.value:
        return Judgement(APPROVAL, odds[APPROVAL])
    work = Judgement(WORK, odds[WORK], delivery.deliveries(sentence, situation))
    # Words about an agent or its task, and not to it, are seldom work.
    rival = work.chance if work.only or address else work.chance * ABOUT_AN_AGENT
    best = guesses[0] if guesses else Guess(0, "", [])
    share = best.chance / (1 - work.chance + rival)
    bearable = SWALLOWS if sentence.mentions else SWALLOWS_WITHOUT_A_NAME
    is_likely = guesses and rival <= bearable and share >= _needed(best, situation, is_expected=is_expected)
    if is_likely and _is_an_order(best, sentence):
        return Judgement(best.intent, best.chance, best.readings)
    is_for_an_agent = (address or is_expected) and best.chance < Risk.READS.value
    if is_for_an_agent or not doubts or (_is_work(odds) and (work.only or not guesses)):
        return work
    offered = [guess for guess in guesses if INTENTS[guess.intent][1] != Risk.CHATS and not _is_of_nobody(guess)]
    as_work = Guess(max(rival, OVERRULES_AN_ADDRESS) if is_addressed else rival, WORK, work.readings)
    ranked = sorted([*offered[:2], as_work], key=lambda guess: -guess.chance)
    readings = [*ranked[0].readings[:2], *(guess.readings[0] for guess in ranked[1:])]
    return Judgement(ranked[0].intent, ranked[0].chance, readings, in_doubt=True)


def _is_overheard(odds: Odds, sentence: Sentence, situation: Situation, *, is_expected: bool) -> bool:
    if is_expected or sentence.of_kind(Kind.NAME):
        return odds[NOT_FOR_US] >= OVERHEARS_A_NAME
    if odds[NOT_FOR_US] < OVERHEARS or odds[WORK] > SWALLOWS or sentence.has(*WORDS["software"]):
        return False
    # People say what they are doing, and then what they want.
    *earlier, last = SENTENCE_END.split(sentence.text.strip())
    ending = odds_for(Sentence(last, sentence.scene), situation.examples) if earlier else {}
    return all(ending.get(intent, 0) < Risk.ACTS.value for intent in (WORK, "status", "missed"))


def _guesses(odds: Odds, sentence: Sentence, situation: Situation) -> list[Guess]:
    guesses = []
    for intent in sorted(INTENTS, key=lambda intent: -odds[intent]):
        if odds[intent] < WORTH_OFFERING:
            break
        readings = readings_of(intent, sentence, situation)
        if readings:
            guesses.append(Guess(odds[intent], intent, readings))
        else:
            count_as(WORK, intent, odds)
    return _joined(guesses)


def _joined(guesses: list[Guess]) -> list[Guess]:
    """Two intents that would do the same here, as "cancel that" may, add up."""
    joined: list[Guess] = []
    for guess in guesses:
        same = next((at for at, other in enumerate(joined) if _effects(other) == _effects(guess)), None)
        if same is None:
            joined.append(guess)
        else:
            joined[same] = joined[same]._replace(chance=joined[same].chance + guess.chance)
    return sorted(joined, key=lambda guess: -guess.chance)


def _effects(guess: Guess) -> object:
    if INTENTS[guess.intent][1] == Risk.CHATS:
        return Risk.CHATS
    return [(reading.calls, reading.answer) for reading in guess.readings]


def _needed(guess: Guess, situation: Situation, *, is_expected: bool) -> float:
    if situation.answers_an_agent and guess.intent == "acknowledge":
        return math.inf
    needed = Risk.READS.value if _is_of_nobody(guess) else INTENTS[guess.intent][1].value
    return max(needed, OVERRULES_AN_ADDRESS) if is_expected else needed


def _is_an_order(guess: Guess, sentence: Sentence) -> bool:
    calls = guess.readings[0].calls
    if not calls or INTENTS[guess.intent][1].value < Risk.ACTS.value:
        return True
    is_of_two_minds = guess.intent != "redirect" and wavers(sentence)
    return not is_of_two_minds and mood_of(sentence, guess.intent, calls[0].arguments.get("task", "")) == Mood.ORDER


def _is_of_nobody(guess: Guess) -> bool:
    return guess.readings[0].intent == UNKNOWN_AGENT


def _is_work(odds: Odds) -> bool:
    return odds[WORK] >= SENDS and odds[NOT_FOR_US] < MAY_BE_OVERHEARD
