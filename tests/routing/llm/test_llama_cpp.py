"""Through a real server. Its model is far too weak to orchestrate, so these are about the wire."""

import json

import pytest

from tests.routing.llm.test_small_models import ROOM_FOR_THE_REPLY, crowd
from tests.support.programs import llama
from tests.support.stand_ins.model import Step, call
from tests.support.waiting import until

pytestmark = [pytest.mark.real, pytest.mark.timeout(600)]


def patient_user(stack, **options):
    """Reading the prompt takes a while on a busy machine."""
    stack.env |= {"VOICEDEV_MODEL_SECONDS": "170", "VOICEDEV_MODEL_OPTIONS": json.dumps({"temperature": 0, **options})}
    user = stack.start().user()
    user.http.timeout = 200
    return user


def test_a_wrong_key_and_an_overflowing_context_each_get_a_clear_reply(user, socket):
    with llama.serve("-c", 2048, "--api-key", "the-right-key", *llama.WITH_TOOLS) as url:
        user.post("/settings/model", name="smol", url=f"{url}/v1", key="a-wrong-key")
        assert "refused the key: Invalid API Key" in socket.say("Write me a poem")["text"]

        user.post("/settings/model", name="smol", url=f"{url}/v1", key="the-right-key")
        error = socket.say("Write me a poem")["text"]

    assert "exceeds the available context size" in error and "mark it as small" in error


def test_the_test_button_catches_a_template_that_drops_the_tools(own_stack):
    user = patient_user(own_stack, stop=[" ", "("])  # left to itself, it may ramble until its context is full
    with llama.serve("-c", 4096) as url:
        answer = user.http.post("/settings/model/test", data={"name": "smol", "url": f"{url}/v1"})

    assert "chat template leaves tools out" in answer.json()["error"]["message"]


def test_a_reply_that_runs_out_of_tokens_is_not_finished(own_stack):
    user = patient_user(own_stack, max_tokens=2)
    socket = user.socket()
    with llama.serve("-c", 4096) as url:
        user.post("/settings/model", name="smol", url=f"{url}/v1", small="on")
        socket.request("user_text", text="Write me a long poem")

        [error] = until(socket.endings, 180)

    assert error["kind"] == "error" and "ran out of tokens" in error["text"]


def test_a_small_models_crowded_turn_fits_by_a_real_template_and_tokenizer(stack, use, user, socket):
    service = use("ollama", {"small": "on"})
    crowd(stack, user, socket)
    service.on("the report", Step(calls=[call("read_agent", agent=name) for name in ("Atlas", "Juno")]), Step("No."))
    assert socket.say("Did they find the report?")["text"] == "No."

    with llama.serve("-c", 4096, *llama.WITH_TOOLS) as url:
        sizes = [llama.tokens_in(url, request) for request in service.requests]

    assert 2500 < max(sizes) <= 4096 - ROOM_FOR_THE_REPLY
