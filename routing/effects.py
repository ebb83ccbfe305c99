"""What a turn has already done, so that trying it again does none of that twice."""

from pathlib import PurePath
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from routing.memory import words
from routing.models import Effect

# Either of these gives an agent work, so each can repeat the other.
GIVE_WORK = {"spawn_agent", "steer_agent"}


def of(*exchange_ids: UUID | str) -> QuerySet[Effect]:
    return Effect.objects.filter(exchange__id__in=exchange_ids).select_related("agent").order_by("pk")


def begin(exchange_id: UUID, tool: str, arguments: dict[str, Any]) -> Effect:
    """Written before the tool runs, as a process can die between an effect and its record."""
    return Effect.objects.create(exchange_id=exchange_id, tool=tool, target=_target(arguments), text=_text(arguments))


def finish(effect: Effect, result: str, agent_id: str | None) -> None:
    Effect.objects.filter(pk=effect.pk).update(result=result, agent_id=agent_id)


def repeated_by(tool: str, arguments: dict[str, Any], attempts: list[str]) -> Effect | None:
    """A model rewords a call when it is asked again, so one shared word makes two texts the same."""
    target, said = _target(arguments), words(_text(arguments))
    for effect in of(*attempts):
        is_same_tool = effect.tool == tool or {effect.tool, tool} <= GIVE_WORK
        earlier = words(effect.text)
        is_other_text = said and earlier and not said & earlier
        is_other_target = effect.target and _plain(target) not in _targets_of(effect)
        if is_same_tool and not is_other_target and not is_other_text:
            return effect
    return None


def _targets_of(effect: Effect) -> set[str]:
    agent = effect.agent
    names = (str(agent.id), agent.name, agent.project) if agent else ()
    return set(map(_plain, (effect.target, *names)))


def _target(arguments: dict[str, Any]) -> str:
    return arguments.get("agent") or PurePath(arguments.get("directory", "")).name


def _text(arguments: dict[str, Any]) -> str:
    return arguments.get("task") or arguments.get("text") or arguments.get("topic") or ""


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
