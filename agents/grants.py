"""The rules that “always allow” offers, and what a stored rule covers."""

from dataclasses import dataclass, replace
from typing import Any

from django.db.models import Q, QuerySet

from agents.footprints import footprint_in
from agents.models import Agent, Grant
from agents.risks import trespass, verdict
from agents.runner.clipping import is_clipped
from agents.runner.footprints.places import is_outside
from agents.runner.protocol import Footprint, Request
from chat.errors import Refused

FILE_KINDS = ("read", "search", "edit")
Match = Grant.Match


@dataclass
class Rule:
    match: str
    what: str
    kind: str = ""
    subjects: tuple[str, ...] = ("",)
    reach: str = "project"  # or "agent"

    @property
    def id(self) -> str:
        return f"{self.match}-{self.reach}"

    @property
    def label(self) -> str:
        return f"{self.what}, for this {self.reach}"

    def dump(self) -> dict[str, str]:
        return {"id": self.id, "label": self.label, "what": self.what, "reach": self.reach}


def rules_for(agent: Agent, request: Request) -> list[Rule]:
    """The narrowest first. Nothing if only a person can answer such a request, each time."""
    footprint, call = footprint_in(request, agent.workplace), request.call
    if request.choices or verdict(footprint):
        return []
    prefixes = tuple(dict.fromkeys(part.prefix for part in footprint.parts if part.effect != "none"))
    exact = "This exact command" if call.command else f"Any {call.kind} inside the project"
    rules = [Rule(Match.EXACT, exact, call.kind, (call.command,))]
    if prefixes and all(prefixes):
        rules.append(Rule(Match.PREFIX, " and ".join(f"{prefix} …" for prefix in prefixes), "execute", prefixes))
    if all(part.effect != "works" for part in footprint.parts):
        rules.append(Rule(Match.EDITS, str(Match.EDITS.label)))
    return [replace(rule, reach=reach) for rule in rules for reach in ("agent", "project")]


def grant(agent: Agent, request: Request, rule_id: str = "") -> Rule | None:
    """With no rule named it is the exact one for the project, and None if the request needs care."""
    rules = {rule.id: rule for rule in rules_for(agent, request)}
    if rule := rules.get(rule_id or f"{Match.EXACT}-project"):
        for subject in rule.subjects:
            _store(agent, rule.match, rule.kind, subject, only_for=agent if rule.reach == "agent" else None)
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
        _in_project(agent).filter(match=Match.EDITS, agent=None).delete()


def is_granted(agent: Agent, request: Request) -> bool:
    footprint, call = footprint_in(request, agent.workplace), request.call
    if request.choices or call.kind == "question":
        return False
    mine = _in_project(agent).filter(Q(agent=None) | Q(agent=agent))
    held = set(mine.values_list("match", "kind", "subject"))
    if verdict(footprint):
        subject = (scope(agent, request) or {}).get("subject")
        return bool(subject) and (Match.EARLIER, call.kind, subject) in held and _stays_put(footprint)
    if any((match, call.kind, call.command) in held for match in (Match.EXACT, Match.EARLIER)):
        return True
    edits = (Match.EDITS, "", "") in held
    working = [part for part in footprint.parts if part.effect != "none"]
    if not working:
        return edits
    return all((Match.PREFIX, "execute", part.prefix) in held or (edits and part.effect == "reads") for part in working)


def scope(agent: Agent, request: Request) -> dict[str, Any] | None:
    """The fields of the grant that names this very request, or None if no grant can."""
    call, footprint = request.call, footprint_in(request, agent.workplace)
    if request.choices or call.kind == "question" or not request.inside_project:
        return None
    if call.paths and not call.command and call.kind in (*FILE_KINDS, "move", "delete"):
        if verdict(footprint):
            return None
        subject = ""
    elif not (subject := call.command or (call.input and f"{call.title} {call.input}")) or is_clipped(subject):
        return None
    return _project(agent) | {"kind": call.kind, "subject": subject}


def _stays_put(footprint: Footprint) -> bool:
    """An earlier grant may name a command that needs care. Its user saw it at the project's top, and meant that."""
    return footprint.folder == "." and not trespass(footprint) and not any(map(is_outside, footprint.reads))


def _store(agent: Agent, match: str, kind: str, subject: str, *, only_for: Agent | None) -> None:
    Grant.objects.get_or_create(**_project(agent), agent=only_for, match=match, kind=kind, subject=subject)


def _in_project(agent: Agent) -> QuerySet[Grant]:
    return Grant.objects.filter(**_project(agent))


def _project(agent: Agent) -> dict[str, Any]:
    return {"owner": agent.owner, "machine": agent.machine, "directory": agent.directory}
