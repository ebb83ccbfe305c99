"""Chat completions, as each service really speaks them."""

import json
import re
from typing import Any

from routing.llm.events import DONE
from routing.llm.model import DEFAULT_MODEL, Json, Model
from routing.llm.wire import ServiceError, ToolRequest, Wire

THINKING_FIELDS = ("reasoning_content", "reasoning")
PART_FIELDS = ("index", "id", "type", "function")
DETAIL_TEXTS = {"reasoning.text": "text", "reasoning.summary": "summary"}
# It wants `reasoning_content` on every earlier reply too, if only an empty one.
DEEPSEEK = re.compile(r"deepseek-(?!r1|coder)", re.IGNORECASE)


class ChatWire(Wire):
    route = "/chat/completions"

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._by_index: dict[int | None, ToolRequest] = {}
        self._thinking: dict[str, str] = {}
        self._details: list[Json] = []

    def request(self, messages: list[Json], tools: list[Json], options: Json) -> Json:
        if DEEPSEEK.match(self.model.name):
            messages = [_with_reasoning_field(message) for message in messages]
        body: Json = {"messages": messages, "tools": tools or None}
        if self.model.name == DEFAULT_MODEL:  # behind a gateway, it takes tools only so
            body["reasoning_effort"] = "none"
        return body | options

    def take(self, event: Json) -> None:
        if event is DONE:
            self.ending = self.ending or "stop"
        for choice in (event.get("choices") or [])[:1]:
            if choice.get("error"):
                raise ServiceError(choice)
            # A service that does not stream sends one whole `message`.
            delta = choice.get("delta") or choice.get("message") or {}
            self._take_thinking(delta)
            self.words.feed(_text_of(delta.get("content")) or delta.get("refusal") or "")
            for part in delta.get("tool_calls") or []:
                self._take_call(part)
            self.ending = choice.get("finish_reason") or self.ending

    def reasoning(self) -> Json:
        return {"reasoning_details": self._details} if self._details else dict(self._thinking)

    def _take_thinking(self, delta: Json) -> None:
        for name in THINKING_FIELDS:
            text = delta.get(name)
            if isinstance(text, str) and text:
                self._thinking[name] = self._thinking.get(name, "") + text
                self.words.thinks_elsewhere()
        for detail in delta.get("reasoning_details") or []:
            self._take_detail(detail)

    def _take_detail(self, detail: Json) -> None:
        """OpenRouter streams a block in fragments, and wants it back whole."""
        field = DETAIL_TEXTS.get(detail.get("type", ""))
        last = self._details[-1] if self._details else {}
        if field and all(last.get(name) == detail.get(name) for name in ("type", "index")):
            joined = (last.get(field) or "") + (detail.get(field) or "")
            last |= {name: value for name, value in detail.items() if value}
            last[field] = joined
        else:
            self._details.append(detail)

    def _take_call(self, part: Json) -> None:
        function = part.get("function") or {}
        id = part.get("id") or ""
        call = self._by_index.get(part.get("index"))
        if not call or _begins_another(call, id, function):
            call = ToolRequest(id)
            self._by_index[part.get("index")] = call
            self.calls.append(call)
        call.extra |= {name: value for name, value in part.items() if value and name not in PART_FIELDS}
        call.name = function.get("name") or call.name
        arguments = function.get("arguments") or ""
        call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)


def _with_reasoning_field(message: Json) -> Json:
    return {"reasoning_content": "", **message} if message["role"] == "assistant" else message


def _begins_another(call: ToolRequest, id: str, function: Json) -> bool:
    """Some services number every call 0, or not at all, and some give no id either."""
    if id:
        return id != call.id
    return not call.id and bool(function.get("name")) and call.arguments.rstrip().endswith("}")


def _text_of(content: Any) -> str:
    if isinstance(content, list):
        return "".join(map(_text_of, content))
    if isinstance(content, dict):
        return _text_of(content.get("text")) if content.get("type") in ("text", "output_text") else ""
    return content or ""
