"""What OpenAI's /v1/responses refuses. The openai package's types, made from OpenAI's spec, name the fields."""

from dataclasses import dataclass, field

from openai.types import responses as types
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
from openai.types.responses.response_input_item_param import FunctionCallOutput, ItemReference

from tests.support.stand_ins.services.handler import Refusal

ITEM_FIELDS = {
    "message": {*types.EasyInputMessageParam.__annotations__, *types.ResponseOutputMessageParam.__annotations__},
    "function_call": set(types.ResponseFunctionToolCallParam.__annotations__),
    "function_call_output": set(FunctionCallOutput.__annotations__),
    "reasoning": set(types.ResponseReasoningItemParam.__annotations__),
    "item_reference": set(ItemReference.__annotations__),
}
REQUIRED = {
    "message": ["role", "content"],
    "function_call": ["call_id", "name", "arguments"],
    "function_call_output": ["call_id", "output"],
    "reasoning": ["summary"],  # microsoft/agent-framework-go#784; the id may be left out, vercel/ai#12869
    "item_reference": ["id"],
}
EFFORTS = ["none", "low", "medium", "high", "xhigh", "max"]  # developers.openai.com/api/docs/models/gpt-6-luna


@dataclass
class Ledger:
    """What the service handed out."""

    stored: dict = field(default_factory=dict)  # items by id
    encrypted: set = field(default_factory=set)
    reasoning_before: dict = field(default_factory=dict)  # an item's id: the id of the reasoning that led to it


def check(body, ledger):
    if "reasoning_effort" in body:  # lobehub/lobehub#8116
        raise Refusal(
            "Unsupported parameter: 'reasoning_effort'. In the Responses API, this parameter has moved to "
            "'reasoning.effort'. Try again with the new parameter.",
            code="unsupported_parameter",
        )
    check_fields(body, ResponseCreateParamsStreaming.__annotations__)
    check_fields(body.get("stream_options") or {}, ["include_obfuscation"], "stream_options.")
    check_effort(body, (body.get("reasoning") or {}).get("effort"), "reasoning.effort")
    if body.get("previous_response_id") or body.get("conversation"):
        raise Refusal("This stand-in keeps no conversations.")
    for index, tool in enumerate(body.get("tools") or []):
        require(tool, ["type", "name"], f"tools[{index}].")  # diegosouzapw/OmniRoute#2692
        check_fields(tool, types.FunctionToolParam.__annotations__, f"tools[{index}].")
        check_strict(tool)
    require(body, ["input"])
    if isinstance(body["input"], list):
        for index, item in enumerate(body["input"]):
            check_item(item, f"input[{index}].")
        items = [look_up(item, ledger) for item in body["input"]]
        check_calls(items)
        check_reasoning(items, ledger)


def check_fields(given, known, where=""):
    for name in given:
        if name not in known:  # worded as in BerriAI/litellm#13420
            raise Refusal(f"Unknown parameter: '{where}{name}'.", param=where + name, code="unknown_parameter")


def require(given, names, where=""):
    for name in names:
        if given.get(name) is None:
            message = f"Missing required parameter: '{where}{name}'."
            raise Refusal(message, param=where + name, code="missing_required_parameter")


def check_value(value, allowed, param):
    if value not in allowed:  # worded as in tinyhumansai/openhuman#3624
        listed = " and ".join(map(repr, allowed))
        raise Refusal(f"Invalid value: '{value}'. Supported values are: {listed}.", param=param, code="invalid_value")


def check_effort(body, effort, param):
    if effort not in (None, *EFFORTS):  # livekit/agents#7169
        message = f"Unsupported value: '{param}' does not support '{effort}' with this model."
        raise Refusal(f"{message} Supported values are: {', '.join(map(repr, EFFORTS))}.", param=param)
    # Sampling is for models that are not reasoning: ItzCrazyKns/Vane#1173, pydantic-ai's profiles/openai.py
    if effort != "none" and body.get("temperature") not in (None, 1):
        message = "Unsupported parameter: 'temperature' is not supported with this model."
        raise Refusal(message, param="temperature", code="unsupported_parameter")


