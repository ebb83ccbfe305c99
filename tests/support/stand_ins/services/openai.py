"""api.openai.com, with chat completions here and the Responses API in `responses_rules` and `responses_stream`."""

from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming

from tests.support.stand_ins.services import responses_rules
from tests.support.stand_ins.services.base import Service, calls_in, unpaired
from tests.support.stand_ins.services.handler import Refusal
from tests.support.stand_ins.services.responses_rules import check_effort, check_fields, check_strict
from tests.support.stand_ins.services.responses_stream import ResponseStream

CHAT_FIELDS = set(CompletionCreateParamsStreaming.__annotations__)


class OpenAI(Service):
    endpoints = ("/chat/completions", "/responses")
    model = "gpt-6-luna"
    key = "sk-proj-stand-in"

    def __init__(self, **options):
        super().__init__(**options)
        self.ledger = responses_rules.Ledger()

    def wrong_key(self, key):
        # continuedev/continue#11409
        shown = key[:8] + "*" * len(key[8:-4]) + key[8:][-4:]
        advice = "You can find your API key at https://platform.openai.com/account/api-keys."
        return Refusal(f"Incorrect API key provided: {shown}. {advice}", 401, code="invalid_api_key")

    def check(self, path, body):
        # Recorded in test_model_name_suggestions: the two endpoints differ in status and wording.
        model = body.get("model")
        if path.endswith("/responses"):
            if model != self.model:
                raise Refusal(f"The requested model '{model}' does not exist.", param="model", code="model_not_found")
            responses_rules.check(body, self.ledger)
        elif model != self.model:
            message = f"The model `{model}` does not exist or you do not have access to it."
            raise Refusal(message, 404, code="model_not_found")
        else:
            check_chat(body)
            check_history(body["messages"])

    def events(self, path, answer):
        if path.endswith("/responses"):
            return ResponseStream(answer, self.ledger).frames()
        return super().events(path, answer)

    def deltas(self, answer):
        for delta in super().deltas(answer):
            # ChoiceDelta.refusal in the openai package.
            is_refusal = answer.step.ending == "refused" and delta.get("content")
            yield {"refusal": delta["content"]} if is_refusal else delta


def check_chat(body):
    check_fields(body, CHAT_FIELDS)
    if "max_tokens" in body:  # sipeed/picoclaw#16
        message = "Unsupported parameter: 'max_tokens' is not supported with this model."
        advice = "Use 'max_completion_tokens' instead."
        raise Refusal(f"{message} {advice}", param="max_tokens", code="unsupported_parameter")
    check_effort(body, body.get("reasoning_effort"), "reasoning_effort")
    # developers.openai.com/api/docs/models/gpt-6-luna, worded as in onyx-dot-app/onyx#15008
    if body.get("tools") and body.get("reasoning_effort") != "none":
        message = f"Function tools with reasoning_effort are not supported for {body['model']} in /v1/chat/completions."
        advice = "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
        raise Refusal(f"{message} {advice}", param="reasoning_effort")
    for index, tool in enumerate(body.get("tools") or []):
        responses_rules.require(tool, ["function"], f"tools[{index}].")  # ChatCompletionFunctionToolParam
        check_strict(tool["function"])


def check_history(messages):
    unanswered, stray = unpaired(messages)
    if unanswered:  # minoism/freecc#2
        raise Refusal(
            "An assistant message with 'tool_calls' must be followed by tool messages responding to each "
            f"'tool_call_id'. The following tool_call_ids did not have response messages: {unanswered[0]}",
            param="messages",
        )
    if stray:  # symgraph/GhidrAssist#45
        raise Refusal(
            "Invalid parameter: messages with role 'tool' must be a response to a preceeding message with "
            "'tool_calls'.",
            param="messages",
        )
    for index, message in enumerate(messages):
        for position, call in enumerate(calls_in(message)):
            if len(call["id"]) > 40:  # earendil-works/pi#198
                raise Refusal(
                    f"Invalid 'messages[{index}].tool_calls[{position}].id': string too long. Expected a string "
                    f"with maximum length 40, but got a string with length {len(call['id'])} instead."
                )
