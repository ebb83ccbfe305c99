"""Checking a person's answers to the questions in an agent's request."""

import math
from typing import Any

from agents.runner.protocol import Question
from chat.errors import Refused


def checked_answers(questions: list[Question], values: dict[str, Any]) -> dict[str, Any]:
    """Each answer in the type that its question asks for."""
    answers = {}
    for question in questions:
        value = values.get(question.name)
        if value not in (None, "", []):
            answers[question.name] = _answer(question, value)
        elif question.required:
            raise Refused(f"“{question.label}” needs an answer.", code="bad_choice")
    return answers


def _answer(question: Question, value: Any) -> Any:
    picked = value if question.type == "array" and isinstance(value, list) else [value]
    offered = [option.id for option in question.options]
    if offered and any(one not in offered for one in picked):
        raise Refused(f"“{question.label}” does not offer that answer.", code="bad_choice")
    match question.type:
        case "number" | "integer":
            return _number(question, value)
        case "array":
            return picked
        case "boolean":
            return value in (True, "true")
        case _:
            return str(value)


def _number(question: Question, value: Any) -> float | int:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if question.type == "number" and math.isfinite(number):
        return number
    if question.type == "integer" and number.is_integer():
        return int(number)
    wanted = "number" if question.type == "number" else "whole number"
    raise Refused(f"“{question.label}” needs a {wanted}.", code="bad_choice")
