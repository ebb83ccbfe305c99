"""openrouter.ai, in front of Gemini, or of Claude for a request that names `OpenRouter.claude`."""

import json

from tests.support.stand_ins.services import gemini
from tests.support.stand_ins.services.base import DONE, Service, calls_in, random_id
from tests.support.stand_ins.services.handler import Refusal

THOUGHT = "Let me see what is wanted."


class OpenRouter(Service):
    prefix = "/api/v1"
    model = "google/gemini-3.5-flash-lite"
    claude = "anthropic/claude-sonnet-4.5"
    key = "sk-or-v1-stand-in"
    keep_alive = "OPENROUTER PROCESSING"  # openrouter.ai/docs/api/reference/streaming

    def __init__(self, **options):
        super().__init__(**options)
        self.signed = {}  # a signature: the thinking that it covers

    def error_body(self, refusal):
        # openrouter.ai/docs/api/reference/errors-and-debugging
        error = {"code": refusal.status, "message": refusal.message}
        if refusal.fields:  # the provider's own words are only in the metadata: LibreChat-AI/agents#37
            error |= {"message": "Provider returned error", "metadata": refusal.fields}
        return {"error": error}

    def scripted_refusal(self, step):
        if step.status in (401, 402, 403):  # OpenRouter's own: Gitlawb/openclaude#43
            return Refusal(step.reason, step.status)
        # Recorded in test_openrouter_errors_raised: `raw` need not be JSON.
        return Refusal(step.reason, step.status, raw=step.reason, provider_name="Google")

    def wrong_key(self, key):
        return Refusal("User not found.", 401)  # continuedev/continue#10532

    def check(self, path, body):
        if body.get("model") == self.claude:
            self.check_claude(body["messages"])
        elif body.get("model") == self.model:
            self.check_gemini(body["messages"])
        else:  # maxnowack/anthropic-proxy#4
            raise Refusal(f"{body.get('model')} is not a valid model ID")

    def check_gemini(self, messages):
        try:
            gemini.check_pairs(messages)
            gemini.check_signatures(messages, signature_in, self.signed)
        except Refusal as upstream:
            raw = json.dumps(gemini.google_error(upstream), indent=2)
            if "thought_signature" in raw:  # LibreChat-AI/agents#37
                advice = "Gemini models require OpenRouter reasoning details to be preserved in each request."
                raw = f"{advice} Upstream error: {raw}"
            raise Refusal(upstream.message, raw=raw, provider_name="Google AI Studio") from None

    def check_claude(self, messages):
        # Fragments sent back as they came, not joined into one signed block, are refused: agno-agi/agno#5802
        for message in messages:
            for detail in message.get("reasoning_details") or []:
                is_intact = self.signed.get(detail.get("signature")) == detail.get("text", "")
                if detail.get("format") == "anthropic-claude-v1" and not is_intact:
                    error = {"type": "invalid_request_error", "message": "Invalid `signature` in `thinking` block"}
                    raw = json.dumps({"type": "error", "error": error})
                    raise Refusal(error["message"], raw=raw, provider_name="Anthropic")

    def deltas(self, answer):
        # Recorded in test_openrouter_streaming_reasoning: thinking comes twice, and every delta has a role.
        for delta in super().deltas(answer):
            yield {"role": "assistant", "content": "", "reasoning": None, "reasoning_details": []} | delta

    def thinking_deltas(self, answer):
        is_claude = answer.body["model"] == self.claude
        block = {"format": "anthropic-claude-v1" if is_claude else "google-gemini-v1", "index": 0}
        for word in answer.step.thoughts(THOUGHT):
            yield {"reasoning": word, "reasoning_details": [block | {"type": "reasoning.text", "text": word}]}
        signature = random_id()
        self.signed[signature] = answer.step.thinking or THOUGHT
        if is_claude:  # agno-agi/agno#5802
            yield {"reasoning_details": [block | {"type": "reasoning.text", "signature": signature}]}
        elif answer.calls:
            # Keyed by the call's id: 8monkey-ai/hebo-gateway#249. The index does not tell it from the text, so
            # OpenRouter's own client joins by type: OpenRouterTeam/ai-sdk-provider, src/chat/index.ts
            detail = {"type": "reasoning.encrypted", "id": answer.calls[0]["id"], "data": signature}
            yield {"reasoning_details": [block | detail]}

    def finish_reason(self, answer):
        reason = super().finish_reason(answer)
        is_gemini = answer.body["model"] != self.claude
        return "stop" if is_gemini and reason == "tool_calls" else reason  # OpenRouterTeam/ai-sdk-provider#289

    def finish(self, answer, reason):
        # As recorded: usage comes unasked, in a later chunk whose finish_reason is null again.
        yield answer.chunk({"role": "assistant", "content": ""}, reason)
        yield answer.chunk({"role": "assistant", "content": ""}) | {"usage": self.usage(answer)}
        yield DONE

    def error(self, answer):
        # openrouter.ai/docs/api/reference/errors-and-debugging, "Mid-Stream Errors"
        yield answer.chunk({"content": ""}, "error") | {"error": {"code": 502, "message": answer.step.reason}}


def signature_in(message):
    for detail in message.get("reasoning_details") or []:
        if detail.get("type") == "reasoning.encrypted" and detail.get("id") == calls_in(message)[0]["id"]:
            return detail.get("data")
    return None
