"""Reminders and recurring tasks. Each fires once: its row moves on in the same transaction as its effect."""

from datetime import datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from agents.actions.spawn import Order, check_order, place_order
from chat.actions import post_notice
from chat.errors import Refused
from chat.models import Preferences
from chat.payloads import News
from routing.instant.shell import explicit_command
from routing.models import Schedule


def schedules_of(user: User) -> QuerySet[Schedule]:
    return Schedule.objects.filter(conversation__owner=user).order_by("due_at")


def next_time(cron: str, zone: ZoneInfo) -> datetime:
    try:
        if len(cron.split()) != 5:
            raise CronSimError("It needs five fields")
        return next(CronSim(cron, timezone.now().astimezone(zone)))
    except (CronSimError, StopIteration) as error:
        raise Refused(f"“{cron}” is not a cron expression that ever comes due. {error}") from error


def in_words(moment: datetime, zone: ZoneInfo) -> str:
    local = moment.astimezone(zone)
    days = (local.date() - timezone.now().astimezone(zone).date()).days
    day = {0: "today", 1: "tomorrow"}.get(days, f"on {local:%A, %B} {local.day}")
    return f"{day} at {local.hour % 12 or 12}:{local:%M %p}"


def order_for(task: str, directory: str, key: str = "") -> Order:
    # “Run git fetch” needs no coding agent.
    command = explicit_command(task[4:]) if task.lower().startswith("run ") else None
    if command:
        return Order(directory, command, "shell", task_key=key, unattended=True, in_words=False)
    return Order(directory, task, task_key=key, unattended=True, in_words=True)


def fire_due() -> None:
    for schedule in Schedule.objects.filter(due_at__lte=timezone.now()).select_related("conversation__owner"):
        if schedule.directory:
            _start_task(schedule)
        else:
            _tell(schedule, f"Reminder: {schedule.text}", News.REMINDER)


def _start_task(schedule: Schedule) -> None:
    conversation = schedule.conversation
    try:
        order = order_for(schedule.text, schedule.directory, f"schedule {schedule.pk}")
        checked = check_order(conversation.owner, order)
        with transaction.atomic():
            if _move_on(schedule):
                place_order(conversation.owner, conversation, checked)
    except Refused as error:
        if error.code != "offline":  # it then fires when the machine is back
            _tell(schedule, f"The scheduled task “{schedule.text}” could not start. {error}", News.FAILED)


@transaction.atomic
def _tell(schedule: Schedule, text: str, event: News) -> None:
    if _move_on(schedule):
        post_notice(schedule.conversation, text, event=event)


def _move_on(schedule: Schedule) -> bool:
    """The next time is counted from now, so all the times that a sleep has missed fire as one."""
    row = Schedule.objects.filter(pk=schedule.pk, due_at=schedule.due_at)
    if not schedule.cron:
        deleted, _ = row.delete()
        return bool(deleted)
    zone = Preferences.of(schedule.conversation.owner).zone
    return bool(row.update(due_at=next_time(schedule.cron, zone)))