def check_strict(function):
    # The function calling guide as quoted in openclaw/Tachikoma#47, worded after braintrustdata/lingua#275
    if not function.get("strict"):
        return
    opening = f"Invalid schema for function '{function['name']}':"
    for schema in objects_in(function.get("parameters")):
        if schema.get("additionalProperties") is not False:
            raise Refusal(f"{opening} 'additionalProperties' is required to be supplied and to be false.")
        for name in schema.get("properties", {}):
            if name not in schema.get("required", []):
                rule = "'required' is required to be supplied and to be an array including every key in properties."
                raise Refusal(f"{opening} {rule} Missing '{name}'.")


def objects_in(schema):
    if isinstance(schema, dict):
        if schema.get("type") == "object":
            yield schema
        yield from objects_in(list(schema.values()))
    elif isinstance(schema, list):
        for part in schema:
            yield from objects_in(part)


def check_item(item, where):
    kind = item.get("type", "message")
    check_value(kind, list(ITEM_FIELDS), where + "type")
    if kind == "message":
        check_value(item.get("role"), ["assistant", "system", "developer", "user"], where + "role")
    check_fields(item, ITEM_FIELDS[kind], where)
    require(item, REQUIRED[kind], where)
    if kind == "message" and isinstance(item["content"], list):
        is_output = item["role"] == "assistant"
        allowed = ["output_text", "refusal"] if is_output else ["input_text", "input_image", "input_file"]
        for index, part in enumerate(item["content"]):
            check_value(part.get("type"), allowed, f"{where}content[{index}]")  # tinyhumansai/openhuman#3624
    if kind == "reasoning" and item.get("status", "") is None:  # what model_dump() adds, BerriAI/litellm#13420
        check_fields(["status"], [], where)
    if kind == "reasoning" and item.get("content"):  # microsoft/agent-framework-go#784
        raise Refusal(f"Invalid '{where}content': array too long. Expected an array with maximum length 0.")


def look_up(item, ledger):
    if item.get("encrypted_content"):
        if item["encrypted_content"] not in ledger.encrypted:  # Wei-Shaw/sub2api#3138
            reason = "Reason: Encrypted content could not be decrypted or parsed."
            raise Refusal(f"The encrypted content could not be verified. {reason}", code="invalid_encrypted_content")
        return item
    if item.get("type") not in ("reasoning", "item_reference") or "id" not in item:
        return item
    if item["id"] not in ledger.stored:  # vercel/ai#7543, earendil-works/pi#5059
        raise Refusal(
            f"Item with id '{item['id']}' not found. Items are not persisted when `store` is set to false. "
            "Try again with `store` set to true, or remove this item from your input.",
            404,
            param="input",
        )
    return ledger.stored[item["id"]]


def check_calls(items):
    calls = [item["call_id"] for item in items if item.get("type") == "function_call"]
    outputs = [item["call_id"] for item in items if item.get("type") == "function_call_output"]
    for call_id in outputs:
        if call_id not in calls:  # continuedev/continue#10092
            raise Refusal(f"No tool call found for function call output with call_id {call_id}.", param="input")
    for call_id in calls:
        if call_id not in outputs:  # openai/openai-agents-python#673
            raise Refusal(f"No tool output found for function call {call_id}.", param="input")


def check_reasoning(items, ledger):
    ids = [item.get("id") for item in items]
    for item, following in zip(items, [*items[1:], {}], strict=False):
        item_id, kind = item.get("id"), item.get("type", "message")
        if item_id and ids.count(item_id) > 1:  # microsoft/agent-framework-go#784
            raise Refusal(f"Duplicate item found with id {item_id}.", param="input")
        needed = ledger.reasoning_before.get(item_id)
        if needed and needed not in ids:  # VRSEN/agency-swarm#367, laravel/ai#1052
            message = f"Item '{item_id}' of type '{kind}' was provided without its required 'reasoning' item"
            raise Refusal(f"{message}: '{needed}'.", param="input")
        if kind == "reasoning" and item_id and not leads_to(item_id, following, ledger):  # continuedev/continue#8933
            message = f"Item '{item_id}' of type 'reasoning' was provided without its required following item."
            raise Refusal(message, param="input")


def leads_to(reasoning_id, following, ledger):
    if reasoning_id in ledger.stored:  # recorded in test_openai_responses_thinking_with_modified_history
        return ledger.reasoning_before.get(following.get("id")) == reasoning_id
    # Unstored, what follows may come without its id: langchain-ai/langchain#38372
    return following.get("role") == "assistant" or following.get("type") == "function_call"
