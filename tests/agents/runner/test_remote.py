import subprocess
import sys

import pytest

from tests.support.client import agent_log, prompts, script
from tests.support.clients.remote import Remote
from tests.support.waiting import is_gone, until

pytestmark = pytest.mark.real


@pytest.fixture
def remote(user):
    with Remote(user) as started:
        yield started
    assert "Traceback" not in started.output


@pytest.fixture
def project(remote):
    return remote.project()


def test_permissions_steering_stop_resume_and_the_picker_work_as_they_do_locally(user, remote, project):
    agent = user.spawn(project, script(["ask", "make"], ["wait"]), machine=remote.name, provider="steering")
    user.answer(user.request_of(agent))
    until(lambda: user.texts(agent) == ["Got o-allow_once."])

    user.tool("steer_agent", agent=agent, text="And this")
    until(lambda: agent_log(project, "steered"))
    user.tool("stop_agent", agent=agent)
    until(lambda: agent_log(project, "cancelled"))
    remote.kill()
    remote.start()

    assert user.ask(agent, "Again")["reply"] == "Echo: Again"
    assert len({entry["session"] for entry in agent_log(project, "prompt")}) == 1
    assert project.name in user.http.get("/agents/new/folders", params={"machine": remote.name}).text
    user.tool("close_agent", agent=agent)
    until(lambda: is_gone(agent_log(project, "prompt")[-1]["pid"]))


def test_beyond_its_limit_an_agent_waits_and_says_so_until_another_is_idle(user):
    with Remote(user, VOICEDEV_LIVE_AGENTS="1") as remote:
        first, second = remote.project(), remote.project()
        user.spawn(first, script(["wait"]), machine=remote.name)
        until(lambda: prompts(first))

        stopped, waiting = (user.spawn(second, task, machine=remote.name, fresh=True) for task in ("Never", "Later"))
        until(lambda: all("Queued behind" in str(user.texts(agent, "notice")) for agent in (stopped, waiting)))
        user.tool("stop_agent", agent=stopped)
        assert prompts(second) == []
        (first / "go").touch()

        assert (user.wait(waiting)["reply"], prompts(second)) == ("Echo: Later", ["Later"])
        assert is_gone(agent_log(first, "prompt")[0]["pid"])


def test_it_refuses_folders_outside_its_roots_and_providers_that_it_lacks(stack, user, remote, project):
    def refusal(**arguments):
        return user.try_tool("spawn_agent", machine=remote.name, **arguments).json()["error"]["message"]

    assert "outside the allowed folders" in refusal(directory=stack.bin)
    assert "no provider" in refusal(directory=project, provider="hal")


def test_an_agent_is_placed_by_its_project_or_by_the_machines_name_in_words(stack, user, socket):
    with Remote(user, f"desktop-{user.name}") as remote:
        only_there, there, here = remote.project(), remote.project(name := "both-sides"), stack.project(name)
        until(
            lambda: only_there.name in str(user.tool("list_projects")) and str(here) in str(user.tool("list_projects"))
        )

        assert user.tool("spawn_agent", directory=only_there.name)["machine"] == remote.name
        socket.say(f"Start an agent in both sides and fix the layout on the {remote.name}")
        socket.say(f"Start an agent on the {remote.name} in both sides and fix the footer")

        until(lambda: (prompts(here), prompts(there)) == ([f"fix the layout on the {remote.name}"], ["fix the footer"]))


def test_while_the_hub_is_away_the_turn_goes_on_and_its_events_outlive_the_runner(user, remote, project):
    agent = user.spawn(project, script(["count", 1, 5], ["wait"], ["count", 6, 200, 0.001]), machine=remote.name)
    until(lambda: user.texts(agent))

    remote.line.is_up = False
    (project / "go").touch()
    until(lambda: any(b'"type": "done"' in file.read_bytes() for file in remote.home.glob("runner-*")))
    remote.kill()
    remote.line.is_up = True
    remote.start()

    assert user.wait(agent).items() >= {"state": "idle", "reply": "".join(f"{n} " for n in range(1, 201))}.items()


def test_a_gateways_error_is_not_taken_for_the_hubs_receipt(user, remote, project):
    remote.line.fails_at = b"Echo: Keep this"

    agent = user.spawn(project, "Keep this", machine=remote.name)

    assert (user.wait(agent)["reply"], remote.line.fails_at) == ("Echo: Keep this", None)


def test_a_request_that_is_answered_while_its_machine_is_offline_is_applied(stack, user, remote, project):
    agent = user.spawn(project, script(["ask", "make"]), machine=remote.name)
    request = user.request_of(agent)
    remote.line.is_up = False
    until(lambda: "does not answer" in remote.output)
    stack.django(f"Machine.objects.filter(name={remote.name!r}).update(last_seen='2020-01-01T00:00Z')")
    user.await_state(agent, "offline")

    assert user.answer(request)["type"] == "ack"
    remote.line.is_up = True

    assert user.wait(agent)["reply"] == "Got o-allow_once."


@pytest.mark.parametrize("fault", ["a lost reply", "a silent line"])
def test_work_that_never_arrived_is_offered_again_and_runs_once(user, remote, project, fault):
    user.wait(agent := user.spawn(project, machine=remote.name))
    if fault == "a lost reply":
        remote.line.swallow = b'"type": "prompt"'
    else:
        remote.line.stall()

    assert user.ask(agent, "Once").items() >= {"state": "idle", "reply": "Echo: Once"}.items()

    assert prompts(project) == ["Once"] and remote.line.swallow is None


def test_a_killed_runner_leaves_no_process_and_its_turn_is_interrupted_once_it_says_so(user, remote, project):
    agent = user.spawn(project, script(["daemon"], ["wait"]), machine=remote.name)
    [entry] = until(lambda: agent_log(project, "daemon"))

    remote.kill()

    until(lambda: is_gone(entry["pid"]) and is_gone(entry["daemon"]))
    assert user.state(agent) != "interrupted"
    remote.start()
    user.await_state(agent, "interrupted")


def test_a_revoked_runner_stops_and_says_why(user, remote):
    user.post(f"/machines/{remote.name}/revoke")

    assert remote.process.wait(40) == 1
    assert "The hub refused this machine" in remote.output


def test_it_loads_no_django_broker_or_speech():
    code = "import sys, voicedev.cli, voicedev.management.runner; print(*sys.modules)"

    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()

    assert "agents.runner.driver" in loaded and not {"django", "celery", "redis", "numpy"} & set(loaded)
