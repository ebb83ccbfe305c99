"""Moments as people say them."""

from datetime import datetime, time
from zoneinfo import ZoneInfo

from django.utils import timezone


def in_words(moment: datetime, zone: ZoneInfo) -> str:
    local = moment.astimezone(zone)
    days = (local.date() - timezone.now().astimezone(zone).date()).days
    day = {0: "today", 1: "tomorrow"}.get(days, f"on {local:%A, %B} {local.day}")
    return f"{day} at {on_the_clock(local.time())}"


def on_the_clock(at: time) -> str:
    return f"{at.hour % 12 or 12}:{at:%M %p}"
