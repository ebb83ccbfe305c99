"""What an agent says about a call's folder and files. Each says it in other fields, and in several updates."""

import asyncio
import re
from collections.abc import Iterable
from itertools import accumulate, islice, takewhile
from typing import Any

from agents.runner.acp_client.process import Json, nested
from agents.runner.protocol import ToolCall

PATH_ARGUMENTS = ("file_path", "filePath", "filepath", "notebook_path", "path")
GEMINI_FOLDER = re.compile(r"\[(?:in|current working directory) (.*?)\](?: \((.*)\))?(?: \[background\])?", re.S)
LONGEST_PATH = 2000
MOST_PATHS = 500
PATHS_LIMIT = 40_000  # characters in all


def listable(paths: Iterable[str]) -> int:
    """How many of them, from the first, can be listed and checked."""
    lengths = takewhile(lambda length: length <= LONGEST_PATH, map(len, islice(paths, MOST_PATHS)))
    return sum(size <= PATHS_LIMIT for size in accumulate(lengths))


def bounded(paths: list[str]) -> list[str]:
    """The rest could be anywhere, so a place outside every project stands for it, which no rule or role allows."""
    count = listable(paths)
    return paths if count == len(paths) else [*paths[:count], f"/… and {len(paths) - count:,} more"]


class Claims:
    def __init__(self) -> None:
        self.complete = asyncio.Event()
        self.complete.set()
        self._folder = ""
        self._has_input = False
        self._is_opencode_command = False
        self._located: list[str] = []
        self._named: list[str] = []
        self._changed: dict[str, Any] = {}  # each path of a diff, with what Codex or Gemini says happens to it
        self._patched: list[Json] = []

    def add(self, update: Json) -> None:
        content = update.get("content") or []
        if update.get("locations"):
            self._located = [str(place["path"]) for place in update["locations"]]
        diffs = [item for item in content if item.get("type") == "diff"]
        if diffs:
            self._changed = {str(item["path"]): nested(item, "_meta", "kind") for item in diffs}
            self.complete.set()
        elif update.get("title") == "Edit files" and not self._changed:
            self.complete.clear()  # Codex's request names a move's source, and only its diff the target
        if isinstance(update.get("rawInput"), dict):
            self._add_input(update, update["rawInput"])
        elif update.get("kind") == "execute" and update.get("status") == "pending" and not self._has_input:
            blocks = [item.get("content") or {} for item in content]
            self._add_description("".join(str(block.get("text", "")) for block in blocks))

    def fill(self, call: ToolCall) -> None:
        folder = self._folder if len(self._folder) <= LONGEST_PATH else "/…"
        call.folder = folder if call.kind == "execute" else ""
        call.deletes = [path for path, change in self._changed.items() if change == "delete"]
        call.deletes += [str(file["filePath"]) for file in self._patched if file.get("type") == "delete"]
        moved = [file for file in self._patched if file.get("movePath")]
        call.moves = {str(file["filePath"]): str(file["movePath"]) for file in moved}
        updated = [path for path, change in self._changed.items() if change == "update"]
        if updated:
            sources = [path for path in self._located if path not in self._changed]
            located = set(self._located)
            targets = [path for path in updated if path not in located]
            call.moves |= dict(zip(sources, targets, strict=False))
            call.deletes += sources[len(targets) :]
        if call.deletes or call.moves:
            call.kind = "delete" if call.deletes else "move"
        patched = [str(file["filePath"]) for file in self._patched]
        paths = [*self._located, *self._changed, *patched, *call.moves.values()]
        if not paths and call.kind in ("read", "search", "edit"):
            paths = self._named
        call.paths = bounded(list(dict.fromkeys(paths)))
        call.deletes = bounded(call.deletes)
        moves = listable(source + target for source, target in call.moves.items())
        call.moves = dict(islice(call.moves.items(), moves))

    def _add_input(self, update: Json, raw: Json) -> None:
        self._has_input = True
        named = [raw[name] for name in PATH_ARGUMENTS if isinstance(raw.get(name), str)]
        self._named = named or self._named
        if update.get("kind") == "edit" and isinstance(raw.get("files"), list):  # OpenCode's patch
            self._patched = [file for file in raw["files"] if isinstance(file, dict) and "filePath" in file]
        if update.get("title") == "bash" and set(raw) == {"cwd"}:
            self._is_opencode_command = True
            self.complete.clear()
        elif not self._is_opencode_command:
            self._folder = str(raw.get("workdir") or raw.get("cwd") or self._folder)
        elif "sessionUpdate" in update and "command" in raw:
            self._folder = str(raw.get("workdir") or "")  # it repeats a model's `cwd`, and does not go there
            self.complete.set()

    def _add_description(self, text: str) -> None:
        if text.startswith("[") and text.count("] (") > 10:  # the pattern would read on from each
            self.complete.clear()
            return
        told = GEMINI_FOLDER.fullmatch(text)
        if not told:
            return
        self._folder = told[1]
        description = told[2] or ""
        if "] (" in description:
            self.complete.clear()  # the folder's name may end at either bracket
