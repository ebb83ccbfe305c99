"""“Always allow that” and “approve all”. Each is read back, and a yes covers exactly what was read."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from django.db import transaction

from agents.access import open_requests
from agents.actions.permissions import answer_request, request_of
from agents.models import Permission
from agents.policy.risks import as_code, needs_care, why_care
from agents.policy.rules import Match, rules_for
from chat.errors import Conflict
from chat.speech.reading import speakable_command
from routing.instant.matching.words import listed
from routing.orchestrator.reply import Reply
from routing.orchestrator.spoken_requests import spoken_wish
from routing.questions import ANSWER_TOOL
from routing.tools.registry import confirmation

MOST_READ_OUT = 5
ALREADY_SETTLED = "That was already settled, so I did nothing."


def offer_rule(reply: Reply, permission: Permission, *, wide: bool, for_agent: bool) -> str:
    request = request_of(permission.message)
    agent = permission.turn.agent
    reply.about = str(agent.id)
    reply.quotes = True
    reach = "agent" if for_agent else "project"
    rules = [rule for rule in rules_for(request, agent.workplace) if rule.reach == reach]
    if not rules:
        return f"No rule can cover that request. {why_care(request, agent.workplace)}".strip()
    rule = rules[1] if wide and len(rules) > 1 else rules[0]
    spell = speakable_command if reply.situation.origin.spoken else as_code
    what = rule.what[0].lower() + rule.what[1:]
    if rule.match == Match.PREFIX:
        prefixes = [spell(prefix) for prefix in rule.subjects]
        what = f"everyday commands that begin with {listed(prefixes, 'or')}"
    elif rule.match == Match.EXACT and request.call.command:
        what = f"exactly {spell(request.call.command)}"
    reply.question = confirmation(ANSWER_TOOL, requests=[str(permission.pk)], rule=rule.id)
    whom = f"{agent.name} only" if for_agent else f"every agent in {agent.project}"
    return f"That would let through {what}, for {whom}. Shall I keep the rule?"


def offer_all(reply: Reply, waiting: list[Permission]) -> str:
    if not waiting:
        return "No agent is waiting for anything."
    reply.quotes = True
    is_spoken = reply.situation.origin.spoken
    careful = [one for one in waiting if _needs_its_own_answer(one)]
    everyday = [one for one in waiting if one not in careful]
    covered = everyday[:MOST_READ_OUT] if is_spoken else everyday
    lines = []
    for one in covered:
        wish = spoken_wish(one) if is_spoken else one.wish
        lines.append(f"{one.turn.agent.name} wants to {wish}.")
    if len(everyday) > len(covered):
        lines.append(f"That leaves out {len(everyday) - len(covered)} more.")
    for one in careful:
        agent = one.turn.agent
        why = why_care(request_of(one.message), agent.workplace)
        lines.append(f"{agent.name}'s request needs care, so it stays waiting. {why}".strip())
    if covered:
        reply.question = confirmation(ANSWER_TOOL, requests=[str(one.pk) for one in covered], rule="")
        count = f"the {len(covered)} everyday requests" if len(covered) > 1 else "the one everyday request"
        lines.append(f"Shall I let {count} through?")
    return "\n\n".join(lines)


@transaction.atomic
def confirmed(reply: Reply, asked: dict[str, Any], by: str) -> str:
    requests = open_requests(reply.situation.user).filter(pk__in=asked["requests"])
    rule = asked["rule"]
    names = answer_each(requests, "allow_always" if rule else "allow_once", by=by, rule=rule)
    if not names:
        return ALREADY_SETTLED
    allowed = "Allowed, from now on" if rule else "Allowed"
    verb = "go" if len(names) > 1 else "goes"
    return f"{allowed}. {listed(names)} {verb} on."


def answer_each(requests: Iterable[Permission], choice: str, *, by: str, rule: str = "") -> list[str]:
    """Returns the names of the agents that got this answer. A request that was settled meanwhile is left out."""
    names = []
    for permission in requests:
        with suppress(Conflict):
            answer_request(permission.message, choice, by=by, rule=rule)
            names.append(permission.turn.agent.name)
    return list(dict.fromkeys(names))


def _needs_its_own_answer(permission: Permission) -> bool:
    request = request_of(permission.message)
    return bool(request.choices) or needs_care(request, permission.turn.agent.workplace)
