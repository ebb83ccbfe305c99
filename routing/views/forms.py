"""What the Settings page and the header post."""

from collections.abc import Iterable
from typing import Any
from zoneinfo import available_timezones

from django.core.exceptions import ValidationError

from chat.actions import checked_url
from chat.models import Mode
from chat.utils.forms import Choice, PostedForm, Text

LONGEST_MODEL_NAME = 200
LONGEST_KEY = 1000


def _time_zones() -> Iterable[tuple[str, str]]:
    return [(zone, zone) for zone in available_timezones()]


class ModeForm(PostedForm):
    mode = Choice(choices=Mode.choices, refusal=f"The mode must be one of: {', '.join(Mode.values)}.")


class TimeZoneForm(PostedForm):
    time_zone = Choice(choices=_time_zones, refusal="There is no such time zone.")


class UseAgentForm(PostedForm):
    provider = Text()


class ModelSettingsForm(PostedForm):
    name = Text(strip=True)
    url = Text(strip=True)
    key = Text(strip=True)
    small = Text()

    def clean_small(self) -> bool:
        """Ticked if it was sent at all, whatever its value."""
        return "small" in self.data

    def clean(self) -> dict[str, Any]:
        fields = self.cleaned_data
        is_printable = all(fields[name].isprintable() for name in ("name", "url", "key"))
        fits = len(fields["name"]) <= LONGEST_MODEL_NAME and len(fields["key"]) <= LONGEST_KEY
        if not (is_printable and fits and fields["key"].isascii()):
            raise ValidationError("One of the fields is too long, or holds a character that it cannot have.")
        checked_url(fields["url"])
        return fields
