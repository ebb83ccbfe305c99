"""What the stand-ins share: the script, and a plain chat completions stream to depart from."""

import json
import sys
import traceback
from dataclasses import dataclass, replace
from time import time
from uuid import uuid4

from tests.support.stand_ins import dialects
from tests.support.stand_ins.model import ScriptedModel, Step
from tests.support.stand_ins.services.handler import Handler, Refusal

DONE = "data: [DONE]\n\n"
ENDINGS = ("done", "length", "filtered", "refused", "error", "failed", "dropped", "cut")


@dataclass
class Reply(Step):
    """A step that may think first and end badly.

    done      the usual finish
    length    out of tokens; arguments that stream in pieces stop halfway through the last call
    filtered  stopped by a content filter
    refused   the text is a refusal, which only OpenAI marks as one
    error     an error inside the stream, with `reason` as its message
    failed    the service's other way of giving up, or "error" if it has none
    dropped   the body ends properly but no finish came
    cut       the chunked body breaks off
    """

    thinking: str = ""
    ending: str = "done"
    reason: str = "Scripted failure"

    def __post_init__(self):
        if self.ending not in ENDINGS:
            raise ValueError(f"{self.ending!r} is not one of {ENDINGS}")

    def thoughts(self, default=""):
        return Step(self.thinking or default, pace=self.pace).words()


@dataclass
class Answer:
    body: dict
    step: Reply
    calls: list  # as in an assistant message
    head: dict

    def chunk(self, delta, finish=None):
        return self.head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def random_id(length=24):
    return uuid4().hex[:length]


def pieces(text):
    return [text[start : start + 7] for start in range(0, len(text), 7)]


def tokens(body):
    prompt = [body.get("messages") or body.get("input"), body.get("tools") or []]
    return round(len(json.dumps(prompt)) / 3.5)


def calls_in(message):
    return message.get("tool_calls") or []


def unpaired(messages):
    """The ids of calls with no result right after them, and of results that follow no such call."""
    unanswered, stray, waiting = [], [], []
    for message in messages:
        if message["role"] != "tool":
            unanswered += waiting
            waiting = [call.get("id") for call in calls_in(message)]
        elif message.get("tool_call_id") in waiting:
            waiting.remove(message.get("tool_call_id"))
        else:
            stray.append(message.get("tool_call_id"))
    return unanswered + waiting, stray


