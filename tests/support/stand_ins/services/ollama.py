"""Ollama's /v1. File names are those of ollama/ollama."""

import json

from tests.support.stand_ins.services.base import Service, calls_in, random_id, tokens
from tests.support.stand_ins.services.handler import Refusal


class Ollama(Service):
    model = "gemma4"
    context = 4096  # docs/context-length.mdx; no field of a /v1 request changes it, openai/openai.go
    supports_tools = True
    whole_calls = True  # openai/openai.go

    def __init__(self, **options):
        super().__init__(**options)
        self.truncated = []  # the size in tokens of each prompt that did not fit

    def error_body(self, refusal):
        # NewError in openai/openai.go
        kind = {400: "invalid_request_error", 404: "not_found_error"}.get(refusal.status, "api_error")
        return {"error": {"message": refusal.message, "type": kind, "param": None, "code": None}}

    def check(self, path, body):
        for message in body["messages"]:  # openai/openai.go
            if message.get("content") is None and message.get("tool_calls") is None:
                raise Refusal("invalid message content type: <nil>")
            if not all(is_object(call["function"]["arguments"]) for call in calls_in(message)):
                raise Refusal("invalid tool call arguments")
        if body.get("model") not in (self.model, f"{self.model}:latest"):  # server/routes.go
            raise Refusal(f"model '{body.get('model')}' not found", 404)
        if body.get("tools") and not self.supports_tools:  # server/images.go
            raise Refusal(f"registry.ollama.ai/library/{self.model}:latest does not support tools")
        if tokens(body) > self.context:
            self.truncated.append(tokens(body))

    def prompt_tokens(self, body):
        """The only sign of truncation that a client gets. The script still sees the whole conversation."""
        # The oldest messages go first, but never a system message or the last one: server/prompt.go
        messages = body["messages"]
        for start in range(len(messages)):
            system = [message for message in messages[:start] if message["role"] == "system"]
            size = tokens(body | {"messages": system + messages[start:]})
            if size <= self.context:
                return size
        # Then the prompt loses its beginning, down to about half of the context: llm/llama_server.go
        return self.context // 2 + 2

    def call_id(self):
        return f"call_{random_id(8)}"

    def thinking_deltas(self, answer):
        return ({"content": "", "reasoning": word} for word in answer.step.thoughts())  # openai/openai.go

    def call_deltas(self, answer):
        if answer.calls:
            yield {"content": "", "tool_calls": [call | {"index": index} for index, call in enumerate(answer.calls)]}

    def error(self, answer):
        yield {"error": answer.step.reason}  # a string, as on the native API: docs/api/errors.mdx

    def failure(self, answer):
        # What /v1 makes of that error. It reads it as an empty message and the words are lost: middleware/openai.go
        yield answer.chunk({"content": ""}) | {"model": ""}


def is_object(arguments):
    try:
        return isinstance(json.loads(arguments), dict)
    except ValueError:
        return False
