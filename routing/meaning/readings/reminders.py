"""When to remind the user, and of what."""

from dataclasses import dataclass

from routing.context import Situation
from routing.instant.handlers.schedules import cron_of, moment_of
from routing.instant.matching.sentences import INTENTS, Match
from routing.instant.matching.templates import Fill
from routing.meaning.reading import Reading, calling
from routing.meaning.readings.memory import topic_in
from routing.meaning.sentence import Sentence
from routing.meaning.words import FILLERS, WORDS, is_a_number, phrase_at, skip, text_of
from routing.questions import ReminderQuestion
from routing.tools.which_schedule import TIMER, TIMERS

AROUND = WORDS["reminding"] | FILLERS
LINKS = frozenset({"to", "that", "about", "of"})
VERBS = frozenset({"remind", "reminder", "ping", "nudge", "forget", "timer", "alarm", "shout", "poke", "buzz", "alert"})
REPEATS = frozenset({"every", "each", "daily", "everyday", "hourly", "weekdays", "weekends"})
REMIND = next(intent for intent in INTENTS if intent.name == "remind")


@dataclass(frozen=True)
class Piece:
    start: int
    end: int
    fills: tuple[Fill, ...]


def remind(sentence: Sentence, situation: Situation) -> list[Reading]:
    said = sentence.said
    opening, start = _opening(sentence)
    closing = _closing(sentence, start, opening)
    pieces = opening + closing
    about = text_of(said, start, closing[0].start if closing else _before_thanks(sentence, start)).rstrip(".?!")
    when = " ".join(text_of(said, piece.start, piece.end).rstrip(".?!") for piece in pieces)
    timing = {} if _has_more_time(sentence, pieces, start) else _timing(sentence, pieces)
    if not timing and not sentence.has(*VERBS, "me", "reminded", "set"):
        return []
    if not timing:
        return [_asking("When shall I remind you?", when="", about=about)]
    is_a_timer = sentence.has(*TIMERS, "wake", "ping", "nudge", "shout", "buzz", "poke") and "cron" not in timing
    if not (about or is_a_timer):
        return [_asking("What shall I remind you about?", when=when, about="")]
    return [calling("remind", "remind", {"text": about or TIMER} | timing)]


def completed(question: ReminderQuestion, sentence: Sentence, situation: Situation) -> Reading | None:
    """The reminder, if the sentence gives the part that was missing."""
    said = sentence.said
    answer = text_of(said, skip(said, 0, WORDS["hesitations"] | LINKS | {"okay"}))
    about = question.about or (answer if question.when else "")
    whens = [question.when] if question.when else [answer, f"at {answer}"]
    for when in whens:
        timed = Sentence(when, sentence.scene)
        pieces, end = _opening(timed)
        timing = _timing(timed, pieces) if end == len(timed.said) else {}
        if timing and about:
            return calling("remind", "remind", {"text": about.rstrip(".?!")} | timing)
        if timing:
            return _asking("What shall I remind you about?", when=when, about="")
    return None


def at_another_time(earlier: Sentence, new: Sentence, situation: Situation) -> Reading | None:
    """A number alone takes the place of the earlier one, so "thirty" after "in twenty minutes" is minutes."""
    was = next((reading for reading in remind(earlier, situation) if reading.calls), None)
    if not (was and earlier.has(*VERBS)):
        return None
    numbers = [at for at, word in enumerate(earlier.said.words) if is_a_number(word)]
    if not (numbers and new.text and all(map(is_a_number, new.said.words))):
        is_once = "at" in was.calls[0].arguments
        question = ReminderQuestion(when="", about=was.calls[0].arguments["text"])
        return completed(question, new, situation) if is_once else None
    end = next(at for at in range(numbers[0], len(earlier.said) + 1) if at not in numbers)
    changed = Sentence(earlier.said.replacing(numbers[0], end, new.text.rstrip(".!")), earlier.scene)
    return next((reading for reading in remind(changed, situation) if reading.calls), None)