class Service(ScriptedModel):
    """Keyword arguments replace class attributes, as in `Ollama(context=32768)`."""

    prefix = "/v1"
    endpoints = ("/chat/completions",)
    model = ""
    key = ""
    keep_alive = ""  # a comment, sent first and then for as long as the step waits
    whole_calls = False
    finishes = {}  # by ending, where the finish_reason is not OpenAI's
    finish_after_calls = "tool_calls"

    def __init__(self, **options):
        for name, value in options.items():
            if not hasattr(self, name):
                raise TypeError(f"{type(self).__name__} has no option {name!r}")
            setattr(self, name, value)
        super().__init__()
        self.RequestHandlerClass = Handler
        self.base_url = self.url + self.prefix
        self.refusals = []
        self.tools_seen = set()

    def serve_forever(self, poll_interval=0.02):
        super().serve_forever(poll_interval)

    def serve_on(self, connection):
        """Answers one request on a socket accepted elsewhere, such as the TLS end of a tunnel, and closes it."""
        self.process_request_thread(connection, connection.getpeername())

    def close(self):
        self.shutdown()
        self.server_close()

    def __exit__(self, *error):
        self.close()

    def handle_error(self, request, address):
        if not isinstance(sys.exception(), OSError):
            traceback.print_exc()

    def admit(self, path, key, body):
        if path not in [self.prefix + endpoint for endpoint in self.endpoints]:
            raise self.wrong_path(path)
        if self.key and key != self.key:
            raise self.wrong_key(key)
        self.check(path, body)
        if not body.get("stream"):
            raise Refusal("This stand-in only streams.")

    def wrong_path(self, path):
        return Refusal("Not Found", 404)

    def wrong_key(self, key):
        return Refusal("Unauthorized", 401)

    def check(self, path, body):
        """Raises a Refusal for what the real service refuses."""

    def error_body(self, refusal):
        error = {"message": refusal.message, "type": "invalid_request_error", "param": None, "code": None}
        return {"error": error | refusal.fields}

    def scripted_refusal(self, step):
        return Refusal(step.reason, step.status)

    def tools_received(self, body):
        return [] if body.get("tool_choice") == "none" else dialects.tools_offered(body)

    def answer(self, body):
        is_one_text = isinstance(body.get("input"), str)
        step = self.step_for([body["input"]] if is_one_text else dialects.turns(body))
        step = step if isinstance(step, Reply) else Reply(**vars(step))
        calls = list(self.calls(step, self.tools_received(body)))
        if step.calls and not calls and not step.text:
            step = replace(step, text=self.otherwise.text)
        head = {"id": f"chatcmpl-{random_id()}", "object": "chat.completion.chunk", "created": int(time())}
        return Answer(body, step, calls, head | {"model": body.get("model")})

    def calls(self, step, received):
        """A name that no request ever offered is taken for one that the model made up, and is called."""
        self.tools_seen.update(received)
        for choices in step.calls if received else []:
            name = next((name for name in choices if name in received), next(iter(choices)))
            if name in received or name not in self.tools_seen:
                arguments = choices[name] if isinstance(choices[name], str) else json.dumps(choices[name])
                yield {"id": self.call_id(), "type": "function", "function": {"name": name, "arguments": arguments}}

    def call_id(self):
        return f"call_{random_id()}"

    def events(self, path, answer):
        """Yields a dictionary for each `data:` line, or a string to be sent as it is."""
        for delta in self.deltas(answer):
            yield answer.chunk(delta)
        if answer.step.ending in ("dropped", "cut"):
            return
        if answer.step.ending == "error":
            yield from self.error(answer)
        elif answer.step.ending == "failed":
            yield from self.failure(answer)
        else:
            yield from self.finish(answer, self.finish_reason(answer))

    def deltas(self, answer):
        yield {"role": "assistant", "content": ""}
        yield from self.thinking_deltas(answer)
        for word in answer.step.words():
            yield {"content": word}
        yield from self.call_deltas(answer)

    def thinking_deltas(self, answer):
        return []

    def call_deltas(self, answer):
        for index, call in enumerate(answer.calls):
            if self.whole_calls:
                yield {"tool_calls": [call | {"index": index}]}
                continue
            yield {"tool_calls": [call | {"index": index, "function": call["function"] | {"arguments": ""}}]}
            arguments = call["function"]["arguments"]
            if answer.step.ending == "length" and call is answer.calls[-1]:
                arguments = arguments[: len(arguments) // 2]
            for piece in pieces(arguments):
                yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}

    def finish_reason(self, answer):
        usual = self.finish_after_calls if answer.calls else "stop"
        reasons = {"length": "length", "filtered": "content_filter"} | self.finishes
        return reasons.get(answer.step.ending, usual)

    def finish(self, answer, reason):
        yield answer.chunk({}, reason)
        if (answer.body.get("stream_options") or {}).get("include_usage"):
            yield answer.head | {"choices": [], "usage": self.usage(answer)}
        yield DONE

    def error(self, answer):
        # The line that the openai package raises on. No capture of one was found for DeepSeek, Gemini or Mistral.
        yield self.error_body(Refusal(answer.step.reason, 500))

    def failure(self, answer):
        return self.error(answer)

    def prompt_tokens(self, body):
        return tokens(body)

    def usage(self, answer):
        read = self.prompt_tokens(answer.body)
        return {"prompt_tokens": read, "completion_tokens": 10, "total_tokens": read + 10}
