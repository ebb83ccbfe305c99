"""What our forms share. A field may be left out, and bad input is refused in one sentence."""

from typing import Any

from django import forms
from django.http import HttpRequest

from chat.errors import Refused


class PostedForm(forms.Form):
    @classmethod
    def read(cls, request: HttpRequest) -> dict[str, Any]:
        """The cleaned fields, or a refusal with the first error."""
        form = cls(request.POST)
        if not form.is_valid():
            first_errors = next(iter(form.errors.values()))
            raise Refused(str(first_errors[0]))
        return form.cleaned_data


class Text(forms.CharField):
    """Any characters, a null too: the action that takes the text knows what it may hold, and words the refusal."""

    def __init__(self, *, strip: bool = False, **options: Any) -> None:
        options.setdefault("required", False)
        super().__init__(strip=strip, **options)
        self.validators = []


class TextList(forms.Field):
    """Every value that was sent under the name."""

    widget = forms.MultipleHiddenInput


class Choice(forms.ChoiceField):
    """Refused in the same words whether it is missing or wrong."""

    def __init__(self, *, refusal: str, **options: Any) -> None:
        super().__init__(error_messages={"required": refusal, "invalid_choice": refusal}, **options)


class YesOrNo(Text):
    """True for one word, False for another, and None for anything else."""

    def __init__(self, *, yes: str, no: str) -> None:
        super().__init__()
        self.meanings = {yes: True, no: False}

    def clean(self, value: Any) -> bool | None:
        return self.meanings.get(super().clean(value))
