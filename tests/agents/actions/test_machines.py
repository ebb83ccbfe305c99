"""Adding, revoking and removing a machine."""

import re

import pytest
from django.contrib.auth.models import User

from agents import models
from tests.support.client import script
from tests.support.clients.machine import Machine
from tests.support.clients.remote import Remote
from tests.support.install import git
from tests.support.waiting import until

pytestmark = pytest.mark.database


def row_of(user, name):
    """The words of its row on the Machines page."""
    rows = re.findall(r"<li id=\"machine-.*?</li>", user.http.get("/machines/rows").text, re.DOTALL)
    return next((" ".join(re.sub("<[^>]*>", " ", row).split()) for row in rows if f"<b>{name}</b>" in row), "")


def new_agent_choices(user):
    """The machines that New Agent offers, and the one that it has chosen."""
    picker = re.search(r'<select id="machine".*?</select>', user.http.get("/agents/new").text, re.DOTALL)[0]
    return re.findall(r'value="(.*?)"', picker), re.search(r'value="([^"]*)" selected', picker)[1]


@pytest.mark.parametrize("spelling", [str, str.upper])
def test_a_taken_name_is_refused_and_its_machine_goes_on(user, machine, spelling):
    user.spawn("/any", "Go", machine=machine.name)

    refusal = user.http.post("/machines/add", data={"name": spelling(machine.name)})

    assert refusal.status_code == 409 and f"“{machine.name}” is taken" in refusal.json()["error"]["message"]
    assert machine.poll().json()["prompt"] == "Go"


def test_the_token_command_replaces_a_machines_token_and_says_so(stack, user, machine):
    replacing = stack.run("token", "--machine", machine.name, "--user", user.name)

    assert machine.poll().status_code == 401 and "no longer works" in replacing.stderr
    machine.http.headers["Authorization"] = f"Bearer {replacing.stdout.strip()}"
    assert machine.poll().status_code == 204


def test_of_two_names_that_differ_only_in_case_the_exact_one_is_meant(user, machine):
    twin = Machine(user)
    models.Machine.objects.filter(name=twin.name).update(name=machine.name.upper())
    twin.name = machine.name.upper()
    user.spawn("/any", "Lower", machine=machine.name)
    user.spawn("/any", "Upper", machine=twin.name)
    assert user.try_tool("spawn_agent", directory="/any", machine=machine.name.title()).status_code == 409
    assert machine.poll().json()["prompt"] == "Lower"

    assert user.http.post(f"/machines/{machine.name.title()}/revoke").status_code == 404
    user.post(f"/machines/{machine.name}/revoke")

    assert (machine.poll().status_code, twin.poll().json()["prompt"]) == (401, "Upper")


def test_a_revoked_machine_is_not_offered_or_chosen(user, machine, project):
    user.spawn(project, "Go", machine=machine.name)
    assert new_agent_choices(user) == (["local", machine.name], machine.name)
    assert user.tool("spawn_agent", directory=project, fresh=True)["machine"] == machine.name

    user.post(f"/machines/{machine.name}/revoke")

    assert new_agent_choices(user) == (["local"], "local")
    assert user.tool("spawn_agent", directory=project, fresh=True)["machine"] == "local"


def test_a_revoked_machine_takes_no_work_and_says_why(user, socket, machine, project):
    agent, order = user.spawn("/any", "Go", machine=machine.name), {"directory": project, "machine": machine.name}

    user.post(f"/machines/{machine.name}/revoke")

    answers = [
        user.try_tool("spawn_agent", task="More", **order).text,
        user.http.post("/agents", data=order).text,
        user.try_tool("steer_agent", agent=agent, text="More").text,
        socket.request("send_agent_message", agentId=agent, text="More")["message"],
        socket.say(f"start an agent on {machine.name} in {project.name}")["text"],
        user.http.get(f"/agents/{agent}/completions?q=@a").text,
        user.http.get(f"/agents/{agent}/bar").text,
        row_of(user, machine.name),
    ]
    assert [answer for answer in answers if not re.search(f"{machine.name} (is )?revoked", answer)] == []
    assert (len(user.tool("list_agents")["agents"]), user.texts(agent, "user")) == (1, ["Go"])


def test_a_revoked_machine_that_is_added_again_goes_on_with_its_agents(user, machine):
    agent = user.spawn("/any", "First", machine=machine.name)
    user.post(f"/machines/{machine.name}/revoke")

    machine.http.headers["Authorization"] = f"Bearer {user.add_machine(machine.name)}"

    assert machine.poll().json()["prompt"] == "First"
    assert user.try_tool("steer_agent", agent=agent, text="Second").status_code == 200


def test_only_a_revoked_machine_is_removed_and_only_by_whoever_added_it(stack, user, machine):
    guest, address = stack.user(), f"/machines/{machine.name}"
    models.Machine.objects.get(name=machine.name).users.add(User.objects.get(username=guest.name))
    assert (row_of(user, machine.name).split()[-1], row_of(guest, machine.name).split()[-1]) == ("Revoke", "mine")
    assert user.http.post(f"{address}/remove").status_code == 409

    assert [who.http.post(f"{address}/revoke").status_code for who in (guest, user)] == [403, 204]
    assert row_of(user, machine.name).endswith("Remove")
    assert [who.http.post(f"{address}/remove").status_code for who in (guest, user)] == [403, 204]

    assert (row_of(user, machine.name), row_of(guest, machine.name)) == ("", "")


def test_removing_a_machine_keeps_its_chats_and_frees_its_name(stack, user, machine):
    heir = stack.user()
    for holder in (user, heir):
        agent, work = holder.spawn("/any", "Go", machine=machine.name), machine.poll().json()
        machine.post(work, "done", "The findable answer")
        holder.tool("steer_agent", agent=agent, text="Never delivered")

        holder.post(f"/machines/{machine.name}/revoke")
        holder.post(f"/machines/{machine.name}/remove")

        assert (holder.state(agent), holder.texts(agent)) == ("closed", ["The findable answer"])
        assert agent in holder.http.get("/search?q=findable").text
        machine.http.headers["Authorization"] = f"Bearer {heir.add_machine(machine.name)}"
        machine.http.post("register", json={"agentId": machine.name, "capabilities": ["mine"]}).raise_for_status()
        assert holder.http.post(f"/agents/{agent}/reopen").json()["error"]["code"] == "revoked"
        assert "Reopen" not in holder.http.get(f"/agents/{agent}/bar").text
        assert machine.poll().status_code == 204


@pytest.mark.real
def test_removing_a_machine_ends_its_grants_and_says_where_unmerged_work_is(stack, user):
    grants = f"result = Grant.objects.filter(owner__username={user.name!r}).count()"
    with Remote(user) as remote:
        project = remote.project(files={"a.py": "old\n"}, commit=True)
        task = script(["ask", "pytest"], ["write", "a.py", "new\n"])
        agent = user.spawn(project, task, machine=remote.name, worktree=True)
        user.answer(user.request_of(agent), "allow_always")
        branch = user.wait(agent)["branch"]
        until(lambda: "unmerged work" in user.http.get("/inbox/rows").text)
        assert stack.django(grants) == 1

        user.post(f"/machines/{remote.name}/revoke")
        user.post(f"/machines/{remote.name}/remove")

    assert branch in user.texts(agent, "notice")[-1] and branch in git(project, "worktree", "list")
    assert "unmerged work" not in user.http.get("/inbox/rows").text
    assert stack.django(grants) == 0
