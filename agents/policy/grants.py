"""Storing the rules of “always allow”, and looking them up."""

from typing import Any

from django.db.models import Q

from agents.models import Agent, Grant
from agents.policy.rules import Match, Rule, covers, rules_for, subject_of
from agents.runner.protocol import Request
from chat.errors import Refused

FILE_KINDS = ("read", "search", "edit")


def grant(agent: Agent, request: Request, rule_id: str = "") -> Rule | None:
    """With no rule named it is the exact one for the project, and None for a command or tool that needs care."""
    rules = {rule.id: rule for rule in rules_for(request, agent.workplace)}
    rule = rules.get(rule_id or f"{Match.EXACT}-project")
    if rule:
        only_for = agent if rule.reach == "agent" else None
        for subject in rule.subjects:
            _store(agent, rule.match, rule.kind, subject, only_for=only_for)
        return rule
    if rule_id and rules:
        raise Refused(f"The rule must be one of: {', '.join(rules)}.", code="bad_choice")
    if rule_id or not scope(agent, request):
        raise Refused("This request can only be allowed once.", code="bad_choice")
    return None


def allow_edits(agent: Agent, *, allowed: bool) -> None:
    """New Agent's choice, which holds for every agent in the project."""
    if allowed:
        _store(agent, Match.EDITS, "", "", only_for=None)
    else:
        Grant.objects.filter(**_project(agent), match=Match.EDITS, agent=None).delete()


def is_granted(agent: Agent, request: Request) -> bool:
    mine = Grant.objects.filter(Q(agent=None) | Q(agent=agent), **_project(agent))
    return covers(set(mine.values_list("match", "kind", "subject")), request, agent.workplace)


def scope(agent: Agent, request: Request) -> dict[str, Any] | None:
    """The fields of a grant that names this very request, or None if no grant can."""
    call = request.call
    if request.choices or call.kind == "question" or not request.inside_project:
        return None
    is_about_files = call.paths and not call.command and call.kind in (*FILE_KINDS, "move", "delete")
    subject = "" if is_about_files else subject_of(call)
    can_be_named = rules_for(request, agent.workplace) if is_about_files else subject
    if not can_be_named:
        return None
    return _project(agent) | {"kind": call.kind, "subject": subject}


def _store(agent: Agent, match: str, kind: str, subject: str, *, only_for: Agent | None) -> None:
    Grant.objects.get_or_create(
        **_project(agent),
        agent=only_for,
        match=match,
        kind=kind,
        subject=subject,
    )


def _project(agent: Agent) -> dict[str, Any]:
    return {"owner": agent.owner, "machine": agent.machine, "directory": agent.directory}
