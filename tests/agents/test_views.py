"""Posted input: what is refused and in which words, and what is let through."""

from uuid import uuid4

import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from agents.views import agents
from tests.support.client import script

BAD_MODE = "The mode must be one of: auto, quick, full, hybrid, race."
BAD_FIELD = "One of the fields is too long, or holds a character that it cannot have."
BAD_ADDRESS = "The address must begin with http:// or https://."


def refusal(user, path, **form):
    response = user.http.post(path, data=form)
    return response.status_code, response.json()["error"]["message"]


@pytest.mark.parametrize(
    ("path", "form", "sentence"),
    [
        ("/settings/mode", {}, BAD_MODE),
        ("/settings/mode", {"mode": " quick"}, BAD_MODE),
        ("/settings/time-zone", {}, "There is no such time zone."),
        ("/settings/time-zone", {"time_zone": "100%s\0"}, "There is no such time zone."),
        ("/settings/model", {"name": "a\0b", "url": "nowhere"}, BAD_FIELD),
        ("/settings/model", {"name": "n" * 201}, BAD_FIELD),
        ("/settings/model", {"key": "clé"}, BAD_FIELD),
        ("/settings/model", {"url": "nowhere"}, BAD_ADDRESS),
        ("/settings/model/agent", {}, "That coding agent was not found."),
        ("/devices/webhook", {"url": "nowhere"}, BAD_ADDRESS),
        ("/agents", {"directory": " ", "conversation": "none"}, "Choose a folder for the agent to work in."),
    ],
)
def test_bad_input_is_refused_in_one_sentence(user, path, form, sentence):
    assert refusal(user, path, **form) == (400, sentence)


def test_fields_may_be_left_out_and_a_box_is_ticked_whatever_its_value(user):
    assert "checked" not in user.post("/settings/model").text
    assert "checked" in user.post("/settings/model", small="").text
    assert "The webhook is off." in user.post("/devices/webhook").text


def test_a_title_with_a_null_in_it_is_mended_and_not_refused(user, socket):
    path = f"/conversations/{socket.conversation}"

    user.post(f"{path}/rename", title="Before\0after")

    assert "Before\ufffdafter" in user.http.get(path).text
    assert refusal(user, f"{path}/rename") == (400, "A conversation needs a name.")


def test_an_unknown_action_is_refused_once_its_subject_is_found(user, project):
    agent = user.spawn(project, script(["say", "Hello"]))
    user.wait(agent)
    message = user.rows(agent, "user")[0]["messageId"]

    for path, id in (("/agents/{}/fly", agent), ("/agents/{}/changes/fly", agent), ("/queued/{}/fly", message)):
        assert refusal(user, path.format(id)) == (404, "There is no such action.")
        status, sentence = refusal(user, path.format(uuid4()))
        assert status == 404 and "action" not in sentence
        assert user.http.get(path.format(id)).status_code == 405


@pytest.mark.parametrize(
    ("general", "action", "own"),
    [
        ("act", "stop", "stop_agent"),
        ("act_on_changes", "merge", "merge_changes"),
        ("act_on_queued", "send-now", "send_queued_now"),
    ],
)
def test_a_route_is_also_found_by_its_action(general, action, own):
    id = uuid4()
    assert reverse(general, args=[id, action]) == reverse(own, args=[id])


def test_a_program_calls_a_view_itself_and_names_the_action(rf, user, project):
    agent = user.spawn(project)
    user.wait(agent)
    renaming = rf.post("/", {"name": "Marigold"})
    reading = rf.get("/", headers={"HX-Target": "view"})
    renaming.user = reading.user = User.objects.get(username=user.name)

    assert agents.act(renaming, agent, "rename").status_code == 204

    page = agents.agent(reading, agent).text
    assert "Marigold" in page and "<body" not in page
