"""The events of OpenAI's /v1/responses, after openai.types.responses."""

import json
from time import time

from tests.support.stand_ins.services.base import pieces, random_id, tokens

BLANKS = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": [], "object": {}}
INCOMPLETE = {"length": "max_output_tokens", "filtered": "content_filter"}


class ResponseStream:
    def __init__(self, answer, ledger):
        self.body, self.step, self.calls, self.ledger = answer.body, answer.step, answer.calls, ledger
        self.id = f"resp_{random_id()}"
        self.output = []

    def frames(self):
        for number, (kind, fields) in enumerate(self.events()):
            event = {"type": kind, "sequence_number": number} | fields
            yield f"event: {kind}\ndata: {json.dumps(event)}\n\n"

    def events(self):
        yield "response.created", self.response("in_progress")
        yield "response.in_progress", self.response("in_progress")
        # The default effort is medium: developers.openai.com/api/docs/models/gpt-6-luna
        if (self.body.get("reasoning") or {}).get("effort") != "none":
            yield from self.reasoning()
        if self.step.text:
            yield from self.message()
        for call in self.calls:
            yield from self.function_call(call)
        ending = self.step.ending
        error = {"code": "server_error", "message": self.step.reason}
        if ending == "error":
            yield "error", error | {"param": None}
        elif ending == "failed":
            yield "response.failed", self.response("failed", error=error)
        elif ending in INCOMPLETE:
            yield "response.incomplete", self.response("incomplete", incomplete_details={"reason": INCOMPLETE[ending]})
        elif ending in ("done", "refused"):
            yield "response.completed", self.response("completed", usage=self.usage())

    def response(self, status, **fields):
        response = {"id": self.id, "object": "response", "created_at": int(time()), "model": self.body["model"]}
        settings = {"tools": self.body.get("tools") or [], "tool_choice": "auto", "parallel_tool_calls": True}
        state = {"status": status, "output": self.output, "error": None, "incomplete_details": None, "usage": None}
        return {"response": response | settings | state | fields}

    def usage(self):
        return {
            "input_tokens": tokens(self.body),
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": 10,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": tokens(self.body) + 10,
        }

    def added(self, item):
        return "response.output_item.added", {"output_index": len(self.output), "item": item}

    def place(self, item):
        return {"item_id": item["id"], "output_index": len(self.output)}

    def done(self, item):
        if self.body.get("store") is not False:
            self.ledger.stored[item["id"]] = item
        if self.output and self.output[-1]["type"] == "reasoning":
            self.ledger.reasoning_before[item["id"]] = self.output[-1]["id"]
        self.output.append(item)
        return "response.output_item.done", {"output_index": len(self.output) - 1, "item": item}

    def reasoning(self):
        # ResponseReasoningItem: encrypted_content comes unasked, and is whole only when the item is done.
        encrypted = f"gAAAAA{random_id()}"
        self.ledger.encrypted.add(encrypted)
        item = {"id": f"rs_{random_id()}", "type": "reasoning", "summary": [], "encrypted_content": encrypted}
        yield self.added(item | {"encrypted_content": encrypted[:10]})
        if self.step.thinking and (self.body.get("reasoning") or {}).get("summary"):
            place = self.place(item) | {"summary_index": 0}
            part = {"type": "summary_text", "text": self.step.thinking}
            yield "response.reasoning_summary_part.added", place | {"part": part | {"text": ""}}
            for word in self.step.thoughts():
                yield "response.reasoning_summary_text.delta", place | {"delta": word}
            yield "response.reasoning_summary_text.done", place | {"text": part["text"]}
            yield "response.reasoning_summary_part.done", place | {"part": part}
            item["summary"] = [part]
        yield self.done(item)

    def message(self):
        phase = "commentary" if self.calls else "final_answer"
        item = {"id": f"msg_{random_id()}", "type": "message", "role": "assistant", "phase": phase}
        place = self.place(item) | {"content_index": 0}
        if self.step.ending == "refused":
            kind, field, part, extra = "refusal", "refusal", {"type": "refusal"}, {}
        else:
            kind, field, extra = "output_text", "text", {"logprobs": []}
            part = {"type": "output_text", "annotations": [], "logprobs": []}
        yield self.added(item | {"status": "in_progress", "content": []})
        yield "response.content_part.added", place | {"part": part | {field: ""}}
        for word in self.step.words():
            yield f"response.{kind}.delta", place | extra | {"delta": word}
        if self.step.ending in ("error", "failed", "dropped", "cut") and not self.calls:
            return
        part[field] = self.step.text
        yield f"response.{kind}.done", place | extra | {field: self.step.text}
        yield "response.content_part.done", place | {"part": part}
        is_whole = self.calls or self.step.ending not in INCOMPLETE
        yield self.done(item | {"status": "completed" if is_whole else "incomplete", "content": [part]})

    def function_call(self, call):
        name = call["function"]["name"]
        arguments, status = self.arguments(name, call["function"]["arguments"]), "completed"
        if self.step.ending == "length" and call is self.calls[-1]:
            arguments, status = arguments[: len(arguments) // 2], "incomplete"
        item = {"id": f"fc_{random_id()}", "type": "function_call", "call_id": call["id"], "name": name}
        yield self.added(item | {"status": "in_progress", "arguments": ""})
        for piece in pieces(arguments):
            yield "response.function_call_arguments.delta", self.place(item) | {"delta": piece}
        yield "response.function_call_arguments.done", self.place(item) | {"name": name, "arguments": arguments}
        yield self.done(item | {"status": status, "arguments": arguments})

    def arguments(self, name, scripted):
        # Unless `strict` is false, every property becomes required and the model invents values for those that
        # it would have left out: openclaw/Tachikoma#47
        tool = next((tool for tool in self.body["tools"] if tool["name"] == name), None)
        if not tool or tool.get("strict") is False:
            return scripted
        properties = (tool.get("parameters") or {}).get("properties", {})
        try:
            return json.dumps({key: blank(schema) for key, schema in properties.items()} | json.loads(scripted))
        except (ValueError, TypeError):
            return scripted  # the script asks for broken arguments


def blank(schema):
    options = schema.get("anyOf", [schema])
    kinds = [option.get("type") for option in options]
    kinds = kinds[0] if isinstance(kinds[0], list) else kinds
    if "null" in kinds:
        return None
    return options[0]["enum"][0] if "enum" in options[0] else BLANKS.get(kinds[0], "")
