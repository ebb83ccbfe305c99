import re

import pytest

from agents.models import Role
from tests.support.client import agent_log, prompts, script
from tests.support.waiting import until

pytestmark = pytest.mark.database


def edit(path):
    return ["ask", "Edit", None, {"kind": "edit", "locations": [{"path": str(path)}]}]


def asks(user, agent, step):
    """Whether a person is asked. The request is then rejected."""
    if waits := user.ask(agent, script(step if isinstance(step, list) else ["ask", step]))["state"] == "waiting":
        user.answer(user.request_of(agent), "reject_once")
        user.wait(agent)
    return waits


def with_rule(user, project, command, rule):
    agent = user.spawn(project, script(["ask", command]))
    assert user.answer(user.request_of(agent), "allow_always", rule=rule)["type"] == "ack"
    user.wait(agent)
    return agent


def test_a_card_tells_its_folder_its_verdict_and_its_rules(user, project):
    inside = {"kind": "execute", "rawInput": {"command": "pytest -q", "cwd": f"{project}/api"}}
    agent = user.spawn(project, script(["ask", "pytest -q", None, inside], ["ask", "cat .env"]))

    data = (request := user.request_of(agent))["data"]
    assert (data["folder"], data["care"], data["wish"]) == (f"{project}/api", False, "run `pytest -q` in `api`")
    assert {rule["id"]: rule["label"] for rule in data["rules"]} == {
        "exact-agent": "This exact command, for this agent",
        "exact-project": "This exact command, for this project",
        "prefix-agent": "pytest …, for this agent",
        "prefix-project": "pytest …, for this project",
    }
    user.answer(request)
    data = user.request_of(agent)["data"]
    assert (data["care"], data["rules"], data["why"]) == (True, [], "It reads `.env`, which may hold secrets.")


def test_a_prefix_covers_a_compound_only_if_each_part_passes(stack, user, project):
    agent = with_rule(user, project, "pytest -q | tail -5", "prefix-project")

    for command in ("pytest -x tests", "cd api && pytest | tail -1"):
        assert not asks(user, agent, command)
    for command in ("pytest && make", "pytest ../blog", "pytest > .env", "pytest --basetemp=src"):
        assert asks(user, agent, command)
    assert not asks(user, user.spawn(project), "pytest")
    assert asks(user, user.spawn(stack.project()), "pytest")


def test_a_rule_for_one_agent_covers_no_other(user, project):
    agent = with_rule(user, project, "npm run lint", "prefix-agent")

    assert not asks(user, agent, "npm run lint -- --fix")
    assert asks(user, agent, "npm run build")
    assert asks(user, user.spawn(project), "npm run lint")
    assert "Only Atlas, in" in user.http.get("/settings").text


def test_a_new_rule_answers_what_already_waits_and_is_covered(user, project):
    agents = [user.spawn(project, script(["ask", command])) for command in ("pytest a", "pytest b", "make")]
    requests = [user.request_of(agent) for agent in agents]

    user.answer(requests[0], "allow_always", rule="prefix-project")

    assert [user.wait(agent)["state"] for agent in agents] == ["idle", "idle", "waiting"]


def test_what_needs_care_takes_no_rule_and_a_bare_always_allows_it_once(user, project):
    request = user.request_of(agent := user.spawn(project, script(["ask", "git push"])))

    assert user.answer(request, "allow_always", rule="exact-project")["code"] == "bad_choice"
    user.answer(request, "allow_always")

    assert user.wait(agent)["reply"] == "Got o-allow_once."
    assert asks(user, agent, "git push")


def test_a_rule_or_a_reason_that_does_not_fit_its_choice_answers_nothing(user, project):
    request = user.request_of(agent := user.spawn(project, script(["ask", "pytest"])))

    for choice, more in (
        ("allow_always", {"rule": "edits-project"}),
        ("allow_once", {"rule": "exact-agent"}),
        ("allow_once", {"reason": "but be careful"}),
    ):
        assert user.answer(request, choice, **more)["code"] == "bad_choice"

    assert user.state(agent) == "waiting"


def test_new_agent_allows_edits_and_reads_for_the_project_until_it_is_changed(user, project):
    def start(**more):
        return re.search(r"/agents/([\w-]+)", user.post("/agents", directory=project, **more).headers["HX-Location"])[1]

    def is_remembered():
        return 'value="edits" selected' in user.http.get("/agents/new", params={"directory": str(project)}).text

    (project / "hooks").symlink_to(".git/hooks")
    assert not is_remembered()
    start(approvals="edits", worktree="no")
    agent = start(worktree="no")

    assert is_remembered()
    assert not asks(user, agent, edit("a.py")) and not asks(user, agent, "git status && cat a.py")
    for step in ("pytest", "cat .env", edit("hooks/pre-commit"), edit("../a.py")):
        assert asks(user, agent, step)
    start(approvals="ask")
    assert asks(user, agent, edit("a.py")) and not is_remembered()


def test_no_tool_can_allow_edits(user, project):
    for name in ("approvals", "allow_edits"):
        user.try_tool("spawn_agent", directory=project, **{name: "edits"})

    assert asks(user, user.spawn(project), edit("a.py"))


