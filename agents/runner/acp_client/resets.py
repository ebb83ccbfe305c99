"""When a limit resets, from the words of an agent or its model service."""

import re
import time
from datetime import datetime

SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
SPAN = re.compile(r"(\d+(?:\.\d+)?) ?(ms|[smhd])(?:ec(?:ond)?|in(?:ute)?|(?:ou)?r|ay)?s?(?![a-z])")
AFTER = re.compile(rf"(?i:try again|retry|resets?) (?:in|after) (?P<spans>(?:{SPAN.pattern},? ?)+)")
# Codex gives this machine's time, with a date unless that is today.
AT = re.compile(r"[Tt]ry again at (?:(?P<day>\w{3} \d+)\w\w, (?P<year>\d{4}) )?(?P<time>\d+:\d\d [AP]M)")


def reset_in(cause: str) -> float | None:
    """In seconds since the epoch."""
    after = AFTER.search(cause)
    if after:
        return time.time() + sum(float(count) * SECONDS[unit] for count, unit in SPAN.findall(after["spans"]))
    at = AT.search(cause)
    if not at:
        return None
    day = f"{at['day']} {at['year']}" if at["day"] else time.strftime("%b %d %Y")
    try:
        minute = datetime.strptime(f"{day} {at['time']}", "%b %d %Y %I:%M %p").astimezone()
    except ValueError:
        return None
    return minute.timestamp() + 59  # the seconds are cut off, and too early is worse than too late
