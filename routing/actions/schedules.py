"""Reminders and recurring tasks. Each fires once: its row moves on in the same transaction as its effect."""

from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from agents.actions.spawn import Order, check_order, place_order
from chat.actions import post_notice, set_preferences
from chat.errors import Refused
from chat.models import Preferences
from chat.payloads import News
from chat.utils.times import on_the_clock
from routing.instant.shell import explicit_command
from routing.models import Schedule

DAYS = {
    "*": "day", "1-5": "weekday", "0,6": "Saturday and Sunday", "0": "Sunday", "1": "Monday", "2": "Tuesday",
    "3": "Wednesday", "4": "Thursday", "5": "Friday", "6": "Saturday", "7": "Sunday",
}  # fmt: skip


def schedules_of(user: User) -> QuerySet[Schedule]:
    return Schedule.objects.filter(conversation__owner=user).order_by("due_at")


def next_time(cron: str, zone: ZoneInfo, not_before: datetime | None = None) -> datetime:
    after = timezone.now()
    if not_before:
        after = max(after, not_before.astimezone(UTC) - timedelta(seconds=1))
    try:
        if len(cron.split()) != 5:
            raise CronSimError("It needs five fields")
        return next(CronSim(cron, after.astimezone(zone)))
    except (CronSimError, StopIteration) as error:
        raise Refused(f"“{cron}” is not a cron expression that ever comes due. {error}") from error


@transaction.atomic
def set_time_zone(user: User, name: str) -> None:
    """What repeats keeps its time of day, and so moves. A single reminder keeps its moment, and what is due fires."""
    before = Preferences.of(user).zone
    set_preferences(user, time_zone=name)
    zone = Preferences.of(user).zone
    now = timezone.now()
    for schedule in schedules_of(user).exclude(cron="").filter(due_at__gt=now):
        was_put_off = schedule.due_at > next_time(schedule.cron, before)
        start = schedule.due_at.astimezone(before).replace(tzinfo=zone) if was_put_off else None
        row = Schedule.objects.filter(pk=schedule.pk, due_at=schedule.due_at)
        row.update(due_at=next_time(schedule.cron, zone, start))


def repeats_in_words(cron: str) -> str:
    minute, hour, *date, weekdays = cron.split()
    days = _days_in_words(weekdays)
    if minute.isdigit() and hour.isdigit() and date == ["*", "*"] and days:
        return f"every {days} at {on_the_clock(time(int(hour), int(minute)))}"
    if minute.startswith("*/") and {hour, *date, weekdays} == {"*"}:
        return f"every {minute[2:]} minutes"
    explained = CronSim(cron, timezone.now()).explain()
    return explained[0].lower() + explained[1:]


def _days_in_words(weekdays: str) -> str:
    days = [weekdays] if weekdays in DAYS else weekdays.split(",")
    return " and ".join(DAYS[day] for day in days) if all(day in DAYS for day in days) else ""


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
