"""An agent's requests for permission and its questions, as the hub stores them, and the answers back in ACP."""

import asyncio
import uuid
from pathlib import Path

from agents.runner.acp_client.process import Json
from agents.runner.acp_client.updates import Transcript
from agents.runner.footprints import footprint_of
from agents.runner.footprints.places import is_outside
from agents.runner.protocol import Option, Question, Request, ToolCall


async def checked_request(method: str, params: Json, transcript: Transcript, folder: Path) -> Request:
    """The request with its footprint."""
    if method == "elicitation/create":
        return read_request(method, params, transcript, folder)
    is_told = await transcript.is_fully_told(params["toolCall"])
    request = read_request(method, params, transcript, folder)
    request.footprint = footprint = await asyncio.to_thread(footprint_of, request.call, str(folder))
    if not is_told:
        footprint.doubt = "does not say clearly where it works"
    # A hub that knows no footprints has only this to go by.
    request.inside_project &= not is_outside(footprint.folder)
    return request


def read_request(method: str, params: Json, transcript: Transcript, folder: Path) -> Request:
    request_id = uuid.uuid4().hex
    if method == "elicitation/create":
        schema = params.get("requestedSchema") or {}
        fields = (schema.get("properties") or {}).items()
        return Request(
            id=request_id,
            call=ToolCall(id=request_id, kind="question", title=str(params.get("message"))[:2000]),
            questions=[_question(name, field, name in (schema.get("required") or [])) for name, field in fields],
        )
    call, options = transcript.merged(params["toolCall"]), params["options"]
    if call.kind != "switch_mode":  # “always” is our own grant, as one given to the agent could not be revoked
        options = [option for option in options if not option["kind"].endswith("_always")]
    own_choices = call.kind == "switch_mode" or [option["kind"] for option in options].count("allow_once") != 1
    return Request(
        id=request_id,
        call=call,
        inside_project=all((folder / path).resolve().is_relative_to(folder) for path in call.paths),
        choices=[Option(id=o["optionId"], label=o["name"], description=o["kind"]) for o in options if own_choices],
    )


def write_answer(method: str, params: Json, answer: Json) -> Json:
    """`answer` has `allowed`, and `option` or `values` for a request with choices or questions."""
    if method == "elicitation/create":
        return {"action": "accept", "content": answer["values"]} if answer["allowed"] else {"action": "decline"}
    kind = "allow_once" if answer["allowed"] else "reject_once"
    chosen = answer.get("option") or next((o["optionId"] for o in params["options"] if o["kind"] == kind), None)
    return {"outcome": {"outcome": "selected", "optionId": chosen} if chosen else {"outcome": "cancelled"}}


def _question(name: str, field: Json, required: bool) -> Question:
    values = field.get("items") or field
    titled = values.get("oneOf") or values.get("anyOf") or [{"const": value} for value in values.get("enum") or []]
    return Question(
        name=name,
        label=": ".join(filter(None, (field.get("title"), field.get("description")))) or name,
        type=field.get("type", "string"),
        required=required,
        options=[
            Option(id=str(o["const"]), label=str(o.get("title") or o["const"]), description=o.get("description") or "")
            for o in titled
        ],
    )
