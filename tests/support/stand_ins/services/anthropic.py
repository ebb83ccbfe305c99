"""Anthropic's OpenAI-compatible endpoint.

It is a layer over the Messages API, and the rules for history come from reports about that API.
"""

import re

from tests.support.stand_ins.services.base import Service, calls_in, random_id, unpaired
from tests.support.stand_ins.services.handler import Refusal

CODES = {
    400: "invalid_request_error",
    401: "authentication_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


class Anthropic(Service):
    model = "claude-haiku-5-5"
    key = "sk-ant-stand-in"

    def error_body(self, refusal):
        # The type never changes and the code tells the kind: anthropics/anthropic-sdk-typescript#711
        return {"error": super().error_body(refusal)["error"] | {"code": CODES.get(refusal.status, "api_error")}}

    def wrong_key(self, key):
        return Refusal("Invalid Anthropic API Key", 401)

    def check(self, path, body):
        if body.get("model") != self.model:  # recorded in test_model_name_suggestions
            raise Refusal(f"model: {body.get('model')}", 404)
        # platform.claude.com/docs/en/models/haiku-5-5/migration-guide, worded as in axonops/cqlai#194
        if body.get("temperature") not in (None, 1):
            raise Refusal("`temperature` is deprecated for this model.")
        messages = [message for message in body["messages"] if message["role"] not in ("system", "developer")]
        for index, message in enumerate(messages):
            check_message(message, f"messages.{index}")
        if any(unpaired(messages)):  # aliasrobotics/cai#182
            raise Refusal("Each `tool_use` block must have a corresponding `tool_result` block in the next message.")
        if messages and messages[-1]["role"] == "assistant":  # smallmain/vscode-unify-chat-provider#249
            raise Refusal(
                "This model does not support assistant message prefill. The conversation must end with a user message."
            )

    def call_id(self):
        return f"toolu_{random_id()}"

    def error(self, answer):
        # A data line like any other: anthropics/anthropic-sdk-typescript#711
        yield self.error_body(Refusal(answer.step.reason, 529))


def check_message(message, where):
    for call in calls_in(message):
        if not re.fullmatch(r"[a-zA-Z0-9_-]+", call.get("id") or ""):  # maximhq/bifrost#5097
            raise Refusal(f"{where}.content.0.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'")
    content = message.get("content") or ""
    if message["role"] == "tool" or (calls_in(message) and not content):
        return
    texts = [content] if isinstance(content, str) else [part["text"] for part in content if "text" in part]
    for text in texts:
        if not text:  # vercel/ai#5576
            raise Refusal("messages: text content blocks must be non-empty")
        if text.isspace():  # eclipse-theia/theia#16596
            raise Refusal("messages: text content blocks must contain non-whitespace text")
