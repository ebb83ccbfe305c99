"""An agent's scattered updates about one tool call, merged into one bounded record."""

import json
import re
import shlex

from agents.runner.acp_client.lines import LEFT_OUT, diffs_in
from agents.runner.acp_client.process import Json, nested
from agents.runner.footprints.claims import Claims, bounded, listable
from agents.runner.protocol import COMMAND_LIMIT, INPUT_LIMIT, Diff, ToolCall
from agents.runner.truncation import Clip, clip

COLOUR_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class ToolCallState:
    def __init__(self, call_id: str) -> None:
        self.call = ToolCall(id=call_id, status="pending")
        self.claims = Claims()
        self._given_command = ""
        self._terminal: Clip | None = None

    def merge(self, update: Json) -> ToolCall:
        self.call = self.call.model_copy()
        call = self.call
        call.kind = str(update.get("kind") or call.kind)[:100]
        if nested(update, "_meta", "is_mcp_tool_call"):
            call.is_mcp = True
        if call.is_mcp:
            call.kind = "other"  # Codex says "execute", though no command is run
        if update.get("status") in ("pending", "in_progress", "completed", "failed"):
            call.status = update["status"]
        title = update.get("title")
        if title:
            call.title = str(title)[:500]
        raw = update.get("rawInput")
        if raw:
            self._given_command = _command(raw) or self._given_command
            call.input = _input(raw)
        elif call.kind == "execute" and title and not call.input:
            call.command = clip(str(title), COMMAND_LIMIT)  # Gemini gives a command only as the title
        if self._given_command:
            # Any tool may have an argument called “command”, and its other arguments must then be shown too.
            call.command = self._given_command if call.kind == "execute" else ""
        content = update.get("content") or []
        diffs = diffs_in(content)
        if diffs:
            call.diffs = _listed(diffs)
        self.claims.add(update)
        self.claims.fill(call)
        call.exit_code = _exit_code(update, call)
        call.output = COLOUR_CODES.sub("", self._output(update, content) or call.output)
        return call

    def _output(self, update: Json, content: list[Json]) -> str:
        delta = nested(update, "_meta", "terminal_output_delta")
        if delta:
            self._terminal = self._terminal or Clip()
            self._terminal.add(str(delta.get("data", "")))
        if self._terminal:
            return str(self._terminal)
        texts = [nested(item, "content", "text") for item in content if item.get("type") == "content"]
        text = "\n".join(filter(None, texts))
        if not text and isinstance(update.get("rawOutput"), str):
            text = update["rawOutput"]
        fenced = re.fullmatch(r"(`{3,})\w*\n(.*)\n\1\s*", text, re.S)
        return clip(fenced[2] if fenced else text)


def _exit_code(update: Json, call: ToolCall) -> int | None:
    raw = update["rawOutput"] if isinstance(update.get("rawOutput"), dict) else {}
    codes = (
        nested(raw, "metadata", "exit"),
        raw.get("exit_code"),
        nested(update, "_meta", "terminal_exit", "exit_code"),
    )
    return next((code for code in codes if isinstance(code, int)), call.exit_code)


def _command(raw: object) -> str:
    if not isinstance(raw, dict):
        return ""
    command = raw.get("command") or raw.get("cmd") or ""
    if isinstance(command, list):
        command = shlex.join(map(str, command))
    return clip(str(command), COMMAND_LIMIT)


def _listed(diffs: list[Diff]) -> list[Diff]:
    paths = [diff.path for diff in diffs]
    count = listable(paths)
    return diffs[:count] + [Diff(path=rest, patch=LEFT_OUT) for rest in bounded(paths)[count:]]


def _input(raw: object) -> str:
    # Indenting is slow, and deep nesting multiplies its size. What will be clipped anyway goes without.
    flat = json.dumps(raw, separators=(",\n", ": "), ensure_ascii=False)
    text = flat if len(flat) > INPUT_LIMIT else json.dumps(raw, indent=2, ensure_ascii=False)
    return clip(text, INPUT_LIMIT)
