"""A vLLM server with a strict chat template, a tool parser, and no reasoning parser."""

from tests.support.stand_ins.services.base import DONE, Service, calls_in, random_id
from tests.support.stand_ins.services.handler import Refusal

ALTERNATE = {
    # The chat template of Devstral Small 2 and Ministral 3: charmbracelet/crush#279
    "mistral": (
        "After the optional system message, conversation roles must alternate user and assistant roles except for "
        "tool calls and results."
    ),
    # vllm-project/vllm, examples/tool_chat_template_gemma3_pythonic.jinja
    "gemma": "Conversation roles must alternate user/assistant/user/assistant/...",
}


class VLLM(Service):
    model = "mistralai/Devstral-Small-2-24B-Instruct-2512"
    template = "mistral"  # or "gemma"
    opens_think = False  # the template writes <think> itself, so only </think> is streamed: vllm-project/vllm#17144

    def error_body(self, refusal):
        # The fields of vllm-project/vllm#12886, nested since llm-d/llm-d-inference-sim#135
        kind = {400: "BadRequestError", 404: "NotFoundError"}.get(refusal.status, "InternalServerError")
        return {"error": {"message": refusal.message, "type": kind, "param": None, "code": refusal.status}}

    def check(self, path, body):
        if body.get("model") != self.model:  # vllm-project/vllm#3485
            raise Refusal(f"The model `{body.get('model')}` does not exist.", 404)
        messages = body["messages"]
        if messages[0]["role"] == "system":
            messages = messages[1:]
        # Both templates skip results, and any message with calls even if it also has text. So a user message
        # that follows a result counts as the second in a row.
        roles = [message["role"] for message in messages if message["role"] != "tool" and not calls_in(message)]
        for index, role in enumerate(roles):
            if self.template == "mistral" and role not in ("user", "assistant"):
                raise Refusal(f"Only user, assistant and tool roles are supported, got {role}.")
            if (role == "user") != (index % 2 == 0):
                raise Refusal(ALTERNATE[self.template])

    def call_id(self):
        return f"chatcmpl-tool-{random_id(32)}"  # vllm-project/vllm#20662

    def thinking_deltas(self, answer):
        if answer.step.thinking:
            # A tag is several tokens to a model that has no single one for it.
            opening = [] if self.opens_think else ["<", "think", ">\n"]
            for part in (opening, answer.step.thoughts(), ["\n</", "think", ">\n\n"]):
                yield from ({"content": text} for text in part)

    def error(self, answer):
        yield from super().error(answer)
        yield DONE  # BerriAI/litellm#40578
