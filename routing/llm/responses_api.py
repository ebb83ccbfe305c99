"""OpenAI's Responses API. Nothing is stored there, so each request carries the whole turn."""

from routing.llm.model import Json, Model
from routing.llm.wire import ServiceError, ToolRequest, Wire

CHAT_NAMES = {"max_tokens": "max_output_tokens", "max_completion_tokens": "max_output_tokens"}


class ResponsesWire(Wire):
    route = "/responses"

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._items: list[Json] = []

    def request(self, messages: list[Json], tools: list[Json], options: Json) -> Json:
        # A strict tool, which is the default here, would have to be given every optional argument.
        flat = [{"type": "function", **tool["function"], "strict": False} for tool in tools]
        items = [item for message in messages for item in _items_of(message)]
        return {"input": items, "tools": flat or None, "store": False} | _translated(options)

    def take(self, event: Json) -> None:
        response = event.get("response") or {}
        match event.get("type"):
            case "response.output_text.delta" | "response.refusal.delta":
                self.words.feed(event["delta"])
            case "response.output_item.added":
                self.words.thinks_elsewhere()
                if event["item"].get("type") == "message" and self.words.text:
                    self.words.feed("\n\n")
            case "response.output_item.done":
                self._take_item(event["item"])
            case "response.completed":
                self.ending = "stop"
            case "response.incomplete":
                reason = (response.get("incomplete_details") or {}).get("reason") or "incomplete"
                self.ending = "length" if reason == "max_output_tokens" else reason
            case "response.failed":
                raise ServiceError(response.get("error") or event)

    def reasoning(self) -> Json:
        return {"items": self._items}

    def _take_item(self, item: Json) -> None:
        self._items.append({name: value for name, value in item.items() if value is not None})
        if item.get("type") == "function_call":
            self.calls.append(ToolRequest(item["call_id"], item["name"], item.get("arguments") or ""))


def _items_of(message: Json) -> list[Json]:
    if message["role"] == "tool":
        return [{"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}]
    items = message.get("items", [message])
    thoughts = [item for item in items if item.get("type") == "reasoning"]
    if all(item.get("encrypted_content") for item in thoughts):
        return items
    # Without its content, reasoning is looked up by its id and not found. The other ids refer to it.
    return [{name: item[name] for name in item if name != "id"} for item in items if item not in thoughts]


def _translated(options: Json) -> Json:
    """One setting serves both formats."""
    fields = {CHAT_NAMES.get(name, name): value for name, value in options.items()}
    effort = fields.pop("reasoning_effort", None)
    if effort:
        fields["reasoning"] = {"effort": effort} | (fields.get("reasoning") or {})
    return fields
