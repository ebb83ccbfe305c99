import json

from playwright.sync_api import expect

from tests.browser.conftest import send
from tests.support.client import script
from tests.support.samples import noise
from tests.support.samples.pictures import png, tool_showing


def test_a_tool_calls_images_are_shown_without_opening_it(visit, agent):
    page = visit(f"/agents/{agent}")

    send(page, script(tool_showing(png("one"), b"<svg/>", png("two")), ["say", "Both look right."]))

    for number in (1, 2):
        image = page.get_by_alt_text(f"Image {number} from this tool call")
        expect(image).to_be_visible()
        expect(image).to_have_js_property("naturalWidth", 232)
    expect(page.locator(".tool")).to_contain_text("Not every image is shown")


def test_a_code_block_is_sent_to_the_page_once_while_it_streams(visit, agent, project):
    page = visit(f"/agents/{agent}", line=True)
    pieces = [f"# 😀 <{number}>\n" + "".join(noise.CODE_LINES[:5]) for number in range(20)]
    steps = [step for number, text in enumerate(pieces) for step in (["wait", f"go{number}"], ["say", text])]
    send(page, script(["say", "```python\n"], *steps, ["wait"]))

    for number in range(len(pieces)):
        (project / f"go{number}").touch()
        expect(page.locator(".assistant code")).to_contain_text(f"<{number}>")

    assert page.locator(".assistant [data-open] code").text_content() == "".join(pieces)
    sent = json.dumps([frame.get("htmlOpen") for frame in page.line.received])
    assert len(sent) < 2 * len("".join(pieces))
