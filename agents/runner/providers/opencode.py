"""Making OpenCode ask before it edits, runs or fetches, while what the user has denied stays denied.

OpenCode has no asking mode. It merges many files and variables into one list of rules for each of its agents, and
the last rule that matches wins. So we have it print those lists, and add the same rules with `ask` for `allow`.
"""

import json
from collections.abc import Callable, Sequence
from itertools import dropwhile, groupby
from pathlib import Path
from typing import Any

from agents.runner.protocol import Checkout, RunnerError
from agents.runner.providers.mcp_servers import OUR_SERVER
from agents.runner.providers.opencode_rules import Rule, folder_with_other_rules, list_agents

Json = dict[str, Any]

CONTENT = "OPENCODE_CONFIG_CONTENT"
ASKED_ABOUT = ("edit", "bash", "webfetch")
# OpenCode does not pass on a sub-agent's requests for permission, so its turn would wait for ever.
NO_SUB_AGENTS = Rule("task", "*", "deny")


def make_opencode_ask(env: dict[str, str]) -> dict[str, str]:
    """Sees only the denies in OPENCODE_CONFIG_CONTENT. For work in a project, there is `ask_unless_denied`."""
    config = _variable(env, CONTENT)
    try:
        # An agent's own rules outrank the global ones, and a global `ask` would let the plan agent edit.
        agents = config.setdefault("agent", {})
        for scope in (config, agents.setdefault("build", {}), agents.setdefault("plan", {})):
            rules = _table(scope.get("permission", config.get("permission", {})))
            for tool in ASKED_ABOUT:
                rules[tool] = _asking(rules.pop(tool, rules.get("*")))  # moved last, as the last rule wins
            rules.pop(NO_SUB_AGENTS.tool, None)
            scope["permission"] = rules | {NO_SUB_AGENTS.tool: "deny"}
        agents["plan"]["permission"]["edit"] = "deny"
    except (ValueError, AttributeError, TypeError) as error:
        raise RunnerError(f"{CONTENT} is not a JSON configuration: {error}.") from error
    return env | {CONTENT: json.dumps(config)}


def disarm_opencode(env: dict[str, str]) -> dict[str, str]:
    config = json.loads(env[CONTENT])
    only_ours = {"*": "deny", f"{OUR_SERVER}_*": "allow"}
    config["permission"] = only_ours
    config["agent"]["build"]["permission"] = only_ours
    # The user's own "*" would keep its place before their allows, so the same is said again in keys that are new.
    again = {f"{tool}**": action for tool, action in only_ours.items()}
    config.setdefault("mode", {}).setdefault("build", {})["permission"] = again
    return env | {CONTENT: json.dumps(config)}


async def ask_unless_denied(
    command: Sequence[str], env: dict[str, str], folder: Path, checkout: Checkout | None, warn: Callable[[str], None]
) -> dict[str, str]:
    """The environment for work in `folder`, from one that `make_opencode_ask` has not changed."""
    config = _variable(env, CONTENT)
    _variable(env, "OPENCODE_PERMISSION")  # OpenCode would skip a broken one in silence, and its denies with it
    agents = await list_agents(command, env, folder)
    if not agents:
        warn(
            "OpenCode did not list your permission rules, so it may ask about what you have denied. "
            "Upgrade it, or give it a command in providers.toml that ends in `acp` and passes its arguments on."
        )
        return make_opencode_ask(env)
    # For an agent that we cannot address, because its `name` differs from its key in the configuration.
    config["permission"] = _table(config.get("permission", {})) | dict.fromkeys(ASKED_ABOUT, "ask")
    original = folder_with_other_rules(folder, checkout)
    originals = await list_agents(command, env, original) if original else agents
    for name, agent in agents.items():
        added = _rules_to_add(agent.rules, originals.get(name, agent).rules)
        added.append(NO_SUB_AGENTS)
        if name == "plan":
            added.append(Rule("edit", "*", "deny"))
        # `mode` is merged over `agent`, so it has the last word, but it would make a sub-agent a primary one.
        section = "mode" if agent.is_primary else "agent"
        scope = config.setdefault(section, {}).setdefault(name, {})
        configured = _table(scope.get("permission", {}))
        scope["permission"] = _appended(configured, added, after=agent.rules)
    return env | {CONTENT: json.dumps(config)}


def _rules_to_add(own: list[Rule], original: list[Rule]) -> list[Rule]:
    """In a worktree, the denies in the user's checkout (`original`) hold as well as the folder's own."""
    only_own = [rule for rule in own if rule.denies and rule not in original]
    missing = list(dropwhile(lambda rule: rule in own or not rule.denies, original))
    # The exceptions to a missing deny come along, and must not lift a deny that only the worktree has.
    carried = missing + only_own if missing else []
    added = [rule for rule in carried if rule.tool not in ASKED_ABOUT]
    for tool in ASKED_ABOUT:
        relevant = [rule for rule in original + only_own if rule.covers(tool)]
        added.append(Rule(tool, "*", "ask"))
        # What comes before the first deny is an exception to nothing, and a variable holds only 128 kB.
        for rule in dropwhile(lambda rule: not rule.denies, relevant):
            added.append(Rule(tool, rule.pattern, "deny" if rule.denies else "ask"))
    return added


def _appended(permission: Json, rules: list[Rule], *, after: list[Rule]) -> Json:
    """A key that the user also has would keep their place in the order, so ours are new names for the same tools."""
    taken = {rule.tool for rule in after}
    for tool, run in groupby(rules, key=lambda rule: rule.tool):
        patterns: dict[str, str] = {}
        for rule in run:
            # JavaScript would move a key that is a number to the front.
            pattern = f"{rule.pattern} *" if rule.pattern.isdigit() else rule.pattern
            patterns.pop(pattern, None)
            patterns[pattern] = rule.action
        key = f"{tool.removesuffix(' *')} *"  # to OpenCode, a final " *" also matches nothing at all
        while key in taken or key in permission:
            key = f"{key[0]}*{key[1:]}"
        if tool in ASKED_ABOUT:
            permission[tool] = patterns["*"]  # so that a version that reads our keys otherwise still asks
        permission[key] = patterns
    return permission


def _table(rules: Any) -> Json:
    """A lone action stands for one rule that matches everything."""
    return {"*": rules} if isinstance(rules, str) else dict(rules)


def _variable(env: dict[str, str], name: str) -> Json:
    try:
        value = json.loads(env.get(name) or "{}")
    except ValueError as error:
        raise RunnerError(f"{name} is not a JSON configuration: {error}.") from error
    if not isinstance(value, dict):
        raise RunnerError(f"{name} is not a JSON configuration: it must be an object.")
    return value


def _asking(rule: object) -> object:
    if isinstance(rule, dict):
        return {"*": "ask"} | {pattern: _asking(action) for pattern, action in rule.items()}
    return "deny" if rule == "deny" else "ask"
