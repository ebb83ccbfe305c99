"""JSON from outside."""

import json
import re
from typing import Any

from pydantic import ValidationError

from chat import limits
from chat.errors import Refused

UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def json_of(text: str | bytes) -> Any:
    """Empty text counts as an empty object. The result can be stored as it is."""
    try:
        value = json.loads(text.strip() or "{}", parse_constant=_no_constant)
    except (ValueError, RecursionError) as error:
        raise Refused("That is not valid JSON.", code="bad_json") from error
    level = [value]
    for _ in range(limits.NESTING):
        level = _items_inside(level)
        if not level:
            return storable(value)
    raise Refused(f"The JSON is nested more than {limits.NESTING} deep.", code="bad_json")


def _items_inside(values: list[Any]) -> list[Any]:
    items: list[Any] = []
    for value in values:
        if isinstance(value, dict):
            items += value.values()
        elif isinstance(value, list):
            items += value
    return items


def problems(error: ValidationError) -> str:
    found = []
    for problem in error.errors()[:3]:
        place = ".".join(map(str, problem["loc"]))
        found.append(f"{place}: {problem['msg']}")
    return "; ".join(found) + "."


def _no_constant(name: str) -> None:
    raise ValueError(name)


def storable(value: Any) -> Any:
    """Without the characters that databases or UTF-8 refuse."""
    if isinstance(value, str):
        return UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {storable(key): storable(item) for key, item in value.items()}
    return [storable(item) for item in value] if isinstance(value, list) else value
