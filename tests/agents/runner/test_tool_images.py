import base64

import pytest

from agents.runner.acp_client.images import LONGEST_ENCODED, Images
from chat import limits
from tests.support.client import script
from tests.support.samples.pictures import png, tool_showing
from tests.support.stand_ins.model import Step, read

SVG = b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'
HTML = b"<html><script>alert(1)</script>"


def shown_by(user, project, *steps):
    agent = user.spawn(project, script(*steps))
    user.wait(agent)
    [row] = user.rows(agent, "tool")
    return row["data"]


def fetch(user, image):
    return user.http.get(f"/attachments/{image}")


def test_an_image_is_kept_once_through_later_updates_and_only_its_owner_gets_it(stack, user, project):
    call = shown_by(user, project, tool_showing(png()), tool_showing(png()), ["tool", "Screenshot", "completed", "OK"])

    [image] = call["images"]
    response = fetch(user, image)
    assert (response.content, response.headers["Content-Type"]) == (png(), "image/png")
    assert call["output"] == "OK" and "lacksImages" not in call
    assert fetch(stack.user(), image).status_code == 404
    assert stack.client().get(f"/attachments/{image}").status_code == 401


@pytest.mark.parametrize(("content", "label"), [(SVG, "image/svg+xml"), (SVG, "image/png"), (HTML, "text/html")])
def test_what_could_run_as_a_page_is_left_out_and_the_row_says_so(user, project, content, label):
    call = shown_by(user, project, tool_showing(content, media_type=label))

    assert call["lacksImages"] and "images" not in call


def test_a_page_that_begins_like_an_image_is_served_only_as_an_image(user, project):
    call = shown_by(user, project, tool_showing(png() + HTML, media_type="text/html"))

    headers = fetch(user, call["images"][0]).headers
    assert (headers["Content-Type"], headers["X-Content-Type-Options"]) == ("image/png", "nosniff")


def test_a_call_keeps_its_first_images_and_says_that_there_were_more(user, project):
    call = shown_by(user, project, tool_showing(*(png(str(number)) for number in range(20))))

    assert (len(call["images"]), call["lacksImages"]) == (limits.IMAGES, True)


def image_block(data):
    return {"type": "image", "mimeType": "image/png", "data": data}


def test_an_image_that_is_too_large_does_not_leave_the_machine():
    largest, larger = "A" * LONGEST_ENCODED, "A" * (LONGEST_ENCODED + 1)
    update = {"content": [{"type": "content", "content": image_block(data)} for data in (larger, largest)]}

    assert [bool(found.image) for found in Images().new_in("call", update)] == [False, True]


def test_images_are_found_in_the_raw_result_of_a_connections_tool():
    data = base64.b64encode(png()).decode()
    resource = {"type": "resource", "resource": {"blob": "AAAA", "mimeType": "image/gif"}}
    update = {"rawOutput": {"result": {"content": [image_block(data), resource, "nonsense"]}}}

    assert [found.image.data for found in Images().new_in("call", update)] == [data, "AAAA"]


def test_an_image_that_claude_code_reads_is_shown(npm_packages, stack, user, project):
    (project / "shot.png").write_bytes(png())
    stack.model.on("Look at the picture", Step(calls=[read(project / "shot.png")]), Step("It is a code."))

    agent = user.spawn(project, "Look at the picture", provider="claude")

    assert user.wait(agent)["reply"] == "It is a code."
    [row] = user.rows(agent, "tool")
    [image] = row["data"]["images"]
    assert fetch(user, image).content == png()
    assert base64.b64encode(png()).decode()[:40] not in row["data"]["output"]
