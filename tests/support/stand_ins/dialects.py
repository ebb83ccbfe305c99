"""The four streaming formats in which agents talk to a model."""

import json
from uuid import uuid4


def at(path):
    endings = {
        "/chat/completions": chat,
        "/responses": responses,
        "/messages": messages,
        ":streamGenerateContent": gemini,
    }
    return next((dialect for ending, dialect in endings.items() if path.partition("?")[0].endswith(ending)), None)


def tools_offered(body):
    groups = [tool.get("functionDeclarations") or [tool.get("function", tool)] for tool in body.get("tools") or []]
    tools = [tool for group in groups for tool in group]
    return [tool.get("name") for tool in tools] + [
        f"{space['name']}/{tool['name']}" for space in tools for tool in space.get("tools", [])
    ]


def turns(body):
    """What the user wrote, in order, with None for each tool result."""
    found = []
    for item in body.get("messages") or body.get("input") or body.get("contents") or []:
        if item.get("role") == "tool" or "call_output" in item.get("type", ""):
            found.append(None)
        elif item.get("role") == "user":
            content = item.get("content") or item.get("parts") or []
            for part in [{"text": content}] if isinstance(content, str) else content:
                is_result = "functionResponse" in part or part.get("type") == "tool_result"
                found.append(None if is_result else part.get("text", ""))
    return found


def _id():
    return uuid4().hex[:16]


def _json(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def chat(words, calls):
    head = {"id": _id(), "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
    for word in words:
        yield head | {"choices": [{"index": 0, "delta": {"role": "assistant", "content": word}}]}
    for index, (name, arguments) in enumerate(calls):
        text = _json(arguments)
        opening = {"id": f"call_{_id()}", "type": "function", "function": {"name": name, "arguments": text[:5]}}
        for part in (opening, {"function": {"arguments": text[5:]}}):
            yield head | {"choices": [{"index": 0, "delta": {"tool_calls": [{"index": index, **part}]}}]}
    ending = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if calls else "stop"}
    yield head | {"choices": [ending], "usage": {"prompt_tokens": 9000, "completion_tokens": 10, "total_tokens": 9010}}
    yield "[DONE]"


def messages(words, calls):
    message = {"id": f"msg_{_id()}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
    yield {"type": "message_start", "message": message | {"usage": {"input_tokens": 9000, "output_tokens": 1}}}
    blocks = [({"type": "text", "text": ""}, ({"type": "text_delta", "text": word} for word in words))]
    for name, arguments in calls:
        use = {"type": "tool_use", "id": f"toolu_{_id()}", "name": name, "input": {}}
        blocks.append((use, [{"type": "input_json_delta", "partial_json": _json(arguments)}]))
    for index, (block, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": "tool_use" if calls else "end_turn"},
        "usage": {"output_tokens": 10},
    }
    yield {"type": "message_stop"}


def responses(words, calls):
    response, text = {"id": f"resp_{_id()}"}, ""
    message = {"type": "message", "id": f"msg_{_id()}", "role": "assistant", "content": []}
    yield {"type": "response.created", "response": response}
    yield {"type": "response.output_item.added", "output_index": 0, "item": message}
    for word in words:
        text += word
        yield {
            "type": "response.output_text.delta",
            "output_index": 0,
            "content_index": 0,
            "item_id": message["id"],
            "delta": word,
        }
    items = [message | {"content": [{"type": "output_text", "text": text}]}]
    for name, arguments in calls:
        free_form = isinstance(arguments, str)
        form = (
            {"type": "custom_tool_call", "input": arguments}
            if free_form
            else {"type": "function_call", "arguments": _json(arguments)}
        )
        space, _, name = name.rpartition("/")
        items.append(form | {"name": name, "namespace": space or None, "call_id": f"call_{_id()}"})
    yield from ({"type": "response.output_item.done", "output_index": i, "item": item} for i, item in enumerate(items))
    usage = {"input_tokens": 9000, "output_tokens": 10, "total_tokens": 9010}
    yield {"type": "response.completed", "response": response | {"usage": usage}}


def gemini(words, calls):
    for word in words:
        yield {"candidates": [{"index": 0, "content": {"role": "model", "parts": [{"text": word}]}}]}
    parts = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in calls] or [{"text": ""}]
    usage = {"promptTokenCount": 9000, "candidatesTokenCount": 10, "totalTokenCount": 9010}
    yield {
        "candidates": [{"index": 0, "content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": usage,
    }
