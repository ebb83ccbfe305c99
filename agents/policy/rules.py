"""The rules that “always allow” offers for a request, and what rules cover. grants.py stores them."""

from collections.abc import Set
from dataclasses import dataclass, replace

from django.db.models import TextChoices

from agents.policy.footprints import footprint_in
from agents.policy.risks import trespass, verdict
from agents.runner.footprints.places import is_outside
from agents.runner.protocol import Footprint, Request, ToolCall


class Match(TextChoices):
    EXACT = "exact", "One command, or a kind of file operation"
    PREFIX = "prefix", "Commands that begin alike"
    EDITS = "edits", "Edits and read-only commands"
    EARLIER = "earlier", "Exact, from data format 1"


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


def rules_for(request: Request, project: str) -> list[Rule]:
    """The narrowest first. Nothing if only a person can answer such a request, each time."""
    footprint = footprint_in(request, project)
    call = request.call
    if request.choices or verdict(footprint):
        return []
    exact = "This exact command" if call.command else f"Any {call.kind} inside the project"
    rules = [Rule(Match.EXACT, exact, call.kind, (call.command,))]
    prefixes = tuple(
        dict.fromkeys(part.prefix for part in footprint.parts if part.effect != "none"),
    )
    if prefixes and all(prefixes):
        what = " and ".join(f"{prefix} …" for prefix in prefixes)
        rules.append(Rule(Match.PREFIX, what, "execute", prefixes))
    if all(part.effect != "works" for part in footprint.parts):
        rules.append(Rule(Match.EDITS, str(Match.EDITS.label)))
    return [replace(rule, reach=reach) for rule in rules for reach in ("agent", "project")]


def covers(held: Set[tuple[str, str, str]], request: Request, project: str) -> bool:
    """`held` has the match, kind and subject of each grant."""
    footprint = footprint_in(request, project)
    call = request.call
    if request.choices or call.kind == "question":
        return False
    if verdict(footprint):
        subject = subject_of(call)
        is_named = bool(subject) and (Match.EARLIER, call.kind, subject) in held
        return is_named and _stays_put(footprint)
    if any((match, call.kind, call.command) in held for match in (Match.EXACT, Match.EARLIER)):
        return True
    edits = (Match.EDITS, "", "") in held
    working = [part for part in footprint.parts if part.effect != "none"]
    if not working:
        return edits
    if edits:
        working = [part for part in working if part.effect == "works"]
    return all((Match.PREFIX, "execute", part.prefix) in held for part in working)


def subject_of(call: ToolCall) -> str:
    """The whole command, or a tool with all its input. Empty if that is not known in full."""
    if call.is_clipped:
        return ""
    if call.command:
        return call.command
    return f"{call.title} {call.input}" if call.input else ""


def _stays_put(footprint: Footprint) -> bool:
    """An earlier grant may name what needs care. Its user saw no folder, and so meant the project's own."""
    reads_outside = any(is_outside(path) for path in footprint.reads)
    return footprint.folder == "." and not trespass(footprint) and not reads_outside
