"""From a lane to the providers and models that are tried, in order."""

import re
from typing import NamedTuple

from agents.models import Lane, Machine
from agents.policy.projects import default_provider
from chat.errors import NotFound, Refused

NUMBERED_STEP = re.compile(r"^\s*\d+[.)]\s", re.MULTILINE)


class Binding(NamedTuple):
    provider: str
    model: str = ""


def lane_named(name: str) -> Lane:
    lane = Lane.objects.filter(name=name.strip().lower()).first()
    if not lane:
        names = ", ".join(Lane.objects.values_list("name", flat=True))
        raise NotFound(f"There is no lane “{name}”. Lanes: {names}.")
    return lane


def holds_a_plan(task: str) -> bool:
    return len(NUMBERED_STEP.findall(task)) > 1


def resolve(lane: Lane, machine: Machine, *, planned: bool) -> list[Binding]:
    """Never empty. The default provider counts even if it is missing, as its agent then says how to install it."""
    bindings = []
    executor = lane.executor if planned else ""
    for entry in filter(None, (executor, lane.primary, lane.backup)):
        provider, _, model = (part.strip() for part in entry.partition(":"))
        if provider == "default":
            bindings.append(Binding(default_provider(machine), model))
        elif machine.provider(provider).found:
            bindings.append(Binding(provider, model))
    if not bindings:
        message = f"The lane “{lane}” names no provider that {machine} has. Change it in the admin."
        raise Refused(message, code="bad_lane", status=409)
    return list(dict.fromkeys(bindings))
