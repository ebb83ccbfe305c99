"""When a limit resets, from the words of an agent or its model service."""

import re
import time
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
SPAN = re.compile(r"(\d+(?:\.\d+)?) ?(ms|[smhd])(?:ec(?:ond)?|in(?:ute)?|(?:ou)?r|ay)?s?(?![a-z])")
AFTER = re.compile(rf"(?i:try again|retry|resets?) (?:in|after) (?P<spans>(?:{SPAN.pattern},? ?)+)")
# Codex gives this machine's time, with a date unless that is today.
AT = re.compile(r"[Tt]ry again at (?:(?P<day>\w{3} \d+)\w\w, (?P<year>\d{4}) )?(?P<time>\d+:\d\d [AP]M)")
# Claude Code names the zone, and gives a date only for a reset that is over a day away.
IN_ZONE = re.compile(
    r"resets (?:(?P<day>\w{3} \d+)(?:,| at) )?(?P<hour>\d+)(?P<minute>:\d\d)?(?P<half>[ap]m) \((?P<zone>[\w/+-]+)\)"
)
CUT_SECONDS = 59  # a time on the clock has none, and too early is worse than too late


def reset_in(cause: str) -> float | None:
    """In seconds since the epoch."""
    after = AFTER.search(cause)
    if after:
        return time.time() + sum(float(count) * SECONDS[unit] for count, unit in SPAN.findall(after["spans"]))
    try:
        minute = _on_our_clock(cause) or _in_its_zone(cause)
    except (ValueError, KeyError, OSError):  # no such time, or no such zone
        return None
    return minute.timestamp() + CUT_SECONDS if minute else None


def _on_our_clock(cause: str) -> datetime | None:
    at = AT.search(cause)
    if not at:
        return None
    day = f"{at['day']} {at['year']}" if at["day"] else time.strftime("%b %d %Y")
    return datetime.strptime(f"{day} {at['time']}", "%b %d %Y %I:%M %p").astimezone()


def _in_its_zone(cause: str) -> datetime | None:
    at = IN_ZONE.search(cause)
    if not at:
        return None
    zone = ZoneInfo(at["zone"])
    now = datetime.now(zone)
    day = at["day"] or f"{now:%b %d}"
    written = f"{day} {now.year} {at['hour']}{at['minute'] or ':00'} {at['half']}"
    minute = datetime.strptime(written, "%b %d %Y %I:%M %p").replace(tzinfo=zone)
    if minute.timestamp() + CUT_SECONDS >= now.timestamp():
        return minute
    return minute.replace(year=now.year + 1) if at["day"] else minute + timedelta(days=1)
