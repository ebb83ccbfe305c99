import re
from datetime import timedelta

from routing.instant.clock import now_in, time_in, written_date
from routing.instant.command import Command
from routing.instant.matching.sentences import Match
from routing.instant.matching.words import listed
from routing.instant.sums.arithmetic import calculate
from routing.instant.sums.tokens import NotASum, tokens

# Dates, telephone numbers, hexadecimal and idioms look like sums, and "3!" may or may not be a factorial.
_LOOKALIKE = re.compile(r"\d+([-/])\d+\1\d+|\(?\d{3}\)?[- ]?\d{3}-\d{4}|\d{3}-\d{4}|0x\d+|24/7|9/11|50/50|20/20")
_RANGE_OR_SIZE = re.compile(r"[\d.]+[-x][\d.]+")


def how_are_you(match: Match) -> Command:
    working = [agent.name for agent in match.scene.agents if agent.state == "working"]
    if not working:
        return match.answer(match.intent.reply)
    verb = "is" if len(working) == 1 else "are"
    return match.answer(f"All good. {listed(working)} {verb} working.")


def time(match: Match) -> Command:
    place = match.get("place")
    if match.get("with_date"):
        there = now_in(match.scene.now, place)
        return match.answer(f"{time_in(there, place)} The date is {written_date(there)}.")
    return match.answer(time_in(match.scene.now, place))


def date(match: Match) -> Command | None:
    place = match.get("place")
    today = now_in(match.scene.now, place).date()
    distance = match.get("duration", timedelta())
    if match.get("past"):
        distance = -distance
    # "What day was it?" is about something said earlier.
    unplaced = not (distance or match.get("day")) and not {"was", "be"}.isdisjoint(match.said.words)
    if distance.seconds or (unplaced and "wondering" not in match.said.words):
        return None
    day = today + distance + timedelta(days=int(match.get("day", 0)))
    if day == today:
        opening = "It's"
    elif day > today:
        opening = "That will be"
    else:
        opening = "That was"
    where = f" {place.phrase}" if place else ""
    return match.answer(f"{opening} {written_date(day)}{where}.")


def a_sum(match: Match) -> Command | None:
    text = match.get("text").rstrip("?.,= ")
    if len(text) < 40 and _LOOKALIKE.fullmatch(text):
        return None
    if len(text) < 40 and _RANGE_OR_SIZE.fullmatch(text) and len(match.free_words) == len(match.said):
        return None
    try:
        result = calculate(text)
    except NotASum:
        return None
    except ValueError as error:
        # A factorial beyond our bounds is still a small job for a program.
        return None if "factorial" in match.free_words else match.answer(str(error))
    return match.answer(f"That's {result}.") if _has_a_step(text) else None


def _has_a_step(text: str) -> bool:
    """A number by itself, as in "what is 404" or "add 5", asks for no calculation."""
    found = tokens(text)
    numbers = sum(not isinstance(token, str) for token in found)
    functions = {"sqrt", "cbrt", "squared", "cubed", "factorial", "factorial_of", "double", "triple"}
    return numbers > 1 or not functions.isdisjoint(found)
