"""api.deepseek.com. Its docs are at api-docs.deepseek.com."""

from tests.support.stand_ins.services.base import DONE, Service, random_id, unpaired
from tests.support.stand_ins.services.handler import Refusal


class DeepSeek(Service):
    prefix = ""
    endpoints = ("/chat/completions", "/v1/chat/completions")
    model = "deepseek-flash"
    key = "sk-deepseek-stand-in"
    keep_alive = "keep-alive"  # the docs' Rate Limit page

    def error_body(self, refusal):
        # ChenyuHeee/deepseek-copilot#2
        return {"error": super().error_body(refusal)["error"] | {"code": "invalid_request_error"}}

    def wrong_key(self, key):
        # szczyglis-dev/py-gpt#112
        message = f"Authentication Fails, Your api key: ****{key[-4:]} is invalid"
        return Refusal(message, 401, type="authentication_error")

    def check(self, path, body):
        if body.get("model") not in (self.model, "deepseek-v4-pro"):  # duanyytop/agents-radar#2311
            names = f"{self.model}, deepseek-v4-pro"
            raise Refusal(f"The supported API model names are {names}, but you passed {body.get('model')}.")
        unanswered, stray = unpaired(body["messages"])
        if unanswered:  # agno-agi/agno#3105
            raise Refusal(
                "An assistant message with 'tool_calls' must be followed by tool messages responding to each "
                "'tool_call_id'. (insufficient tool messages following tool_calls message)"
            )
        if stray:  # openclaw/openclaw#90597
            raise Refusal("Messages with role 'tool' must be a response to a preceding message with 'tool_calls'")
        if not thinks(body) or not body.get("tools"):
            return
        if body.get("tool_choice") not in (None, "auto", "none"):  # deepseek-ai/DeepSeek-V3#1376
            raise Refusal("Thinking mode does not support this tool_choice")
        # With tools in the request this holds for every assistant message, in any turn, with or without calls:
        # guides/thinking_mode, openclaw/openclaw#73417. An empty string passes: librefang/librefang#4856.
        for message in body["messages"]:
            if message["role"] == "assistant" and not isinstance(message.get("reasoning_content"), str):
                raise Refusal("The `reasoning_content` in the thinking mode must be passed back to the API.")

    def call_id(self):
        return f"call_00_{random_id()}"  # Gitlawb/openclaude#878

    def deltas(self, answer):
        if not thinks(answer.body):
            yield from super().deltas(answer)
            return
        # Recorded in test_deepseek_model_thinking_stream: whichever field is not in use is null.
        yield {"role": "assistant", "content": None, "reasoning_content": ""}
        for word in answer.step.thoughts("Let me see what is wanted."):
            yield {"content": None, "reasoning_content": word}
        for word in answer.step.words():
            yield {"content": word, "reasoning_content": None}
        yield from self.call_deltas(answer)

    def finish(self, answer, reason):
        yield answer.chunk({"content": "", "reasoning_content": None}, reason) | {"usage": self.usage(answer)}
        yield DONE

    def failure(self, answer):
        return self.finish(answer, "insufficient_system_resource")  # can1357/oh-my-pi#8563


def thinks(body):
    return (body.get("thinking") or {}).get("type") != "disabled"  # guides/thinking_mode
