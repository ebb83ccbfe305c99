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
from routing.actions.memory import words
from routing.actions.schedules import in_words, next_time, order_for, schedules_of
from routing.tools.phrases import listed, quoted_list
from routing.tools.registry import Caller, Name, Outcome, Text, tool

UNATTENDED = "It may do only what you have always allowed."


@tool("memory")
def remind(
    caller: Caller, text: Name, at: Annotated[datetime, Field(description="ISO 8601; local unless it has an offset")]
) -> Outcome:
    """Remind the user once, at a time."""
    zone = Preferences.of(caller.user).zone
    at = at if at.tzinfo else at.replace(tzinfo=zone)
    if not timedelta(minutes=-1) < at - timezone.now() < timedelta(days=3650):
        raise Refused("The time must be in the future, and within ten years.")
    schedule = caller.conversation.schedules.create(text=check_text(text), due_at=at)
    return Outcome(f"I'll remind you {in_words(at, zone)}.", {"scheduleId": str(schedule.pk)})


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
    caller: Caller, topic: Annotated[Name, Field(description="Words from its text, or its id")]
) -> Outcome:
    """Cancel one reminder or recurring task."""
    wanted = words(topic)
    schedules = list(schedules_of(caller.user))
    found = [one for one in schedules if str(one.pk) == topic]
    if wanted and not found:
        found = [one for one in schedules if wanted <= words(one.text)]
    if not found:
        raise NotFound(f"Nothing is scheduled about {topic}.")
    if len(found) > 1:
        texts = quoted_list([one.text for one in found])
        raise Refused(f"Several match: {texts}. Say more, or use the Memory page.")
    found[0].delete()
    return Outcome(f"Cancelled “{found[0].text}”.")
