"""Whether a turn's tool calls are the ones that it called for. The format is at the top of conversations.yaml."""

from itertools import permutations
from pathlib import PurePath
from typing import NamedTuple


class Call(NamedTuple):
    tool: str
    arguments: dict
    has_effect: bool = True

    def __str__(self):
        return f"{self.tool}({', '.join(f'{name}={value!r}' for name, value in self.arguments.items() if value)})"


def mistakes(turn, calls):
    """Empty if the turn is right."""
    wanted = turn["calls"]
    fitting = [call for call in calls if any(_meets(call, entry) for entry in wanted)][:8]
    # One call meets one entry, so every way of pairing them is tried.
    pairings = permutations([*fitting, *[None] * len(wanted)], len(wanted))
    best = max(pairings, key=lambda chosen: sum(map(_meets, chosen, wanted)))
    used = [call for call, entry in zip(best, wanted, strict=True) if _meets(call, entry)]
    missing = [entry for call, entry in zip(best, wanted, strict=True) if not _meets(call, entry)]
    extra = [call for call in calls if not any(call is one for one in used)]
    unwanted = [call for call in extra if call.has_effect and call.tool not in turn.get("may", [])]
    return [*(f"missing {' or '.join(entry)}" for entry in missing), *(f"unwanted {call}" for call in unwanted)]


def _meets(call, entry):
    if call is None or call.tool not in entry:
        return False
    return all(_fits(name, call.arguments.get(name), expected) for name, expected in entry[call.tool].items())


def _fits(name, value, expected):
    text = PurePath(value).name if name == "directory" else "" if value is None else str(value)
    match expected:
        case {"has": words}:
            return all(word.casefold() in text.casefold() for word in words)
        case {"any": values}:
            return any(_fits(name, value, one) for one in values)
        case {"absent": True}:
            return not value
    return text.casefold() == str(expected).casefold()
