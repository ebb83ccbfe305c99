"""Each real agent has its own way to leave a command running."""

import pytest

from tests.support.samples import shop
from tests.support.stand_ins.model import Step, edit, read, shell
from tests.support.waiting import is_gone, until

pytestmark = pytest.mark.usefixtures("npm_packages")
BUILD = "echo $$ > build.pid; until [ -e built ]; do sleep 0.1; done; echo Built"
ALL = pytest.mark.parametrize("provider", ["opencode", "claude", "codex", "gemini"])


@pytest.fixture
def project(stack):
    call = shell("sh build.sh")
    call["Bash"] = call["Bash"] | {"run_in_background": True}
    call["run_shell_command"] |= {"is_background": True}
    call["bash"] |= {"command": "sh build.sh > build.log 2>&1 &"}
    call["exec_command"] |= {"yield_time_ms": 500}
    stack.model.on("start the build", Step("", [call]), Step("I will tell you when it ends."))
    stack.model.on("task-notification", Step("It has ended."))
    stack.model.on("say banana", Step("Banana."))
    return stack.project(files=shop.FILES | {"build.sh": BUILD})


def building(user, project, provider):
    agent = user.spawn(project, "Start the build", provider=provider)
    user.answer(user.request_of(agent))
    assert user.wait(agent)["background"] == 1, user.rows(agent)
    return agent, int(until(lambda: (project / "build.pid").exists() and (project / "build.pid").read_text()))


def news(user):
    return [
        (row["data"]["event"], row["text"]) for row in user.rows(kind="notice") if row["data"]["event"] != "waiting"
    ]


@ALL
def test_a_job_is_listed_until_it_ends_and_its_end_is_told(user, project, provider):
    agent, _ = building(user, project, provider)
    [(_, started)] = news(user)
    assert "is still running `sh build.sh" in started
    assert "cancelled" not in [row["status"] for row in user.rows(agent)]

    (project / "built").touch()

    until(lambda: len(news(user)) == 2, explain=lambda: user.rows(agent))
    assert news(user)[1][0] == ("finished" if provider == "claude" else "job_ended")
    user.await_summary(agent, state="idle", background=0)
    assert {row["status"] for row in user.rows(agent)} == {"done"}


@ALL
def test_stop_ends_a_job_and_the_agent_goes_on(user, project, provider):
    agent, pid = building(user, project, provider)
    assert user.ask(agent, "Say banana")["background"] == 1 and not is_gone(pid)

    user.tool("stop_agent", agent=agent)

    user.await_summary(agent, background=0)
    assert is_gone(pid) and user.ask(agent, "Say banana")["reply"].endswith("Banana.")


def test_claude_wakes_when_its_command_ends_and_its_edit_waits_for_approval(stack, user, project):
    file = project / "login.py"
    fixing = Step("", [read(file)]), Step("", [edit(file, shop.BUG, shop.FIX)]), Step("Built and fixed.")
    stack.model.on("task-notification", *fixing)
    agent, _ = building(user, project, "claude")

    (project / "built").touch()
    request = user.request_of(agent)

    assert user.state(agent) == "waiting" and not shop.is_fixed(project)
    user.answer(request)
    assert user.wait(agent)["reply"] == "Built and fixed." and shop.is_fixed(project)
    assert news(user)[-1][1].endswith("finished: Built and fixed.")


def test_a_turn_that_claude_began_is_stopped_or_fails_like_any_other(stack, user, project):
    stack.model.on("task-notification", Step("word " * 600, pace=0.1))
    agent, _ = building(user, project, "claude")
    (project / "built").touch()
    until(lambda: "word" in user.texts(agent)[-1])

    user.tool("stop_agent", agent=agent)

    until(lambda: stack.model.hang_ups)
    assert user.ask(agent, "Say banana")["reply"] == "Banana."

    (project / "built").unlink()
    stack.model.on("task-notification", Step(status=400))
    user.tool("steer_agent", agent=agent, text="Start the build")
    user.answer(user.request_of(agent))
    user.await_summary(agent, state="idle", background=1)
    (project / "built").touch()
    user.await_summary(agent, state="failed")
