"""The clock and the calculator."""

from django.utils import timezone

from chat.errors import Refused
from chat.models import Preferences
from routing.instant import clock
from routing.instant.sums import arithmetic
from routing.tools.registry import Caller, Name, Outcome, Text, tool


@tool("reckoning", read_only=True)
def get_time(caller: Caller, place: Name = "") -> Outcome:
    """The time and date here, or the time in a city, country or time zone."""
    now = timezone.now().astimezone(Preferences.of(caller.user).zone)
    try:
        return Outcome(clock.tell_time(now, place), {"local": now.isoformat(timespec="seconds")})
    except ValueError as error:
        raise Refused(str(error)) from error


@tool("reckoning", read_only=True)
def calculate(caller: Caller, expression: Text) -> Outcome:
    """Work out arithmetic exactly, as in `(17.5 * 12) / 3`."""
    try:
        value = arithmetic.calculate(expression)
    except ValueError as error:
        raise Refused(str(error) or "That is not a sum.") from error
    return Outcome(f"That's {value}.", {"value": value})
