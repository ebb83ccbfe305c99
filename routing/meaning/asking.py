"""Putting readings to the user, and finding the one that an answer picks."""

from itertools import takewhile
from typing import Any

from routing.instant import Call, KnownAgent, Scene
from routing.instant.command import MOST_CHOICES
from routing.instant.matching.words import Utterance, listed
from routing.meaning.mentions import Kind
from routing.meaning.reading import WORK, Reading, label_of, wording_of
from routing.meaning.sentence import Sentence
from routing.meaning.words import FILLERS, WORDS
from routing.questions import Choice, Confirmation, OfferedReading, PendingCall, ReadingQuestion

QUESTION_BACK = "question_back"
READ_BACK = "read_back"
ORDINALS = {"first": 0, "former": 0, "second": 1, "latter": -1, "third": 2, "fourth": 3, "fifth": 4, "last": -1}
AROUND_AN_ANSWER = (WORDS["common"] | FILLERS | {"one", "option", "meant", "mean", "want"}) - {
    "not", "is", "did", "does", "has", *WORDS["asking"], *ORDINALS
}  # fmt: skip
TO_AN_AGENT = frozenset({"send", "pass", "agent", "task", "work"})
LONGEST_ANSWER = 7


def question_back(readings: list[Reading], scene: Scene, *, said: str = "", masked: str = "") -> Reading:
    """A yes picks the first. With `said`, whichever is picked is learnt as the meaning of those words."""
    question = _offering(readings, scene, leads=True, said=said, masked=masked)
    first, *others = (_uncapitalised(choice.label) for choice in question.choices)
    answer = f"Shall I {first}? Or I can {listed(others, 'or')}." if others else f"Shall I {first}?"
    if not others:
        question = question.model_copy(update={"choices": [*question.choices, Choice("No", "No")]})
    return Reading(QUESTION_BACK, answer=answer, question=question.as_json(), label=first)


def without_a_guess(intent: str, problem: str, readings: list[Reading], scene: Scene) -> Reading:
    """The choices save saying it all again, and a yes picks none of them."""
    offered = [reading for reading in readings if reading.calls]
    if not offered:
        return Reading(intent, answer=problem)
    question = _offering(offered, scene, leads=False)
    labels = [_uncapitalised(choice.label) for choice in question.choices]
    shared = _shared_opening(labels) if len(labels) > 1 else ""
    if shared:
        labels = [label.removeprefix(f"{shared} ") for label in labels]
        choices = [Choice(label, choice.text) for label, choice in zip(labels, question.choices, strict=True)]
        question = question.model_copy(update={"choices": choices})
    offer = f"{shared} {listed(labels, 'or')}".strip()
    return Reading(intent, answer=f"{problem} I can {offer}.", question=question.as_json())


def read_back(reading: Reading, scene: Scene) -> Reading:
    first, *rest = map(_pending, reading.calls)
    question = Confirmation.of(first.tool, **first.arguments).model_copy(update={"then": rest})
    return Reading(READ_BACK, answer=f"Shall I {wording_of(reading, scene)}?", question=question.as_json())


def once_more(question: ReadingQuestion) -> Reading:
    """After a yes that picked nothing. With one choice, the next yes picks it."""
    if len(question.readings) > 1:
        return Reading(QUESTION_BACK, answer="Say which.", question=question.as_json())
    answer = f"Shall I {_uncapitalised(question.choices[0].label)}?"
    return Reading(QUESTION_BACK, answer=answer, question=question.model_copy(update={"leads": True}).as_json())


def picked(sentence: Sentence, question: ReadingQuestion, *, is_yes: bool) -> Reading | None:
    place = 0 if is_yes and question.leads else _place_of(sentence.text, question)
    if place is None:
        place = _place_by_agent(sentence, question)
    if place is None or place >= len(question.readings):
        return None
    offered = question.readings[place]
    calls = tuple(Call(call.tool, call.arguments) for call in offered.calls)
    label = question.choices[: len(question.readings)][place].label
    return Reading(offered.intent, calls, offered.answer, offered.question, label)


def _place_of(text: str, question: ReadingQuestion) -> int | None:
    for place, choice in enumerate(question.choices):
        if text.strip().casefold() in (choice.text.strip().casefold(), choice.label.casefold()):
            return place
    words = [] if "?" in text else Utterance(text, limit=LONGEST_ANSWER).words
    telling = {word for word in words if word not in AROUND_AN_ANSWER}
    if len(telling) == 1 and telling <= ORDINALS.keys():
        return ORDINALS[telling.pop()]
    labels = [set(Utterance(choice.label).words) for choice in question.choices]
    places = [place for place, label in enumerate(labels) if telling <= label]
    if telling <= TO_AN_AGENT and len(places) != 1:
        places = [place for place, reading in enumerate(question.readings) if reading.intent in (WORK, "tell")]
    is_a_yes = question.leads and telling <= TO_AN_AGENT and places[:1] == [0] and "no" not in words  # "yeah, send it"
    return places[0] if telling and (len(places) == 1 or is_a_yes) else None


def agent_alone_in(sentence: Sentence) -> KnownAgent | None:
    """Of an answer such as "the one on the login bug"."""
    mentions = [mention for mention in sentence.mentions if mention.kind != Kind.PROJECT]
    if len(mentions) != 1 or len(mentions[0].agents) != 1:
        return None
    rest = sentence.said.words[: mentions[0].start] + sentence.said.words[mentions[0].end :]
    return mentions[0].agents[0] if AROUND_AN_ANSWER | {"is"} >= set(rest) and "?" not in sentence.text else None


def _place_by_agent(sentence: Sentence, question: ReadingQuestion) -> int | None:
    agent = agent_alone_in(sentence)
    each = [[call.arguments.get("agent") for call in reading.calls] for reading in question.readings]
    places = [place for place, agents in enumerate(each) if agent and agents == [agent.id]]
    return places[0] if len(places) == 1 else None


def _offering(readings: list[Reading], scene: Scene, **fields: Any) -> ReadingQuestion:
    by_label: dict[str, Reading] = {}
    for reading in readings:
        by_label.setdefault(label_of(reading, scene), reading)
    choices = []
    offered = []
    for label, one in list(by_label.items())[:MOST_CHOICES]:
        choices.append(Choice(_capitalised(label), _capitalised(wording_of(one, scene, in_full=True))))
        calls = [_pending(call) for call in one.calls]
        offered.append(OfferedReading(intent=one.intent, calls=calls, answer=one.answer, question=one.question))
    return ReadingQuestion(choices=choices, readings=offered, **fields)


def _shared_opening(labels: list[str]) -> str:
    columns = zip(*(label.split()[:-1] for label in labels), strict=False)
    return " ".join(words[0] for words in takewhile(lambda words: len(set(words)) == 1, columns))


def _pending(call: Call) -> PendingCall:
    return PendingCall(tool=call.tool, arguments=call.arguments)


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _uncapitalised(text: str) -> str:
    return text[:1].lower() + text[1:]
