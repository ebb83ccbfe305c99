"""Instant commands: what is understood without a model. See docs/instant-commands.md."""

from agents.policy.names import AGENT_NAMES
from routing.instant.command import Call, Command, KnownAgent, Scene
from routing.instant.slots.projects import find_project
from routing.instant.understanding import mode_override, understand
from routing.questions import Choice

__all__ = [
    "AGENT_NAMES",
    "Call",
    "Choice",
    "Command",
    "KnownAgent",
    "Scene",
    "find_project",
    "mode_override",
    "understand",
]
