import json
import sys

import pytest

from agents.models import Lane, Role
from agents.policy.roles import install_roles
from tests.support.client import agent_log, prompts
from tests.support.install import CHECKOUT
from tests.support.programs import real_agents
from tests.support.samples import shop
from tests.support.stand_ins.model import Step, call, mcp
from tests.support.waiting import until

MCP_SERVER = str(CHECKOUT / "tests/support/stand_ins/mcp_server.py")


@pytest.fixture
def connections(stack, user):
    entries = (
        f"[{name}]\ncommand = {json.dumps([sys.executable, '-I', MCP_SERVER, f'From {name}'])}\n"
        for name in ("github", "browser")
    )
    (file := stack.home / "connections.toml").write_text("".join(entries))
    until(lambda: user.tool("list_connections")["connections"])
    yield
    file.unlink()
    until(lambda: not user.tool("list_connections")["connections"])


def lane(name, **bindings):
    return Lane.objects.create(name=name, **bindings).name


@pytest.mark.parametrize("provider", real_agents.NAMES)
def test_a_reviewers_edit_is_denied_and_the_file_is_unchanged(stack, user, npm_packages, provider):
    shop.teach(stack.model, project := stack.project(files=shop.FILES))

    agent = user.spawn(project, "Fix the login bug", provider=provider, role="review")
    while user.wait(agent)["state"] == "waiting":
        request = user.request_of(agent)
        assert not request["data"]["diffs"]
        user.answer(request)

    [denied] = [row["data"] for row in user.rows(agent, "permission") if row["data"]["diffs"]]
    assert (denied["allowed"], denied["decidedBy"]) == (False, "role review")
    assert not shop.is_fixed(project)


@pytest.mark.parametrize("provider", real_agents.NAMES[:2])
def test_a_roles_connection_is_callable_and_another_roles_is_absent(
    stack, user, project, npm_packages, connections, provider
):
    cue = f"consult {project.name}"
    steps = [Step("Looking.", [mcp("github", "look_up")]), Step("Found it.")]
    if provider == "claude":  # it offers a connection's tools only once its model has searched for them
        steps.insert(0, Step("", [call("ToolSearch", query="look_up")]))
    stack.model.on(cue, *steps)

    agent = user.spawn(project, cue, provider=provider, role="coding")
    while user.wait(agent)["state"] == "waiting":
        user.answer(user.request_of(agent))

    assert "From github" in user.rows(agent, "tool")[-1]["data"]["output"]
    offered = json.dumps([request.get("tools") for request in stack.model.asked(cue)])
    assert "github_" in offered and "browser_" not in offered


def test_connections_are_listed_and_a_missing_one_is_named(user, project, connections):
    listed = {one["name"]: one["roles"] for one in user.tool("list_connections")["connections"]}
    assert "coding" in listed["github"] and "coding" not in listed["browser"]

    def say(task, role):
        return user.try_tool("spawn_agent", directory=project, task=task, role=role).json()["say"]

    assert "atlassian connection, which is not set up" in say("Close the Jira ticket", "pm")
    assert "which the qa role does not have" in say("Read the GitHub issue", "qa")
    assert "connection" not in say("Read the GitHub issue", "coding")


def test_a_lane_falls_back_to_its_backup_when_the_first_cannot_start(stack, user, project, npm_packages):
    shop.teach(stack.model, project)
    name = "shaky"
    stack.django(f"Lane.objects.create(name={name!r}, primary='signed-out', backup='opencode:local/other')")

    result = user.tool("spawn_agent", directory=project, task="Say banana", lane=name, role="qa", blocking=True)

    assert result["reply"] == "Banana."
    assert user.wait("Atlas").items() >= {"provider": "opencode", "model": "local/other", "role": "qa"}.items()
    assert "not signed in" in user.texts(result["agentId"], "notice")[0]
    assert [body for body in stack.model.asked("Say banana") if body.get("tools")][-1]["model"] == "other"
    assert user.tool("spawn_agent", directory=project, task="Say banana", lane=name, role="qa")["outcome"] == "resumed"


def test_work_with_a_plan_goes_to_the_executor(user, project):
    name = lane("split", primary="scripted:large", executor="steering:small")

    for more in ({"task": "Design it"}, {"task": "Build it", "plan": "First this, then that"}):
        user.wait(user.spawn(project, lane=name, **more))

    assert [entry["model"] for entry in agent_log(project, "prompt")] == ["large", "small"]
    assert "First this, then that" in prompts(project)[1]


def test_a_lane_that_resolves_to_nothing_is_an_error_that_names_it(user, project):
    refusal = user.try_tool("spawn_agent", directory=project, lane=lane("hollow", primary="no-such", backup="nor-this"))

    assert refusal.status_code == 409 and "The lane “hollow”" in refusal.json()["error"]["message"]
    assert user.tool("list_agents")["agents"] == []


def test_a_role_is_chosen_in_words_or_in_the_dialog_and_is_told_once(user, socket, project):
    until(lambda: project.name in str(user.tool("list_projects")))

    socket.say(f"Have a reviewer look at {project.name}")
    user.wait("Atlas")
    user.post("/agents", directory=project, role="qa")
    for text in ("First", "Second"):
        user.ask("Juno", text)

    review, first, second = prompts(project)
    assert review.startswith("You are reviewing") and "Critical rules:\n- Change nothing" in review
    assert (first.startswith("You are testing"), second) == (True, "Second")


@pytest.mark.django_db
def test_an_upgrade_keeps_what_the_user_edited_in_a_role_and_renews_the_rest():
    role = Role.objects.get(name="coding")
    role.as_shipped["description"] = role.description = "As an older release had it"
    role.prompt = "Mine"
    role.save()

    install_roles()

    role.refresh_from_db()
    assert (role.prompt, role.description) == ("Mine", "Writes, fixes and refactors code")
