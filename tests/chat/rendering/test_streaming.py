import asyncio
from dataclasses import replace
from uuid import uuid4

import pytest

from chat.rendering.markdown import render
from chat.rendering.streaming import Drawing, is_quick_to_draw
from chat.timeline import Change
from chat.timeline.follower import Follower
from chat.utils import pacing
from tests.support.samples import noise

REPLY = Change(str(uuid4()), str(uuid4()), 1, 1, "assistant", "streaming", "", 0, {})
BLOCKS = {
    "code": ["```python\n", *noise.CODE_LINES[:300]],
    "table": ["|name|face|\n|-|-|\n", *(f"|row {number}|😀|\n" for number in range(100))],
    "list": [f"- item **{number}** 😀\n" for number in range(100)],
    "one line": ["words and 😀 "] * 300,
}


def frames_for(pieces, drawing):
    text = ""
    for piece in pieces:
        yield drawing.draw(replace(REPLY, text=piece, offset=len(text)), text + piece)
        text += piece


@pytest.mark.parametrize("pieces", BLOCKS.values(), ids=BLOCKS)
def test_a_page_gets_only_the_new_end_of_the_block_that_is_being_written(pieces):
    _, *frames = frames_for(pieces, Drawing(keeps_html=True))

    held = b""
    for frame in frames:
        held = held[: 2 * frame.get("htmlKept", 0)] + frame["htmlOpen"].encode("utf-16-le")
    whole = render("".join(pieces), highlight=False)
    assert held.decode("utf-16-le") == whole
    assert sum(len(frame["htmlOpen"]) for frame in frames) < 3 * len(whole)


def test_a_page_that_does_not_ask_for_that_gets_the_whole_block():
    *_, last = frames_for(BLOCKS["list"], Drawing())

    assert last == {"htmlSettled": "", "htmlOpen": render("".join(BLOCKS["list"]))}


def test_only_a_small_row_without_code_is_drawn_on_the_loop():
    edit = replace(REPLY, kind="tool", data={"diffs": [{"path": "a", "patch": "+a\n" * 1000}]})

    assert is_quick_to_draw(REPLY, "Done.")
    assert not is_quick_to_draw(REPLY, "Done. " * 1000)
    assert not is_quick_to_draw(REPLY, "```c\nint a;\n```")
    assert not is_quick_to_draw(edit, "Edit a")


def test_of_a_tool_calls_updates_that_have_piled_up_only_the_last_is_drawn():
    delivered = []

    async def deliver(change, text):
        delivered.append(change.data)

    follower = Follower(uuid4(), 0, deliver)
    for seq in range(1, 101):
        follower.hear(vars(replace(REPLY, kind="tool", text="Build", seq=seq, data={"output": seq})))
    asyncio.run(follower.step())

    assert (delivered, follower.cursor) == ([{"output": 100}], 100)


def test_costly_work_earns_a_rest_and_ordinary_work_does_not(monkeypatch):
    monkeypatch.setattr(pacing.time, "monotonic", lambda: 1000.0)
    pace = pacing.Pace()

    pace.spend(0.1)
    assert pace.rest == 0
    pace.spend(0.9)
    assert pace.rest == pytest.approx(8)
