"""The MCP servers that the user has named in a machine's connections.toml."""

import shutil
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from agents.runner.config_files import read_tables

OUR_SERVER = "voicedev"


class Connection(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    command: list[str] | None = Field(default=None, min_length=1)
    env: dict[str, str] = {}
    url: str = ""
    headers: dict[str, str] = {}

    @model_validator(mode="after")
    def one_way_in(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either a command or a url")
        return self

    def for_acp(self, name: str) -> dict[str, Any]:
        if not self.command:
            return {"type": "http", "name": name, "url": self.url, "headers": _pairs(self.headers)}
        program = shutil.which(self.command[0]) or self.command[0]  # ACP asks for an absolute path
        return {"name": name, "command": program, "args": self.command[1:], "env": _pairs(self.env)}


def load_connections(file: Path) -> dict[str, Connection]:
    # Only the orchestrator gets our own tools: agents cannot start agents.
    return {name: entry for name, entry in read_tables(file, Connection).items() if name != OUR_SERVER}


def _pairs(values: dict[str, str]) -> list[dict[str, str]]:
    return [{"name": name, "value": value} for name, value in values.items()]
