"""What Claude Code must be told so that its commands run where they seem to, and the user's denies hold."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from agents.runner.protocol import Checkout

# Otherwise a `cd` lasts into later commands, whose permission requests do not say where they will run.
STAY_IN_FOLDER = {"CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR": "1"}
# ACP does not say when a turn that the agent began by itself is over, or that it failed. These messages do.
OWN_TURNS = [{"type": "system", "subtype": "session_state_changed"}, {"type": "result"}]
# Nor does it say why the agent waits, or when a plan's limit resets.
LIMITS = [{"type": "system", "subtype": "api_retry"}, {"type": "rate_limit_event"}]
PROJECT_FILES = (".claude/settings.json", ".claude/settings.local.json")
# A path with one leading slash starts at the project only while the rule stands in the project's own file.
FROM_THE_PROJECT = re.compile(r"^(Read|Edit|Write)\(/(?!/)")


def keep_claude_in_its_folder(env: dict[str, str]) -> dict[str, str]:
    return env | STAY_IN_FOLDER


def session_meta(
    env: dict[str, str], folder: Path, checkout: Checkout | None, warn: Callable[[str], None]
) -> dict[str, Any]:
    """Settings that outrank Claude Code's files, whose `env` would in turn outrank our environment."""
    carried = []
    if checkout and checkout.worktree:
        # A worktree lacks whatever the user has not committed, or has committed since it was made.
        original = Path(checkout.repository) / folder.relative_to(Path(checkout.worktree).resolve())
        carried = [original / name for name in PROJECT_FILES]
    own = [folder / name for name in PROJECT_FILES]
    denies = []
    faults = []
    for file in (_users_settings(env), *own, *carried):
        try:
            found = _denies_in(file)
        except (OSError, ValueError) as error:
            # In a terminal, Claude Code complains of such a file. Over ACP it skips the file in silence.
            faults.append(f"The deny rules in {file} do not apply, as it cannot be read as plain JSON: {error}.")
            continue
        if file in carried:
            denies += [FROM_THE_PROJECT.sub(r"\1(./", rule) for rule in found]
    if faults:
        warn(" ".join(faults))
    settings = {"env": STAY_IN_FOLDER, "permissions": {"deny": denies}}
    return _meta(settings=settings)


def meta_without_tools() -> dict[str, Any]:
    return _meta(tools=[])


def _meta(**options: Any) -> dict[str, Any]:
    # A suggestion costs a request to the model after each turn, and we show none.
    options["promptSuggestions"] = False
    return {"claudeCode": {"options": options, "emitRawSDKMessages": OWN_TURNS + LIMITS}}


def _users_settings(env: dict[str, str]) -> Path:
    home = env.get("HOME") or Path.home()
    folder = env.get("CLAUDE_CONFIG_DIR") or Path(home, ".claude")
    return Path(folder, "settings.json")


def _denies_in(file: Path) -> list[str]:
    content = file.read_bytes().strip() if file.is_file() else b""
    match json.loads(content or "{}"):
        case {"permissions": {"deny": list(rules)}}:
            return [rule for rule in rules if isinstance(rule, str)]
    return []
