"""Which connections a task seems to need."""

import re

from agents.models import Machine, Role

CUES = {
    "github": r"github (?:issue|pull request|pr)s?|on github",
    "google-workspace": r"gmail|google (?:calendar|docs|drive|sheets)",
    "microsoft365": r"outlook|sharepoint|onedrive",
    "atlassian": r"jira|confluence",
    "messaging": r"slack|discord|telegram|whatsapp",
    "voice": r"phone call",
    "browser": r"take a screenshot",
}


def shortfall(task: str, role: Role, machine: Machine) -> str:
    """A sentence about the first one that the agent will not have, or nothing."""
    for name, cue in CUES.items():
        if not re.search(rf"\b(?:{cue})\b", task, re.IGNORECASE):
            continue
        if name not in machine.offers.connections:
            return f" That may need the {name} connection, which is not set up."
        if not role.may_use(name):
            return f" That may need the {name} connection, which the {role} role does not have."
    return ""
