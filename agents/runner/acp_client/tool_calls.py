"""An agent's scattered updates about one tool call, merged into one bounded record."""

import difflib
import json
import re
import shlex

from agents.runner.acp_client.process import Json
from agents.runner.footprints.claims import Claims
from agents.runner.protocol import COMMAND_LIMIT, INPUT_LIMIT, Diff, ToolCall
from agents.runner.truncation import Clip, clip

# People approve what these show, so they are cut only far beyond what anyone reads.
REVIEW_LIMIT = 100_000
MAX_DIFFS = 50
COLOUR_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class ToolCallState:
    def __init__(self, call_id: str) -> None:
        self.call = ToolCall(id=call_id, status="pending")
        self.claims = Claims()
        self._given_command = ""
        self._terminal: Clip | None = None

    def merge(self, update: Json) -> ToolCall:
        call = self.call = self.call.model_copy()
        call.kind = str(update.get("kind") or call.kind)
        call.is_mcp |= bool((update.get("_meta") or {}).get("is_mcp_tool_call"))
        if call.is_mcp:
            call.kind = "other"  # Codex says "execute", though no command is run
        if update.get("status") in ("pending", "in_progress", "completed", "failed"):
            call.status = update["status"]
        if title := update.get("title"):
            call.title = str(title)[:500]
        if raw := update.get("rawInput"):
            self._given_command = _command(raw) or self._given_command
            call.input = clip(json.dumps(raw, indent=2, ensure_ascii=False), INPUT_LIMIT)
        elif call.kind == "execute" and title and not call.input:
            call.command = clip(str(title), COMMAND_LIMIT)  # Gemini gives a command only as the title
        if self._given_command:
            # Any tool may have an argument called “command”, and its other arguments must then be shown too.
            call.command = self._given_command if call.kind == "execute" else ""
        content = update.get("content") or []
        if diffs := [item for item in content if item.get("type") == "diff"]:
            call.diffs = [_diff(item, REVIEW_LIMIT // min(len(diffs), MAX_DIFFS)) for item in diffs[:MAX_DIFFS]]
        self.claims.add(update)
        self.claims.fill(call)
        call.exit_code = _exit_code(update, call)
        call.output = COLOUR_CODES.sub("", self._output(update, content) or call.output)
        return call

    def _output(self, update: Json, content: list[Json]) -> str:
        if delta := (update.get("_meta") or {}).get("terminal_output_delta"):
            self._terminal = self._terminal or Clip()
            self._terminal.add(str(delta.get("data", "")))
        if self._terminal:
            return str(self._terminal)
        texts = [(item.get("content") or {}).get("text") for item in content if item.get("type") == "content"]
        text = "\n".join(filter(None, texts))
        if not text and isinstance(update.get("rawOutput"), str):
            text = update["rawOutput"]
        fenced = re.fullmatch(r"(`{3,})\w*\n(.*)\n\1\s*", text, re.S)
        return clip(fenced[2] if fenced else text)


def _exit_code(update: Json, call: ToolCall) -> int | None:
    raw = update["rawOutput"] if isinstance(update.get("rawOutput"), dict) else {}
    terminal = (update.get("_meta") or {}).get("terminal_exit") or {}
    codes = ((raw.get("metadata") or {}).get("exit"), raw.get("exit_code"), terminal.get("exit_code"))
    return next((code for code in codes if isinstance(code, int)), call.exit_code)


def _command(raw: object) -> str:
    command = raw.get("command") or raw.get("cmd") if isinstance(raw, dict) else None
    return clip(shlex.join(map(str, command)) if isinstance(command, list) else str(command or ""), COMMAND_LIMIT)


def _diff(item: Json, limit: int) -> Diff:
    old, new = ((item.get(side) or "").splitlines() for side in ("oldText", "newText"))
    lines = list(difflib.unified_diff(old, new, lineterm=""))[2:]
    return Diff(path=str(item["path"]), patch=clip("\n".join(lines), limit))
