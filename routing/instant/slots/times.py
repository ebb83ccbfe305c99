"""Times of day and lengths of time, as people say them."""

import re
from collections.abc import Iterator
from datetime import time, timedelta
from fractions import Fraction
from typing import NamedTuple

from routing.instant.slots.numbers import numbers_at

_SECONDS = {"second": 1, "sec": 1, "minute": 60, "min": 60, "hour": 3600, "hr": 3600, "day": 86400, "week": 604800}
_LONGEST = 100 * 365 * 86400
_WRITTEN = re.compile(r"([0-9]{1,2})(?:[:.]?([0-9]{2}))?")


class Clock(NamedTuple):
    hour: int
    minute: int
    settled: bool  # whether it is known to be before or after noon

    def readings(self, part_of_day: str | None) -> list[time]:
        """What it can mean, the likeliest in a working day first."""
        if self.settled:
            return [time(self.hour, self.minute)]
        early = time(self.hour % 12, self.minute)
        late = time(self.hour % 12 + 12, self.minute)
        if part_of_day == "morning" or (part_of_day == "night" and early.hour < 6):
            return [early]
        if part_of_day:
            return [late]
        return [early, late] if early.hour >= 7 else [late, early]


def clocks_at(words: list[str], at: int) -> Iterator[tuple[int, Clock]]:
    if words[at] in ("noon", "midday", "midnight"):
        yield at + 1, Clock(0 if words[at] == "midnight" else 12, 0, True)
    for end, hour, minute in _hours_and_minutes(words, at):
        if hour > 23 or minute > 59:
            continue
        if words[end : end + 1] in (["o'clock"], ["oclock"]):
            end += 1
        yield end, Clock(hour, minute, hour > 12 or words[at].startswith("0"))
        if words[end : end + 1] in (["am"], ["pm"]) and 1 <= hour <= 12:
            offset = 12 if words[end] == "pm" else 0
            yield end + 1, Clock(hour % 12 + offset, minute, True)


def _hours_and_minutes(words: list[str], at: int) -> Iterator[tuple[int, int, int]]:
    written = _WRITTEN.fullmatch(words[at])
    if written and (written[2] or words[at].startswith("0")):
        yield at + 1, int(written[1]), int(written[2] or 0)
    elif words[at : at + 2] in (["half", "past"], ["quarter", "past"]):
        for end, hour in _whole_numbers(words, at + 2):
            yield end, hour, 30 if words[at] == "half" else 15
    elif words[at] == "half" and words[at - 1 : at] == ["at"]:
        yield from ((end, hour, 30) for end, hour in _whole_numbers(words, at + 1))
    else:
        for end, hour in _whole_numbers(words, at):
            yield end, hour, 0
            yield from ((last, hour, minute) for last, minute in _whole_numbers(words, end) if minute >= 10)


def _whole_numbers(words: list[str], at: int) -> Iterator[tuple[int, int]]:
    return ((end, int(value)) for end, value in numbers_at(words, at) if value.denominator == 1)


def durations_at(words: list[str], at: int) -> Iterator[tuple[int, timedelta]]:
    for end, seconds in _lengths(words, at):
        next_at = end + 1 if words[end : end + 1] == ["and"] else end
        # As in "an hour and ten minutes".
        longer = [(last, seconds + extra) for last, extra in _lengths(words, next_at) if extra < seconds]
        for last, total in [(end, seconds), *longer]:
            if 1 <= total <= _LONGEST:
                yield last, timedelta(seconds=round(total))


def _lengths(words: list[str], at: int) -> Iterator[tuple[int, Fraction]]:
    counts = list(numbers_at(words, at))
    if words[at : at + 1] in (["a"], ["an"]):
        counts.append((at + 1, Fraction(1)))
    if words[at : at + 2] in (["half", "an"], ["half", "a"], ["a", "half"]):
        counts.append((at + 2, Fraction(1, 2)))
    half = ["and", "a", "half"]
    for end, count in counts:
        if words[end : end + 3] == half:
            end += 3
            count += Fraction(1, 2)
        if words[end : end + 1] == ["-"]:
            end += 1
        unit = _SECONDS.get(words[end].removesuffix("s")) if end < len(words) else None
        if unit:
            yield end + 1, count * unit
            if words[end + 1 : end + 4] == half:
                yield end + 4, (count + Fraction(1, 2)) * unit
