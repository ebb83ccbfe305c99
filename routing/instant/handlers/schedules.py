from datetime import UTC, datetime, time, timedelta
from itertools import pairwise

from routing.instant.command import Command
from routing.instant.files import WORDS
from routing.instant.handlers.memory import holds_a_task
from routing.instant.matching.sentences import Match
from routing.instant.slots.projects import find_project

_USUAL_HOURS = {None: 9, "morning": 9, "afternoon": 14, "evening": 18, "night": 20}


def remind(match: Match) -> Command | None:
    words = match.free_words
    if holds_a_task(match) or _has_another_time(words) or (words and words[-1] in WORDS["dangling"]):
        return None
    moment = moment_of(match)
    if moment is None:
        return None
    text = match.get("text", "Time is up").rstrip(".,?!")
    return match.call("remind", {"text": text, "at": moment.isoformat(timespec="seconds")})


def _has_another_time(words: list[str]) -> bool:
    if not WORDS["times"].isdisjoint(words):
        return True
    after_at = [after for word, after in pairwise(words) if word == "at"]
    return any(word[0].isdigit() or word in WORDS["numbers"] for word in after_at)


def _times(match: Match) -> list[time]:
    part = match.get("part_of_day")
    if not part and match.get("tonight"):
        part = "night"
    clock = match.get("clock")
    return clock.readings(part) if clock else [time(_USUAL_HOURS[part])]


def moment_of(match: Match) -> datetime | None:
    now = match.scene.now
    length = match.get("duration")
    if length:
        # Across a change of the clocks, "in two hours" is elapsed time and "in two days" is the same time of day.
        if length.seconds:
            return (now.astimezone(UTC) + length).astimezone(now.tzinfo)
        return now + length
    times = _times(match)
    weekday = match.get("weekday")
    named_day = match.get("day")
    is_before_dawn = times[0].hour < 6
    # "Tomorrow night at 1" and "Friday at midnight" can each mean two dates.
    is_night = match.get("part_of_day") == "night" or times[0].hour == 0
    if (weekday or named_day) and is_before_dawn and is_night:
        return None
    if weekday:
        ahead = (int(weekday) - now.isoweekday()) % 7
        days = [ahead or 7]
        times = times[:1]
    elif match.get("tonight"):
        days = [1 if is_before_dawn else 0]
    elif named_day:
        days = [int(named_day)]
        if days != [0]:
            times = times[:1]
    else:
        days = [0, 1]
    dates = [now.date() + timedelta(days=day) for day in days]
    moments = [datetime.combine(date, at, now.tzinfo) for date in dates for at in times]
    if len(times) > 1:
        # "At two" is in the small hours only for someone who is up near then.
        moments = [moment for moment in moments if moment.hour >= 6 or moment - now < timedelta(hours=6)]
    return min((moment for moment in moments if moment > now), default=None)


def schedule(match: Match) -> Command | None:
    task = match.get("text").rstrip(",")
    words = match.free_words
    if words[0] not in WORDS["work"] or words[0] == "remind" or _has_another_time(words):
        return None
    project = match.get("project") or find_project(task, match.scene.projects)
    if not project and words[0] == "run" and match.get("clock") and "in" not in words:
        project = match.scene.last_project
    cron = cron_of(match)
    if not project or not cron:
        return None
    return match.call("schedule_task", {"task": task, "directory": project, "cron": cron})


def cron_of(match: Match) -> str | None:
    if match.get("hourly"):
        return "0 * * * *"
    length = match.get("duration")
    if length:
        # Cron counts from the top of the hour or the day, so only lengths that divide those repeat evenly.
        minutes, seconds = divmod(int(length.total_seconds()), 60)
        if not seconds and minutes < 60 and 60 % minutes == 0:
            return f"*/{minutes} * * * *"
        if not seconds and minutes % 60 == 0 and minutes < 1440 and 1440 % minutes == 0:
            return f"0 */{minutes // 60} * * *"
        return None
    at = _times(match)[0]
    days = ",".join(dict.fromkeys(match.all("weekday"))) or match.get("days", "*")
    return f"{at.minute} {at.hour} * * {days}"
