"""The typed payloads of the machine protocol, and the JSON that they must stay."""

import json
from typing import get_args

import pytest
from pydantic import ValidationError

from agents.runner.acp_client.tool_calls import ToolCallState
from agents.runner.acp_client.updates import Transcript
from agents.runner.footprints import footprint_of
from agents.runner.host import Host
from agents.runner.protocol import Context, Event, EventType, ToolCall, Work, WorkType, errands, events


def merged(**update):
    return ToolCallState("1").merge(update)


def test_every_type_of_event_and_errand_has_one_class():
    payloads = [kind.type for kind in get_args(events.AnyPayload)]
    arguments = [kind.type for kind in get_args(errands.AnyErrand)]

    assert sorted(payloads) == sorted(EventType)
    assert sorted([*arguments, WorkType.PROMPT, WorkType.OPEN]) == sorted(WorkType)


def test_an_event_made_of_strings_and_dicts_keeps_them_and_has_a_typed_payload():
    content = {"id": "1", "exitCode": 2, "extra": True}
    event = Event(work_id="w", type="tool_call", content=content)

    assert event.type == "tool_call" and event.type is EventType.TOOL_CALL
    assert event.dump() == {"workId": "w", "type": "tool_call", "content": content, "seq": None}
    assert events.payload_of(event) == events.ToolUse(ToolCall(id="1", exit_code=2))


def test_a_type_from_another_version_is_kept_and_has_no_payload(tmp_path):
    work = Work(work_id="w", type="teleport")
    host = Host(tmp_path, tmp_path, [tmp_path])

    assert events.payload_of(Event(work_id="w", type="teleport")) is None
    assert work.dump()["type"] == "teleport"
    assert host.answer(work) == {"error": "This machine does not know the errand “teleport”."}
    assert host.answer(Work(work_id="w", type="folders"))["directory"] == str(tmp_path.resolve())


def test_a_transcript_hands_its_listener_plain_json():
    emitted = []
    transcript = Transcript(lambda type, content: emitted.append([type, content]))

    transcript.add({"sessionUpdate": "plan", "entries": [{"content": "Read", "status": "pending"}]})

    assert emitted == [["plan", [{"content": "Read", "status": "pending"}]]]
    assert json.loads(json.dumps(emitted)) == emitted


@pytest.mark.parametrize(
    ("errand", "type", "arguments"),
    [
        (errands.Cancel(work_id="w"), "cancel", {"workId": "w"}),
        (errands.Steer(work_id="w", turn_id="t"), "steer", {"workId": "w", "turnId": "t"}),
        (
            errands.Answer(work_id="w", request_id="r", allowed=True, option=None, values={}),
            "answer",
            {"workId": "w", "requestId": "r", "allowed": True, "option": None, "values": {}},
        ),
        (errands.FindFiles(query="a"), "files", {"query": "a"}),
        (errands.ListChanges(patches=False), "changes", {"patches": False}),
        (errands.OpenPullRequest(message="m", expected=""), "pull_request", {"message": "m", "expected": ""}),
        (errands.Tidy(), "tidy", {}),
        (errands.Tidy(discard=True), "tidy", {"discard": True}),
    ],
)
def test_an_errand_is_written_and_read_as_released(errand, type, arguments):
    work = Work(work_id="e", type=type, context=Context(arguments=arguments))

    assert (errand.type, errand.dump()) == (type, arguments)
    assert errands.errand_in(work) == errand


def test_an_unknown_argument_is_ignored_unless_work_would_land():
    context = Context(arguments={"message": "m", "expected": "", "onlyIfGreen": True})

    assert errands.errand_in(Work(work_id="e", type="tidy", context=context)) == errands.Tidy()
    with pytest.raises(ValidationError):
        errands.errand_in(Work(work_id="e", type="merge", context=context))


def test_a_command_is_clipped_from_the_first_character_over_the_released_limit(tmp_path):
    whole = merged(kind="execute", rawInput={"command": "echo ".ljust(100_000, "a")})
    clipped = merged(kind="execute", rawInput={"command": "echo ".ljust(100_001, "a")})

    assert not whole.is_clipped
    assert clipped.is_clipped
    assert footprint_of(clipped, str(tmp_path)).doubt == "is too long to check"


def test_a_tools_input_is_clipped_from_the_first_character_over_the_released_limit():
    room = 4000 - len(json.dumps({"text": ""}, indent=2))

    assert not merged(rawInput={"text": "a" * room}).is_clipped
    assert merged(rawInput={"text": "a" * (room + 1)}).is_clipped


def test_a_command_that_only_mentions_clipping_is_read_like_any_other(tmp_path):
    call = merged(kind="execute", rawInput={"command": "grep 'characters left out' notes.txt"})

    assert not call.is_clipped
    assert footprint_of(call, str(tmp_path)).doubt == ""
