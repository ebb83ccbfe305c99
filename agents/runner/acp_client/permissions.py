"""An agent's requests for permission and its questions, as the hub stores them, and the answers back in ACP."""

import asyncio
import uuid
from pathlib import Path

from agents.runner.acp_client.process import Json
from agents.runner.acp_client.updates import Transcript
from agents.runner.footprints import footprint_of
from agents.runner.footprints.places import is_outside
from agents.runner.protocol import Option, Question, Request, ToolCall
from agents.runner.protocol.errands import Decision


async def checked_request(method: str, params: Json, transcript: Transcript, folder: Path) -> Request:
    """The request with its footprint."""
    if method == "elicitation/create":
        return read_request(method, params, transcript, folder)
    is_told = await transcript.is_fully_told(params["toolCall"])
    request = read_request(method, params, transcript, folder)
    footprint = await asyncio.to_thread(footprint_of, request.call, str(folder))
    request.footprint = footprint
    if not is_told:
        footprint.doubt = "does not say clearly where it works"
    # A hub that knows no footprints has only this to go by.
    request.inside_project &= not is_outside(footprint.folder)
    return request


def read_request(method: str, params: Json, transcript: Transcript, folder: Path) -> Request:
    request_id = uuid.uuid4().hex
    if method == "elicitation/create":
        return _form(request_id, params)
    call = transcript.merged(params["toolCall"])
    return Request(
        id=request_id,
        call=call,
        inside_project=all((folder / path).resolve().is_relative_to(folder) for path in call.paths),
        choices=_own_choices(call, params["options"]),
    )


def write_answer(method: str, params: Json, answer: Decision) -> Json:
    if method == "elicitation/create":
        if answer["allowed"]:
            return {"action": "accept", "content": answer["values"]}
        return {"action": "decline"}
    kind = "allow_once" if answer["allowed"] else "reject_once"
    of_that_kind = (option["optionId"] for option in params["options"] if option["kind"] == kind)
    chosen = answer.get("option") or next(of_that_kind, None)
    if not chosen:
        return {"outcome": {"outcome": "cancelled"}}
    return {"outcome": {"outcome": "selected", "optionId": chosen}}


def _own_choices(call: ToolCall, options: list[Json]) -> list[Option]:
    """Empty for an ordinary request, which is simply allowed or rejected."""
    if call.kind != "switch_mode":
        # “Always” is our own grant, as one given to the agent could not be revoked.
        options = [option for option in options if not option["kind"].endswith("_always")]
        kinds = [option["kind"] for option in options]
        if kinds.count("allow_once") == 1:
            return []
    return [Option(id=option["optionId"], label=option["name"], description=option["kind"]) for option in options]


def _form(request_id: str, params: Json) -> Request:
    schema = params.get("requestedSchema") or {}
    fields = schema.get("properties") or {}
    required = schema.get("required") or []
    return Request(
        id=request_id,
        call=ToolCall(id=request_id, kind="question", title=str(params.get("message"))[:2000]),
        questions=[_question(name, field, name in required) for name, field in fields.items()],
    )


def _question(name: str, field: Json, required: bool) -> Question:
    values = field.get("items") or field
    choices = values.get("oneOf") or values.get("anyOf")
    if not choices:
        choices = [{"const": value} for value in values.get("enum") or []]
    label = ": ".join(filter(None, (field.get("title"), field.get("description"))))
    return Question(
        name=name,
        label=label or name,
        type=field.get("type", "string"),
        required=required,
        options=[_option(choice) for choice in choices],
    )


def _option(choice: Json) -> Option:
    label = choice.get("title") or choice["const"]
    return Option(id=str(choice["const"]), label=str(label), description=choice.get("description") or "")
