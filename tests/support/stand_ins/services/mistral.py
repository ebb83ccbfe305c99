"""api.mistral.ai."""

import re
from itertools import pairwise

from tests.support.stand_ins.services.base import DONE, Service, calls_in, random_id, unpaired
from tests.support.stand_ins.services.handler import Refusal

# The request and message models of mistralai/client-python. No stream_options: avante-corp/avante.nvim#2347
FIELDS = {
    *("model", "messages", "stream", "tools", "tool_choice", "parallel_tool_calls", "response_format"),
    *("max_tokens", "temperature", "top_p", "frequency_penalty", "presence_penalty", "stop", "n", "random_seed"),
    *("reasoning_effort", "prompt_mode", "prompt_cache_key", "prediction", "metadata", "safe_prompt", "guardrails"),
}
MESSAGE_FIELDS = {"assistant": {"tool_calls", "prefix"}, "tool": {"tool_call_id", "name"}}
# protocol/instruct/validator.py in mistralai/mistral-common. It has allowed a user after a tool since its #218, but
# the hosted API was last seen refusing that: onyx-dot-app/onyx#6458, BerriAI/litellm#17761
MAY_FOLLOW = {
    "system": {"system", "user", "assistant"},
    "user": {"system", "user", "assistant"},
    "assistant": {"user", "assistant", "tool"},
    "tool": {"assistant", "tool"},
}


class Mistral(Service):
    model = "mistral-small-latest"
    key = "mistral-stand-in"
    whole_calls = True  # a delta's ToolCall needs both name and arguments in mistralai/client-python

    def error_body(self, refusal):
        if "detail" in refusal.fields:
            return refusal.fields
        return {"object": "error"} | super().error_body(refusal)["error"]  # onyx-dot-app/onyx#6458

    def wrong_key(self, key):
        return Refusal("Unauthorized", 401, detail="Unauthorized")  # nextcloud/integration_openai#332

    def check(self, path, body):
        check_fields(body)
        if body.get("model") != self.model:  # mistralai/mistral-vibe#617
            raise Refusal(f"Invalid model: {body.get('model')}", type="invalid_model", code="1500")
        check_order(body["messages"])
        for message in body["messages"]:
            if message["role"] == "assistant" and not message.get("content") and not calls_in(message):
                raise Refusal("Assistant message must have either content or tool_calls.")  # validator.py
            for call in calls_in(message):
                if not re.fullmatch(r"[a-zA-Z0-9]{9}", call["id"]):  # BibekBhusal0/zen-custom-js#7
                    raise Refusal(f"Tool call id was {call['id']} but must be a-z, A-Z, 0-9, with a length of 9.")

    def call_id(self):
        return random_id(9)

    def thinking_deltas(self, answer):
        # Recorded in test_mistral_model_thinking_part_iter: content is a list while it thinks, then a string.
        for word in answer.step.thoughts():
            yield {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": word}]}]}

    def finish(self, answer, reason):
        yield answer.chunk({"content": ""}, reason) | {"usage": self.usage(answer)}
        yield DONE

    def error(self, answer):
        yield {"error": self.error_body(Refusal(answer.step.reason, 500))}

    def failure(self, answer):
        return self.finish(answer, "error")  # CompletionResponseStreamChoice in mistralai/client-python


def check_fields(body):
    # Gitlawb/openclaude#739, charmbracelet/crush#1590
    extras = [(["body", name], value) for name, value in body.items() if name not in FIELDS]
    for index, message in enumerate(body["messages"]):
        known = {"role", "content", *MESSAGE_FIELDS.get(message["role"], ())}
        where = ["body", "messages", index, message["role"]]
        extras += [([*where, name], value) for name, value in message.items() if name not in known]
    if extras:
        error = {"type": "extra_forbidden", "msg": "Extra inputs are not permitted"}
        names = ", ".join(where[-1] for where, _ in extras)
        detail = [error | {"loc": where, "input": value} for where, value in extras]
        raise Refusal(f"{error['msg']}: {names}", 422, detail=detail)


def check_order(messages):
    kind = {"type": "invalid_request_message_order", "code": "3230"}
    last = messages[-1]
    if len(messages) > 1 and last["role"] not in ("user", "tool") and not last.get("prefix"):
        expected = "Expected last role User or Tool (or Assistant with prefix True)"
        raise Refusal(f"{expected} for serving but got {last['role']}", **kind)
    for before, role in pairwise(message["role"] for message in messages):
        if role not in MAY_FOLLOW.get(before, ()):
            raise Refusal(f"Unexpected role '{role}' after role '{before}'", **kind)
    if any(unpaired(messages)):
        raise Refusal("Not the same number of function calls and responses", **kind)