def cancel(sentence: Sentence, situation: Situation) -> list[Reading]:
    kind = "timer" if sentence.has(*TIMERS) else "reminder" if sentence.has("reminder") else ""
    subject = topic_in(sentence.said, WORDS["scheduling"])
    just_set = situation.recent.kept if situation.recent.intent == "remind" and not subject else ""
    return [calling("cancel_schedule", "cancel_schedule", {"topic": just_set or f"{subject} {kind}".strip()})]


def _opening(sentence: Sentence) -> tuple[list[Piece], int]:
    """The times that come before the reminder's own words, and where those begin."""
    said = sentence.said
    pieces: list[Piece] = []
    at = 0
    while at < len(said):
        end, fills = phrase_at(sentence.search, "<time_piece>", at)
        has_asked = bool(pieces) or not VERBS.isdisjoint(said.words[:at])
        if end > at:
            pieces.append(Piece(at, end, fills))
            at = end
        elif said.word(at) in LINKS and has_asked and said.word(at + 1) not in VERBS | {"be"}:
            return pieces, at + 1
        elif said.word(at) in AROUND | LINKS | WORDS["times"] | {"be", "reminded"}:
            at += 1
        else:
            break
    while at and pieces and at > pieces[-1].end and at < len(said) and said.word(at - 1) not in VERBS | {"me", "for"}:
        at -= 1
    return pieces, at


def _closing(sentence: Sentence, start: int, opening: list[Piece]) -> list[Piece]:
    """The times that end the sentence, unless they say again what its opening did."""
    said = sentence.said
    taken = {fill.slot for piece in opening for fill in piece.fills}
    for first in range(start + 1, len(said)):
        pieces, end = _run_from(sentence, first)
        slots = {fill.slot for piece in pieces for fill in piece.fills}
        clashes = taken and (slots & taken or "duration" in slots | taken or "clock" in taken)
        if pieces and end == len(said) and not clashes:
            return pieces
    return []


def _run_from(sentence: Sentence, at: int) -> tuple[list[Piece], int]:
    """Times in a row, and how far the words of asking go on after them."""
    said = sentence.said
    pieces: list[Piece] = []
    while at < len(said):
        end, fills = phrase_at(sentence.search, "<time_piece>", at)
        if end > at:
            pieces.append(Piece(at, end, fills))
        elif not pieces or said.word(at) not in AROUND | {"about", "it", "that", "then"}:
            break
        at = max(end, at + 1)
    return pieces, at


def _before_thanks(sentence: Sentence, start: int) -> int:
    said = sentence.said
    ends = [at for at in range(start + 1, len(said)) if said.pause_at(at) or said.word(at) == "please"]
    return next((at for at in ends if skip(said, at, AROUND) == len(said)), len(said))


def _has_more_time(sentence: Sentence, pieces: list[Piece], start: int) -> bool:
    """As in "at 9 next month", of which only a part was understood."""
    said = sentence.said
    read = {at for piece in pieces for at in range(piece.start, piece.end)}
    unread = [at for at, word in enumerate(said.words) if word in WORDS["times"] and at not in read]
    is_dated = any(word[0].isdigit() and word.endswith(("st", "nd", "rd", "th")) for word in said.words)
    has_no_day = {"day", "weekday", "duration", "days"}.isdisjoint(fill.slot for one in pieces for fill in one.fills)
    return any(at < start for at in unread) or (has_no_day and (is_dated or bool(unread)))


def _timing(sentence: Sentence, pieces: list[Piece]) -> dict[str, str]:
    if not pieces:
        return {}
    said = sentence.said
    match = Match(REMIND, tuple(fill for piece in pieces for fill in piece.fills), said, sentence.scene)
    if any(REPEATS.intersection(said.words[piece.start : piece.end]) for piece in pieces):
        cron = cron_of(match)
        return {"cron": cron} if cron else {}
    moment = moment_of(match)
    return {"at": moment.isoformat(timespec="seconds")} if moment else {}


def _asking(text: str, *, when: str, about: str) -> Reading:
    question = ReminderQuestion(when=when, about=about).as_json()
    return Reading("remind", answer=text, question=question, label="set a reminder")
