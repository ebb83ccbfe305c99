from datetime import timedelta

import pytest
from django.utils import timezone

from agents.actions.permissions import answer_request
from agents.actions.queue import message_agent, try_again
from agents.hub import service
from agents.models import Machine
from chat.errors import Conflict
from tests.support.desk import Desk, rows_of, state_of

pytestmark = pytest.mark.database


def test_a_turn_is_handed_out_once_and_the_next_only_after_it_ends(desk):
    agent = desk.spawn("First")
    message_agent(agent, "Second")

    first = desk.take(agent)
    assert (first.prompt, desk.take(agent)) == ("First", None)
    desk.finish(first, "Finished")

    assert desk.take(agent).prompt == "Second"


def test_a_reply_stays_above_the_messages_that_wait_behind_it(desk):
    agent = desk.spawn("First")
    work = desk.take(agent)
    message_agent(agent, "Second")

    for text in ("One ", "answer"):
        desk.report(work, "text", text)

    assert rows_of(agent.conversation) == [
        ("user", "First", "done"),
        ("assistant", "One answer", "streaming"),
        ("user", "Second", "pending"),
    ]


def test_only_the_machine_that_has_the_work_may_report_on_it(desk):
    work = desk.take(desk.spawn())

    assert (Desk("stranger").report(work, "text", "Theirs"), desk.report(work, "text", "Mine")) == (False, True)


def test_silence_ends_no_turn_and_proof_that_the_driver_is_gone_does(desk):
    agent = desk.spawn()
    work = desk.take(agent)
    Machine.objects.update(last_seen=timezone.now() - timedelta(hours=8))

    service.mark_silent_machines_offline()
    assert state_of(agent) == "offline"
    service.heartbeat(desk.machine)
    assert (state_of(agent), desk.report(work, "text", "Awake")) == ("working", True)

    service.driver_gone(agent.pk)
    assert (state_of(agent), desk.report(work, "text", "Late")) == ("interrupted", False)


def test_an_interrupted_turn_is_continued_once_with_its_task(desk):
    agent = desk.spawn("Fix the login bug")
    desk.take(agent)
    service.driver_gone(agent.pk)
    error = agent.conversation.messages.get(kind="error")

    try_again(error)

    assert "Fix the login bug" in desk.take(agent).prompt
    with pytest.raises(Conflict):
        try_again(error)


def test_a_request_makes_its_agent_wait_and_takes_one_answer(desk):
    agent = desk.spawn()
    call = {"id": "call", "title": "make", "kind": "execute", "command": "make"}
    desk.report(desk.take(agent), "permission", {"id": "request", "call": call})
    card = agent.conversation.messages.get(kind="permission")
    assert state_of(agent) == "waiting"

    answer_request(card, "reject_once")

    assert state_of(agent) == "working"
    with pytest.raises(Conflict):
        answer_request(card, "allow_once")