def test_a_role_goes_by_what_a_request_really_does(user, project):
    Role.objects.create(name="editor", lane_id="standard", policy={"edit": "allow"})
    agent = user.spawn(project, role="editor")
    diff = {"type": "diff", "path": "a.py", "oldText": "x", "newText": "", "_meta": {"kind": "delete"}}

    assert not asks(user, agent, edit("a.py"))
    assert asks(user, agent, edit("../a.py"))
    assert not asks(user, agent, ["ask", "Edit", None, {"kind": "edit", "content": [diff]}])

    assert [entry["answer"] for entry in agent_log(project, "answer")] == ["o-allow_once", *["o-reject_once"] * 2]


def test_a_reason_ends_the_turn_and_goes_before_what_is_queued(user, socket, project):
    agent = user.spawn(project, script(["ask", "make"], ["wait"]))
    user.request_of(agent)
    user.tool("steer_agent", agent=agent, text="Then the docs")

    assert socket.say("reject Atlas and tell it to use bcrypt")["text"] == "Rejected. I told Atlas: use bcrypt"

    assert user.wait(agent)["reply"] == "Echo: Then the docs"
    assert "rejected your request to run `make`" in prompts(project)[1] and prompts(project)[1].endswith("use bcrypt")
    assert [entry["answer"] for entry in agent_log(project, "answer")] == ["o-reject_once"]


@pytest.mark.parametrize("reason", ["Use bcrypt", None])
def test_a_turn_that_ends_at_a_request_is_cancelled_before_the_request_is_answered(user, project, reason):
    request = user.request_of(agent := user.spawn(project, script(["ask", "make"], ["wait"])))

    if reason:
        user.answer(request, "reject_once", reason=reason)
    else:
        user.tool("stop_agent", agent=agent)

    (entry,) = until(lambda: agent_log(project, "answered_after_cancel"))
    assert entry["answered_after_cancel"]


def test_a_reason_is_never_run_by_the_shell(user, project):
    agent = user.spawn(project, "touch made", provider="shell")

    user.answer(user.request_of(agent), "reject_once", reason="touch other")

    assert user.wait(agent)["state"] == "idle"
    assert [row["data"]["reason"] for row in user.rows(agent, "permission")] == ["touch other"]


def test_a_yes_to_approve_all_covers_only_what_was_shown(user, socket, project):
    shown = user.spawn(project, script(["ask", "pytest"]))
    user.request_of(shown)
    assert "Atlas wants to run `pytest`." in socket.say("approve all")["text"]
    user.request_of(later := user.spawn(project, script(["ask", "make"])))

    assert socket.say("yes")["text"] == "Allowed. Atlas goes on."

    assert (user.wait(shown)["state"], user.state(later)) == ("idle", "waiting")


def two_waiting(user, project):
    agents = [user.spawn(project, script(["ask", command])) for command in ("pytest", "make")]
    for agent in agents:
        user.request_of(agent)
    return agents


def test_an_answer_that_is_not_plain_does_nothing_and_is_queued_for_nobody(user, socket, project):
    agents = two_waiting(user, project)

    for text in (
        "approve all except Juno",
        "reject Atlas and approve Juno",
        "reject Atlas, approve Juno",
        "approve Atlas and tell it to also run mypy",
        "no, use unittest instead",
    ):
        assert "The same goes for Juno." in socket.say(text)["text"], text
    socket.say("approve all")
    assert socket.say("yes but not Juno")["text"].startswith("I did nothing")

    assert [(user.state(agent), len(user.rows(agent, "user"))) for agent in agents] == [("waiting", 1)] * 2
    assert "after its current turn" in socket.say("add a test for empty carts")["text"]


@pytest.mark.parametrize("text", ["reject all", "reject Atlas and Juno"])
def test_several_requests_are_rejected_at_once(user, socket, project, text):
    agents = two_waiting(user, project)

    assert socket.say(text)["text"] == "Rejected. I told Atlas and Juno."

    assert [user.wait(agent)["reply"] for agent in agents] == ["Got o-reject_once."] * 2


def test_approving_several_by_name_lists_them_first(user, socket, project):
    agents = two_waiting(user, project)
    user.request_of(third := user.spawn(project, script(["ask", "ls"])))

    assert "Shall I let the 2 everyday requests through?" in socket.say("approve Atlas and Juno")["text"]
    assert [user.state(agent) for agent in agents] == ["waiting"] * 2
    socket.say("that's fine")

    assert [user.wait(agent)["state"] for agent in (*agents, third)] == ["idle", "idle", "waiting"]


def test_a_typed_always_reads_back_its_rule_and_only_a_plain_yes_keeps_it(user, socket, project):
    user.request_of(agent := user.spawn(project, script(["ask", "pytest -q"], ["ask", "pytest -x"])))

    for answer, state in (("allow it once", "waiting"), ("let it run", "waiting"), ("yes", "idle")):
        assert "commands that begin with `pytest`" in socket.say("always allow pytest")["text"]
        socket.say(answer)
        assert user.wait(agent)["state"] == state
