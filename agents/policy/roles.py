"""The roles and lanes that ship, from roles.toml."""

import tomllib
from pathlib import Path
from typing import Any

from django.db import transaction

from agents.models import Lane, Role

KINDS = {
    "files": ("read", "search", "edit", "move", "delete"),
    "read": ("read", "search"),
    "shell": ("execute",),
    "web": ("fetch",),
}


@transaction.atomic
def install_roles() -> None:
    """Adds what is missing, and upgrades each field of a role that the user has not edited."""
    shipped = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    for name, description in shipped.pop("lanes").items():
        Lane.objects.get_or_create(name=name, defaults={"description": description})
    for name, entry in shipped.items():
        fields = _fields(entry)
        role, _ = Role.objects.get_or_create(name=name, defaults=fields | {"as_shipped": fields})
        if role.as_shipped != fields:
            unedited = {key: new for key, new in fields.items() if getattr(role, key) == role.as_shipped.get(key)}
            Role.objects.filter(name=name).update(as_shipped=fields, **unedited)


def _fields(entry: dict[str, Any]) -> dict[str, Any]:
    return {
        "description": entry["description"],
        "keywords": entry["keywords"],
        "prompt": entry.get("prompt", ""),
        "rules": "\n".join(entry.get("rules", [])),
        "policy": {kind: "ask" for tool in entry["tools"] for kind in KINDS[tool]},
        "connections": entry.get("connections", []),
        "lane_id": entry.get("lane", "standard"),
    }
