"""Whether Gemini CLI may trust a project. If not, it has no MCP servers and only the modes that ask."""

import json
import os
import re
import sys
from pathlib import Path
from typing import Any

from filelock import FileLock

from agents.runner.protocol import Checkout

TRUST = "GEMINI_CLI_TRUST_WORKSPACE"
SYSTEM_FOLDER = "/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli"
STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)


class Trust:
    """For work in `folder`. A worktree has the trust of the project that it was made from."""

    def __init__(self, home: Path, env: dict[str, str], folder: Path, checkout: Checkout | None) -> None:
        self._answers = home / "gemini_trust.json"
        self._env = env
        self._folder = folder
        self.project = Path(checkout.repository).resolve() if checkout else folder
        if checkout and checkout.worktree:
            self._folder = self.project / folder.relative_to(Path(checkout.worktree).resolve())

    def verdict(self) -> bool | None:
        """None if the user has not said. What they have told Gemini outranks what they have told us."""
        for verdict in (self._by_settings(), self._by_rules(), _table_in(self._answers).get(str(self.project))):
            if isinstance(verdict, bool):
                return verdict
        return None

    def variables(self) -> dict[str, str]:
        verdict = self.verdict()
        return {} if verdict is None else {TRUST: json.dumps(verdict)}

    def remember(self, *, is_trusted: bool) -> None:
        with FileLock(self._answers.with_suffix(".lock")):
            answers = _table_in(self._answers) | {str(self.project): is_trusted}
            partial = self._answers.with_suffix(".partial")
            partial.write_text(json.dumps(answers, indent=2))
            partial.replace(self._answers)

    def _by_settings(self) -> bool | None:
        if self._env.get("GEMINI_RESTRICTED_MODE") == "true":
            return False
        if self._env.get(TRUST) in ("true", "false"):
            return self._env[TRUST] == "true"
        system = Path(self._env.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or f"{SYSTEM_FOLDER}/settings.json")
        for file in (system, self._users("settings.json")):
            match _table_in(file):
                case {"security": {"folderTrust": {"enabled": bool(is_enabled)}}}:
                    return None if is_enabled else True
        return None

    def _by_rules(self) -> bool | None:
        """As in Gemini, the rule with the longest path wins."""
        file = Path(self._env.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or self._users("trustedFolders.json"))
        rules = _table_in(file)
        for path in sorted(rules, key=len, reverse=True):
            covered = Path(path).parent if rules[path] == "TRUST_PARENT" else Path(path)
            if covered.is_absolute() and self._folder.is_relative_to(os.path.realpath(covered)):
                return rules[path] in ("TRUST_FOLDER", "TRUST_PARENT")
        return None

    def _users(self, name: str) -> Path:
        home = self._env.get("GEMINI_CLI_HOME") or self._env.get("HOME") or Path.home()
        return Path(home, ".gemini", name)


def _table_in(file: Path) -> dict[str, Any]:
    """Gemini's files may have comments. One that cannot be read says nothing, and so trusts nothing."""
    try:
        content = json.loads(STRING_OR_COMMENT.sub(lambda found: found[1] or "", file.read_text(encoding="utf-8")))
    except (OSError, ValueError):
        return {}
    return content if isinstance(content, dict) else {}
