import re
import resource
import time
from uuid import UUID

import psutil
import pytest
from django.db import transaction

from agents.access import locked
from agents.actions import holds, lifecycle, queue
from agents.models import Turn
from chat import timeline
from chat.models import Kind, Status
from tests.support.client import agent_log, prompts, script
from tests.support.clients.remote import Remote
from tests.support.waiting import is_gone, until


def with_a_queue(user, project, *texts, first="Work slowly", **more):
    agent = user.spawn(project, first, **more)
    until(lambda: prompts(project))
    for text in texts:
        user.tool("steer_agent", agent=agent, text=text)
    return agent


def queued(user, agent):
    return [row for row in user.rows(agent, "user") if row["status"] == "pending"]


def turn_in_the_bar(user, agent):
    return re.search(r'name="turn"\s+value="([^"]+)"', user.http.get(f"/agents/{agent}/bar").text)[1]


def at_a_limit(user, machine, **more):
    agent = user.spawn("/work", "Tidy up", machine=machine.name, provider="mine")
    work = machine.poll().json()
    user.tool("steer_agent", agent=agent, text="Then test")
    machine.post(work, "done", {"outcome": "failed", "message": "It is at its limit.", "isLimit": True, **more})
    return agent


@pytest.mark.parametrize(
    ("way", "runs"),
    [("continue", [holds.CARRY_ON, "Second"]), ("message", ["Second", "Third"]), ("send now", ["Second"])],
)
def test_a_stop_with_a_hold_keeps_the_queue_until_the_user_goes_on(user, project, way, runs):
    agent = with_a_queue(user, project, "Second")

    said = user.try_tool("stop_agent", agent=agent, hold=True).text

    assert "on hold" in said
    assert {"state": "idle", "held": True, "outcome": "stopped"}.items() <= user.wait(agent).items()
    assert not user.tool("stop_agent", agent=agent)["stopped"]
    [second] = queued(user, agent)
    assert prompts(project) == ["Work slowly"] and "on hold" in user.http.get("/agents/strip").text
    if way == "continue":
        user.post(f"/agents/{agent}/continue")
    elif way == "message":
        user.tool("steer_agent", agent=agent, text="Third")
    else:
        user.post(f"/queued/{second['messageId']}/send-now")
    assert not user.wait(agent)["held"] and prompts(project)[1:] == runs
    assert not user.tool("continue_agent", agent=agent)["continued"]


def test_a_stop_with_a_hold_ends_the_jobs_without_waking_the_agent(user, project):
    user.wait(agent := user.spawn(project, script(["job", "built", "completed", [["sleep", 3], ["ask", "make"]]])))
    [started] = agent_log(project, "job")

    user.tool("stop_agent", agent=agent, hold=True)

    user.await_summary(agent, background=0)
    assert is_gone(started["job"]) and is_gone(started["pid"])


def test_after_an_interruption_the_follow_up_waits_and_continue_finishes_the_turn_first(user, project):
    cut_short = script(["wait"], ["end_with", {"stopReason": "max_tokens"}])
    agent = with_a_queue(user, project, "Now deploy it", first=cut_short)
    (project / "go").touch()

    user.await_summary(agent, state="interrupted", held=True)
    assert "1 message waits for you" in user.texts(kind="notice")[-1] and len(prompts(project)) == 1

    assert user.tool("continue_agent", agent=agent)["continued"]
    user.wait(agent)
    assert user.texts(agent)[-2:] == ["Echo: Check what is already done, then continue.", "Echo: Now deploy it"]
    assert [row["kind"] for row in user.rows(agent)][-4:] == ["user", "assistant"] * 2


def test_a_limit_holds_the_queue_and_the_agent_continues_at_the_reset_only_if_asked(user, machine, monkeypatch):
    monkeypatch.setattr(holds, "MARGIN", holds.MARGIN * 0)
    agent = at_a_limit(user, machine, resetsAt=time.time() - 1)

    assert "It is at its limit. It resets " in user.texts(kind="notice")[-1]
    holds.continue_due()
    assert machine.poll().status_code == 204 and user.summary(agent)["held"]

    user.post(f"/agents/{agent}/continue", at_reset="true")

    assert machine.poll(wait=30).json()["prompt"] == "Tidy up"


