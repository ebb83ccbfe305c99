"""Reminders and recurring tasks, in the user's time zone."""

from datetime import datetime, timedelta
from pathlib import PurePath
from typing import Annotated

from django.utils import timezone
from pydantic import Field

from agents.actions.spawn import check_order
from chat.actions import check_text
from chat.errors import NotFound, Refused
from chat.models import Preferences
from chat.utils.times import in_words
from chat.utils.words import listed
from routing.actions.schedules import next_time, order_for, repeats_in_words, schedules_of
from routing.instant.command import MOST_CHOICES
from routing.models import Schedule
from routing.questions import Choice, ChoiceQuestion
from routing.tools.phrases import gist, quoted_list
from routing.tools.registry import Caller, Name, Outcome, Text, tool
from routing.tools.which_schedule import TIMER, labels_of, names_a_subject, schedules_meant

UNATTENDED = "It may do only what you have always allowed."


@tool("memory")
def remind(
    caller: Caller,
    text: Name,
    at: Annotated[datetime | None, Field(description="ISO 8601; local unless it has an offset")] = None,
    cron: Annotated[str, Field(max_length=100, description="Only if it repeats: five fields, in local time")] = "",
) -> Outcome:
    """Remind the user at a time. With `cron` it repeats, and `at` is needed only to put off its start."""
    zone = Preferences.of(caller.user).zone
    if at:
        at = at if at.tzinfo else at.replace(tzinfo=zone)
        if not timedelta(minutes=-1) < at - timezone.now() < timedelta(days=3650):
            raise Refused("The time must be in the future, and within ten years.")
    cron = cron.strip()
    due = next_time(cron, zone, at) if cron else at
    if not due:
        raise Refused("Say when: give `at`, or `cron` for a reminder that repeats.")
    when = in_words(due, zone)
    if cron:
        when = f"{repeats_in_words(cron)}, starting {when}"
    schedule = caller.conversation.schedules.create(text=check_text(text), cron=cron, due_at=due)
    about = "" if text == TIMER else f": “{gist(text, 200)}”"
    return Outcome(f"I'll remind you {when}{about}.", {"scheduleId": str(schedule.pk)})


@tool("memory")
def schedule_task(caller: Caller, task: Text, directory: Name, cron: Annotated[str, Field(max_length=100)]) -> Outcome:
    """Have an agent do a task again and again, by a five-field cron expression in local time. Nobody is there to
    approve, so the agent may do only what the user has always allowed in that project."""
    zone = Preferences.of(caller.user).zone
    due = next_time(cron, zone)
    order = order_for(check_text(task), directory)
    folder = check_order(caller.user, order).site.directory
    schedule = caller.conversation.schedules.create(text=task, directory=folder, cron=cron, due_at=due)
    say = f"Scheduled in {PurePath(folder).name}, first {in_words(due, zone)}. {UNATTENDED}"
    return Outcome(say, {"scheduleId": str(schedule.pk)})


@tool("memory", read_only=True)
def list_schedules(caller: Caller) -> Outcome:
    """List the reminders and recurring tasks, soonest first."""
    zone = Preferences.of(caller.user).zone
    spoken = []
    rows = []
    for one in schedules_of(caller.user):
        when = in_words(one.due_at, zone)
        spoken.append(f"“{one.text}” next {when}" if one.cron else f"“{one.text}” {when}")
        rows.append({"scheduleId": str(one.pk), "text": one.text, "cron": one.cron, "dueAt": one.due_at.isoformat()})
    say = f"You have {listed(spoken)}." if spoken else "Nothing is scheduled."
    return Outcome(say, {"schedules": rows})


@tool("memory")
def cancel_schedule(
    caller: Caller, topic: Annotated[Name, Field(description="Words from its text, or its id")] = ""
) -> Outcome:
    """Cancel one reminder, timer or recurring task. The user is asked which, if several fit."""
    schedules = list(schedules_of(caller.user))
    labels = labels_of(schedules, Preferences.of(caller.user).zone)
    found = schedules_meant(topic, labels)
    if not found:
        raise NotFound(f"Nothing is scheduled about {topic}." if names_a_subject(topic) else "There is none to cancel.")
    if len(found) == 1:
        found[0].delete()
        return Outcome("Cancelled the timer." if found[0].text == TIMER else f"Cancelled “{found[0].text}”.")
    if caller.kind == "api" and names_a_subject(topic):
        texts = quoted_list([one.text for one in found])
        raise Refused(f"Several match: {texts}. Say more, or use the Memory page.")
    return _which_of(found, labels)


def _which_of(found: list[Schedule], labels: dict[Schedule, str]) -> Outcome:
    # A choice goes by its id: a reminder's own words could be routed as a task.
    choices = [Choice(labels[one], f"Cancel the ID {one.pk} reminder") for one in found[:MOST_CHOICES]]
    say = "Which one?" if len(found) == len(choices) else f"Which one? These are the next of {len(found)}."
    result = {"choices": [choice.label for choice in choices]}
    return Outcome(say, result, question=ChoiceQuestion(choices=choices).as_json())
