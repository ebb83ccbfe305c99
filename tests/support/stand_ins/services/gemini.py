"""Google's OpenAI-compatible endpoint at generativelanguage.googleapis.com."""

from tests.support.stand_ins.services.base import DONE, Service, calls_in, random_id, unpaired
from tests.support.stand_ins.services.handler import Refusal
from tests.support.stand_ins.services.openai import CHAT_FIELDS

# liliMozi/openhanako#394, MinLL/SkyrimNet-GamePlugin#77
FIELDS = (CHAT_FIELDS | {"extra_body"}) - {"store", "frequency_penalty"}
STATUSES = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
}


class Gemini(Service):
    prefix = "/v1beta/openai"
    model = "gemini-3.5-flash-lite"
    key = "AIza-stand-in"
    finish_after_calls = "stop"  # googleapis/python-genai#2868
    finishes = {"filtered": "content_filter: PROHIBITED_CONTENT"}  # in no doc, but in many clients' captured replies

    def __init__(self, **options):
        super().__init__(**options)
        self.signatures = {"skip_thought_signature_validator"}  # erain/glue, release v1.8.0

    def error_body(self, refusal):
        return [google_error(refusal)]  # Alishahryar1/free-claude-code#542

    def wrong_key(self, key):
        return Refusal("API key not valid. Please pass a valid API key.")  # continuedev/continue#10290

    def check(self, path, body):
        for name in body:
            if name not in FIELDS:
                raise Refusal(f'Invalid JSON payload received. Unknown name "{name}": Cannot find field.')
        model = body.get("model", "").removeprefix("models/")
        if model != self.model:  # recorded in test_model_name_suggestions
            message = f"models/{model} is not found for API version v1beta, or is not supported for generateContent."
            raise Refusal(message, 404)
        messages = [message for message in body["messages"] if message["role"] not in ("system", "developer")]
        if messages and calls_in(messages[0]):  # google-gemini/gemini-cli#11814
            raise Refusal(
                "Please ensure that function call turn comes immediately after a user turn or after a function "
                "response turn."
            )
        check_pairs(messages)
        if messages and messages[-1]["role"] == "assistant":  # GalTransl/GalTransl#207
            raise Refusal("Requests ending with a model turn are not supported.")
        check_signatures(messages, signature_in, self.signatures)

    def call_id(self):
        return random_id(8)

    def deltas(self, answer):
        # Thoughts are content. The closing tag opens the first chunk of the answer, which has lost the mark.
        # In no doc: see the Go test TestModelFromConfig_GeminiOpenAICompatThoughtStreaming, one of several alike.
        opening, closing = "<thought>", ""
        for word in answer.step.thoughts():
            yield {"role": "assistant", "content": opening + word, "extra_content": {"google": {"thought": True}}}
            opening, closing = "", "</thought>"
        for word in answer.step.words():
            yield {"role": "assistant", "content": closing + word}
            closing = ""
        if closing:
            yield {"role": "assistant", "content": closing}
        # Calls come whole and with no index: noho/dayu-agent#45, open-webui/computer#224
        for call in answer.calls:
            signed = {"extra_content": {"google": {"thought_signature": self.sign()}}}
            yield {"role": "assistant", "tool_calls": [call | signed if call is answer.calls[0] else call]}

    def sign(self):
        signature = f"EjQK{random_id()}"
        self.signatures.add(signature)
        return signature

    def finish(self, answer, reason):
        if answer.step.ending == "filtered":  # the same captures show no delta at all
            return [answer.head | {"choices": [{"index": 0, "finish_reason": reason}]}, DONE]
        return super().finish(answer, reason)

    def error(self, answer):
        yield google_error(Refusal(answer.step.reason, 503))


def google_error(refusal):
    status = STATUSES.get(refusal.status, "INTERNAL")
    return {"error": {"code": refusal.status, "message": refusal.message, "status": status}}


def signature_in(message):
    extra = calls_in(message)[0].get("extra_content") or {}
    return extra.get("google", {}).get("thought_signature")


def check_pairs(messages):
    if any(unpaired(messages)):  # google-gemini/gemini-cli#3814
        raise Refusal(
            "Please ensure that the number of function response parts is equal to the number of function call parts "
            "of the function call turn."
        )


def check_signatures(messages, read_signature, issued):
    # Only the first call of a message is signed, and only messages since the user last spoke are checked:
    # ai.google.dev/gemini-api/docs/thought-signatures, worded as in LibreChat-AI/agents#37
    for message in reversed(messages):
        if message["role"] == "user":
            return
        if not calls_in(message):
            continue
        signature = read_signature(message)
        if not signature:
            name = calls_in(message)[0]["function"]["name"]
            raise Refusal(
                "Function call is missing a thought_signature in functionCall parts. "
                f"Additional data, function call `default_api:{name}`."
            )
        if signature not in issued:  # OpenRouterTeam/ai-sdk-provider, convert-to-openrouter-chat-messages.ts
            raise Refusal("Corrupted thought signature.")
