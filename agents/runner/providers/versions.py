"""The release of each agent's ACP program that we test, and install where that is our job."""

import re
from typing import NamedTuple


class Release(NamedTuple):
    package: str  # on npm
    version: str

    def __str__(self) -> str:
        return f"{self.package}@{self.version}"

    def is_newer_than(self, version: str) -> bool:
        """False for a version that cannot be read."""
        other = _numbers(version)
        return bool(other) and other < _numbers(self.version)


TESTED = {
    "opencode": Release("opencode-ai", "1.19.5"),
    "claude": Release("@agentclientprotocol/claude-agent-acp", "0.101.0"),
    "codex": Release("@agentclientprotocol/codex-acp", "2.13.0"),
    "gemini": Release("@google/gemini-cli", "0.72.0"),
}


def _numbers(version: str) -> tuple[int, ...]:
    found = re.match(r"v?(\d{1,9})\.(\d{1,9})\.(\d{1,9})", version)
    return tuple(map(int, found.groups())) if found else ()
