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
from routing.tools.phrases import listed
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
    due, folder = next_time(cron, zone), check_order(caller.user, order_for(check_text(task), directory)).site.directory
    schedule = caller.conversation.schedules.create(text=task, directory=folder, cron=cron, due_at=due)
    say = f"Scheduled in {PurePath(folder).name}, first {in_words(due, zone)}. {UNATTENDED}"
    return Outcome(say, {"scheduleId": str(schedule.pk)})


@tool("memory", read_only=True)
def list_schedules(caller: Caller) -> Outcome:
    """List the reminders and recurring tasks, soonest first."""
    zone, found = Preferences.of(caller.user).zone, list(schedules_of(caller.user))
    spoken = [f"“{one.text}” {'next ' * bool(one.cron)}{in_words(one.due_at, zone)}" for one in found]
    rows = [{"scheduleId": str(s.pk), "text": s.text, "cron": s.cron, "dueAt": s.due_at.isoformat()} for s in found]
    return Outcome(f"You have {listed(spoken)}." if found else "Nothing is scheduled.", {"schedules": rows})


@tool("memory")
def cancel_schedule(
    caller: Caller, topic: Annotated[Name, Field(description="Words from its text, or its id")]
) -> Outcome:
    """Cancel one reminder or recurring task."""
    wanted, mine = words(topic), list(schedules_of(caller.user))
    found = [one for one in mine if str(one.pk) == topic] or [
        one for one in mine if wanted and wanted <= words(one.text)
    ]
    if not found:
        raise NotFound(f"Nothing is scheduled about {topic}.")
    if found[1:]:
        raise Refused(f"Several match: {listed([f'“{one.text}”' for one in found])}. Say more, or use the Memory page.")
    found[0].delete()
    return Outcome(f"Cancelled “{found[0].text}”.")
