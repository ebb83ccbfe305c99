"""A Tuesday afternoon in London with three agents in two projects, and Atlas on screen."""

from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from routing.instant import KnownAgent, Scene, understand

ATLAS = KnownAgent("atlas", "Atlas", "claude", "shop", "working")
JUNO = KnownAgent("juno", "Juno", "codex", "blog", "idle")
FELIX = KnownAgent("felix", "Felix", "gemini", "shop", "waiting")

SCENE = Scene(
    now=datetime(2026, 3, 10, 14, 5, tzinfo=ZoneInfo("Europe/London")),
    agents=(ATLAS, JUNO, FELIX),
    projects=("shop", "blog"),
    providers=("claude", "codex", "gemini", "opencode", "shell"),
    focus="atlas",
    last_project="shop",
)


def say(text, **changes):
    return understand(text, replace(SCENE, **changes))


def calls(text, **changes):
    return [(call.tool, call.arguments) for call in say(text, **changes).calls]