def test_continuing_at_the_reset_needs_a_known_reset_and_can_be_called_off(user, machine):
    unknown = at_a_limit(user, machine)
    assert "whose end is known" in user.try_tool("continue_agent", agent=unknown, at_reset=True).text
    user.tool("close_agent", agent=unknown)
    agent = at_a_limit(user, machine, resetsAt=time.time() + 3600)

    assert user.tool("continue_agent", agent=agent, at_reset=True)["continuesAt"]
    assert user.rows(agent, "error")[0]["data"]["continues"] and machine.poll().status_code == 204

    assert user.tool("stop_agent", agent=agent)["stopped"]
    assert "continues" not in user.rows(agent, "error")[0]["data"] and len(queued(user, agent)) == 1


def test_calling_off_spares_the_jobs(user, machine):
    agent = user.spawn("/work", "Serve", machine=machine.name, provider="mine")
    work = machine.poll().json()
    machine.post(work, "job", {"id": "server", "command": "npm run dev"})
    machine.post(work, "done", {"outcome": "failed", "message": "No.", "isLimit": True, "resetsAt": time.time() + 99})
    user.tool("continue_agent", agent=agent, at_reset=True)

    user.post(f"/agents/{agent}/call-off")

    assert "continues" not in user.rows(agent, "error")[0]["data"] and user.summary(agent)["held"]
    user.tool("continue_agent", agent=agent, at_reset=True)
    assert "will not continue" in user.try_tool("stop_agent", agent=agent).text


@pytest.mark.parametrize("meanwhile", ["it wakes", "a restore", "a voice note without words"])
def test_continue_takes_up_the_turn_that_was_cut_short_whatever_came_between(user, machine, meanwhile):
    agent = at_a_limit(user, machine)
    if meanwhile == "it wakes":
        machine.wake(agent, "The build passed.")
    elif meanwhile == "a restore":
        holds.hold_after_restore()
    else:
        with transaction.atomic():
            note = timeline.add(UUID(agent), Kind.USER, status=Status.PENDING)
            queue.queue_turn(locked(UUID(agent)), note, state=Turn.State.HELD)
        queue.give_up_place(note)
    assert machine.poll().status_code == 204

    user.tool("continue_agent", agent=agent)

    assert machine.poll().json()["prompt"] == "Tidy up"


def test_continue_leaves_an_edit_open(user, machine):
    agent = at_a_limit(user, machine)
    user.post(f"/queued/{queued(user, agent)[0]['messageId']}/begin-edit")
    user.tool("continue_agent", agent=agent)
    machine.post(machine.poll().json(), "done")

    assert "being edited" in user.try_tool("continue_agent", agent=agent).text
    assert machine.poll().status_code == 204


def test_a_stop_that_names_its_turn_stops_no_other(user, project, monkeypatch):
    agent = with_a_queue(user, project, "More, slowly", "Third")
    first = turn_in_the_bar(user, agent)
    monkeypatch.setattr(lifecycle, "DOUBLE_TAP", lifecycle.DOUBLE_TAP * 100)

    user.post(f"/agents/{agent}/stop", turn=first)
    user.post(f"/agents/{agent}/stop", turn=turn_in_the_bar(user, agent))
    monkeypatch.setattr(lifecycle, "DOUBLE_TAP", lifecycle.DOUBLE_TAP * 0)
    user.post(f"/agents/{agent}/stop", turn=first)

    until(lambda: prompts(project) == ["Work slowly", "More, slowly"])
    assert len(queued(user, agent)) == 1
    user.post(f"/agents/{agent}/stop", turn=turn_in_the_bar(user, agent))
    assert user.wait(agent)["reply"] == "Echo: Third"
    assert user.http.post(f"/agents/{agent}/stop", data={"turn": "no id"}).status_code == 400


