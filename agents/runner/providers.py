"""The coding agents that a machine can start: the built-in ones, and those in its providers.toml."""

import json
import sys
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from agents.runner.protocol import RunnerError


@dataclass(frozen=True)
class Provider:
    name: str
    label: str
    command: tuple[str, ...]
    env: dict[str, str] = field(default_factory=dict)
    mode: str = ""
    modes: dict[str, str] = field(default_factory=dict)
    asking_modes: tuple[str, ...] | None = None
    make_it_ask: Callable[[dict[str, str]], dict[str, str]] = lambda env: env
    vendor_command: str = ""
    adapter_package: str = ""
    install: str = ""
    sign_in: str = ""


def make_opencode_ask(env: dict[str, str]) -> dict[str, str]:
    """OpenCode has no asking mode; it asks only when its configuration says so."""
    try:
        config = json.loads(env.get("OPENCODE_CONFIG_CONTENT") or "{}")
        # An agent's own rules outrank the global ones, and a global `ask` would let the plan agent edit.
        agents = config.setdefault("agent", {})
        for scope in (config, agents.setdefault("build", {}), agents.setdefault("plan", {})):
            rules = scope.get("permission", config.get("permission", {}))
            rules = {"*": rules} if isinstance(rules, str) else dict(rules)
            for tool in ("edit", "bash"):
                rules[tool] = _asking(rules.pop(tool, rules.get("*")))  # moved last, as the last rule wins
            scope["permission"] = rules
        agents["plan"]["permission"]["edit"] = "deny"
    except (ValueError, AttributeError, TypeError) as error:
        raise RunnerError(f"OPENCODE_CONFIG_CONTENT is not a JSON configuration: {error}.") from error
    return env | {"OPENCODE_CONFIG_CONTENT": json.dumps(config)}


def _asking(rule: object) -> object:
    if isinstance(rule, dict):
        return {"*": "ask"} | {pattern: _asking(action) for pattern, action in rule.items()}
    return "deny" if rule == "deny" else "ask"


BUILT_IN = (
    Provider(
        "claude",
        "Claude Code",
        ("claude-agent-acp",),
        mode="default",
        modes={
            "default": "Ask first",
            "plan": "Plan",
            "acceptEdits": "Accept edits",
            "auto": "Auto",
            "bypassPermissions": "Bypass permissions",
        },
        asking_modes=("default", "plan"),
        vendor_command="claude",
        adapter_package="@agentclientprotocol/claude-agent-acp@0.101.0",
        install="npm install -g @anthropic-ai/claude-code",
        sign_in="claude /login",
    ),
    Provider(
        "codex",
        "Codex",
        ("codex-acp",),
        mode="read-only",
        modes={
            "read-only": "Ask first",
            "workspace-write": "Write in the project",
            "agent": "Auto",
            "agent-full-access": "Full access",
        },
        asking_modes=("read-only",),
        vendor_command="codex",
        adapter_package="@agentclientprotocol/codex-acp@2.13.0",
        install="npm install -g @openai/codex",
        sign_in="codex login",
    ),
    Provider(
        "gemini",
        "Gemini CLI",
        ("gemini", "--acp"),
        mode="default",
        modes={"default": "Ask first", "plan": "Plan", "autoEdit": "Accept edits", "yolo": "Approve everything"},
        asking_modes=("default", "plan"),
        install="npm install -g @google/gemini-cli",
        sign_in="gemini",
    ),
    Provider(
        "opencode",
        "OpenCode",
        ("opencode", "acp"),
        mode="build",
        modes={"build": "Ask first", "plan": "Plan"},
        make_it_ask=make_opencode_ask,
        install="npm install -g opencode-ai",
        sign_in="opencode auth login",
    ),
    # Run by path with -P, so that nothing in the user's project can shadow a module.
    Provider("shell", "Shell", (sys.executable, "-P", str(Path(__file__).with_name("shell.py")))),
)


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    command: list[str] | None = Field(None, min_length=1)
    env: dict[str, str] = {}
    label: str = ""
    mode: str = ""
    sign_in: str = ""


def load_providers(file: Path) -> dict[str, Provider]:
    providers = {provider.name: provider for provider in BUILT_IN}
    for name, entry in _entries(file).items():
        if name not in providers and not entry.command:
            raise RunnerError(f'{file}: [{name}] needs a command, such as command = ["{name}", "--acp"].')
        base = providers.get(name) or Provider(name, name, (), mode=entry.mode, asking_modes=(entry.mode,))
        if entry.command:
            base = replace(base, command=tuple(entry.command), vendor_command="", adapter_package="")
        providers[name] = replace(
            base,
            env=entry.env,
            label=entry.label or base.label,
            mode=entry.mode or base.mode,
            sign_in=entry.sign_in or base.sign_in,
        )
    return providers


def _entries(file: Path) -> dict[str, Entry]:
    try:
        tables = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except UnicodeDecodeError as error:
        raise RunnerError(f"{file} is not UTF-8 text. Save it as UTF-8.") from error
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise RunnerError(f"{file}: {error}") from error
    entries = {}
    for name, table in tables.items():
        try:
            entries[name] = Entry.model_validate(table)
        except ValidationError as error:
            first = error.errors()[0]
            raise RunnerError(f"{file}: [{name}] {'.'.join(map(str, first['loc']))}: {first['msg']}.") from error
    return entries
