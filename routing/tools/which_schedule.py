"""Which reminder, timer or recurring task some words mean."""

import re
from collections import Counter
from zoneinfo import ZoneInfo

from chat.utils.times import in_words
from routing.actions.memory import words
from routing.models import Schedule

TIMER = "Time is up"
LABEL_WORDS = 5
TIMERS = {"timer", "alarm", "countdown"}
TASKS = {"task", "job"}
KINDS = {*TIMERS, *TASKS, "reminder", "schedule", "scheduled", "recurring"}
FILLERS = {"a", "an", "the", "my", "our", "that", "this", "it", "one", "to", "about", "for", "of", "please", "cancel"}


def labels_of(schedules: list[Schedule], zone: ZoneInfo) -> dict[Schedule, str]:
    """The first words of each, with its time if that is all that tells it from another."""
    starts = {one: " ".join(one.text.split()[:LABEL_WORDS]).rstrip(".,?!") for one in schedules}
    counts = Counter(start.casefold() for start in starts.values())
    return {
        one: start if counts[start.casefold()] == 1 else f"{start} {in_words(one.due_at, zone)}"
        for one, start in starts.items()
    }


def names_a_subject(topic: str) -> bool:
    return bool(set(_words(topic)) - KINDS - FILLERS)


def schedules_meant(topic: str, labels: dict[Schedule, str]) -> list[Schedule]:
    said = _words(topic)
    by_id = [one for one in labels if said in ([str(one.pk)], ["id", str(one.pk)])]
    by_label = [one for one, label in labels.items() if said and _words(label) == said]
    if by_id or by_label:
        return by_id or by_label
    wanted = set(said) - FILLERS
    of_the_kind = _of_the_kind(wanted, list(labels))
    if not names_a_subject(topic):
        # “The job” may be a recurring task, or the reminder of a job interview.
        return list(dict.fromkeys(of_the_kind + _having(wanted, list(labels))))
    found = _having(wanted, list(labels)) or _having(wanted - KINDS, list(labels))
    # A timer has no words of its own, so “the pasta timer” can be any.
    return found or (of_the_kind if wanted & TIMERS else [])


def _of_the_kind(wanted: set[str], schedules: list[Schedule]) -> list[Schedule]:
    timers = [one for one in schedules if one.text == TIMER]
    if wanted & TIMERS:
        return timers
    if wanted & TASKS:
        return [one for one in schedules if one.directory]
    if "reminder" in wanted:
        return [one for one in schedules if not one.directory and one not in timers] or timers
    return schedules


def _having(wanted: set[str], schedules: list[Schedule]) -> list[Schedule]:
    """Small words count only if there are no others, as in “CI”."""
    wanted = {word for word in wanted if words(word)} or wanted
    return [one for one in schedules if wanted <= set(_words(one.text))]


def _words(text: str) -> list[str]:
    found = re.findall(r"\w+", text[:5000].casefold())
    return [word if word in FILLERS else word.removesuffix("s") for word in found]