@pytest.mark.parametrize(("ending", "runs"), [("edit", "Edited"), ("cancel-edit", "Second")])
def test_a_message_that_is_being_edited_waits_with_those_behind_it(user, project, ending, runs):
    agent = with_a_queue(user, project, "Second", "Third")
    path = f"/queued/{queued(user, agent)[0]['messageId']}"
    user.post(f"{path}/begin-edit")

    (project / "go").touch()
    assert user.wait(agent)["state"] == "idle" and len(queued(user, agent)) == 2
    user.post(f"{path}/{ending}", text="Edited")

    user.wait(agent)
    assert prompts(project) == ["Work slowly", runs, "Third"]
    assert user.http.post(f"{path}/begin-edit").status_code == 409


@pytest.mark.parametrize("provider", ["scripted", "steering"])
def test_after_send_now_the_chat_is_in_the_order_that_ran(user, project, socket, provider):
    agent = with_a_queue(user, project, provider=provider)
    socket.subscribe(agent)
    for text in ("A", "B", "C"):
        socket.request("send_agent_message", agentId=agent, text=text)

    user.post(f"/queued/{queued(user, agent)[1]['messageId']}/send-now")
    until(lambda: "B" not in [row["text"] for row in queued(user, agent)])
    (project / "go").touch()
    user.wait(agent)

    answer = "Echo: B" if provider == "scripted" else "Echo: Work slowly"
    assert [row["text"] for row in user.rows(agent)] == ["Work slowly", "B", answer, "A", "Echo: A", "C", "Echo: C"]
    until(lambda: socket.rows(agent) == user.rows(agent))


def test_a_message_steered_in_from_another_conversation_is_answered_in_both(user, project, socket):
    agent = with_a_queue(user, project, provider="steering")
    user.await_state(agent, "working")
    first, second = socket.conversation, user.post("/conversations/new").headers["Location"].rpartition("/")[2]
    user.http.post(f"/api/tools/steer_agent?conversationId={second}", json={"agent": agent, "text": "Also this"})
    until(lambda: not queued(user, agent))

    (project / "go").touch()
    user.wait(agent)

    assert len(user.texts(first, "notice")) == 1 and user.texts(second, "notice") == user.texts(first, "notice")
    assert user.http.get("/inbox/rows").text.count("Echo: Work slowly") == 1


def test_a_command_for_a_busy_shell_runs_beside_it(user, project, socket):
    def run(command):
        user.answer(user.request_of(agent := user.spawn(project, command, provider="shell")))
        return agent

    server, beside = run("sleep 600"), run("touch one")
    assert beside != server and user.wait(beside)["outcome"] == "done"
    assert run("python3 -c 'exit(3)'") == beside and user.wait(beside)["outcome"] == "failed"

    assert "runs that beside it" in socket.say(f"tell {user.summary(server)['name']} to run touch two")["text"]
    assert user.request_of(beside)["data"]["command"] == "touch two" and user.state(server) == "working"


def test_what_was_queued_at_a_backup_waits_for_the_user_after_a_restore(own_stack):
    user, project = own_stack.start().user(), own_stack.project()
    agent = with_a_queue(user, project, "Second")
    backup = own_stack.run("backup").stdout.strip()
    (project / "go").touch()
    user.wait(agent)
    own_stack.stop()

    own_stack.run("restore", backup)
    own_stack.start()

    user.await_summary(agent, state="interrupted", held=True)
    user.wait(user.spawn(project, "Another agent"))
    assert prompts(project) == ["Work slowly", "Second", "Another agent"]
    user.post(f"/queued/{queued(user, agent)[0]['messageId']}/send-now")
    assert user.wait(agent)["reply"] == "Echo: Second" and not (own_stack.home / "restored").exists()


def test_stop_works_on_a_full_disk(own_stack):
    user = own_stack.start().user()
    with Remote(user) as remote:
        places = [(own_stack.project(), ""), (remote.project(), remote.name)]
        agents = [with_a_queue(user, project, machine=machine) for project, machine in places]
        parts = [own_stack.part(name) for name in ("web", "agents", "tasks")]
        for part in parts:
            part.rlimit(psutil.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))

        for agent, (project, _) in zip(agents, places, strict=True):
            answer = user.http.post(f"/agents/{agent}/stop")
            assert answer.status_code == 507 and "was told to stop" in answer.text
            until(lambda: agent_log(project, "cancelled"))  # noqa: B023

        for part in parts:
            part.rlimit(psutil.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
        for agent in agents:
            user.await_summary(agent, state="idle", outcome="stopped")
