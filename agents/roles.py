"""The roles that ship, from roles.toml."""

import tomllib
from pathlib import Path

from agents.models import Role

KINDS = {
    "files": ("read", "search", "edit", "move", "delete"),
    "read": ("read", "search"),
    "shell": ("execute",),
    "web": ("fetch",),
}


def create_missing_roles() -> None:
    for name, role in tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")).items():
        policy = {kind: "ask" for tool in role.pop("tools") for kind in KINDS[tool]}
        Role.objects.get_or_create(name=name, defaults=role | {"policy": policy})
