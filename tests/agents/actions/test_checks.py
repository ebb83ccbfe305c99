import pytest

from agents.actions.own_tests import what_follows_the_test
from routing.tools import registry
from tests.support.client import prompts, script
from tests.support.repository import FILES, task
from tests.support.waiting import until

CHECK = "! grep -n retrun a.py"


def test_a_failed_check_merges_nothing_until_it_passes_or_is_skipped(user, repo):
    repo.set_check(CHECK)
    agent, _ = repo.spawn(("a.py", "retrun\n"))
    states = [user.tool("review_changes", agent=agent)["check"]]

    result = user.tool("merge_changes", agent=agent)

    assert (result["merged"], result["checkFailed"], result["output"]) == (False, True, "1:retrun")
    states.append(user.tool("review_changes", agent=agent)["check"])
    user.ask(agent, task(("a.py", "return\n")))
    states.append(user.tool("review_changes", agent=agent)["check"])
    assert user.tool("run_check", agent=agent)["passed"]
    states.append(user.tool("review_changes", agent=agent)["check"])
    assert states == ["none", "failed", "stale", "passed"] and (repo.folder / "a.py").read_text() == FILES["a.py"]
    repo.set_check("false")
    assert user.tool("merge_changes", agent=agent, skip_check=True)["merged"]


def test_in_words_a_command_is_shown_and_allowed_before_it_first_runs_and_when_it_changes(user, socket, here):
    ran = here.folder / "ran"
    here.set_check(f"touch {ran}")
    here.spawn(("a.py", "new\n"))

    assert f"is `touch {ran}`. Shall I run that" in socket.say("run the check on Atlas's work")["text"]
    assert not ran.exists()
    assert socket.say("yes")["text"] == socket.say("run the check")["text"] == "The check passed on Atlas's files."

    assert "Shall I run the check and if it passes, merge" in socket.say("merge Atlas")["text"]
    here.set_check(f"rm {ran}")
    assert f"the check is now `rm {ran}`" in socket.say("yes")["text"] and ran.exists()
    assert f"Shall I run `rm {ran}` and" in socket.say("merge Atlas")["text"]
    assert socket.say("yes")["text"] == "The check passed. Merged Atlas's work into main."


def test_a_failure_is_shown_and_can_be_sent_to_the_agent_or_overridden(user, socket, here):
    here.set_check(CHECK)
    agent, top = here.spawn(("a.py", "retrun ```\n"))
    socket.say("merge Atlas")

    assert socket.say("yes")["text"] == (
        "Nothing was merged, because the check failed.\n\n````\n1:retrun ```\n````\n\n"
        "Shall I send that to Atlas to fix?"
    )
    socket.say("yes")
    user.wait(agent)
    assert CHECK in prompts(top)[-1] and "1:retrun" in prompts(top)[-1]

    assert socket.say("merge it anyway")["text"].endswith("without the check?")
    assert socket.say("yes")["text"] == "Merged Atlas's work into main."


def test_a_likely_command_is_suggested_once_and_saved_on_a_yes(user, socket, here):
    here.spawn(("a.py", "new\n"))
    assert "has no check" in user.try_tool("run_check", agent="Atlas").text
    (here.folder / "Makefile").write_text("test:\n\ttrue\n")

    assert ["make test" in socket.say("what did Atlas change")["text"] for _ in range(2)] == [True, False]
    assert "Shall I make it `make test`" in socket.say("run the check")["text"]
    socket.say("yes")

    assert (here.folder / ".voicedev.toml").read_text() == 'check = "make test"\n'


def test_a_long_check_frees_the_conversation_holds_the_next_turn_and_is_reported(user, socket, here, monkeypatch):
    go = here.folder / "go"
    here.set_check(f"until test -f {go}; do sleep 0.05; done")
    agent, _ = here.spawn(("a.py", "new\n"))
    monkeypatch.setattr(registry, "MODEL_WAIT", 0)
    socket.say("merge Atlas")

    assert socket.say("yes")["text"].endswith("I'll tell you how it ends.")
    until(lambda: user.tool("review_changes", agent=agent)["check"] == "running")
    assert socket.say("stop Atlas")["text"] == "Stopped the check of Atlas's files."
    socket.await_row(kind="notice", containing="The merge for Atlas did not succeed. The check was stopped.")
    socket.say("merge Atlas")
    socket.say("yes")
    until(lambda: user.tool("review_changes", agent=agent)["check"] == "running")
    user.tool("steer_agent", agent=agent, text=task(("b.py", "later\n")))
    until(lambda: "Waiting for a check" in str(user.texts(agent, "notice")))
    go.touch()

    socket.await_row(kind="notice", containing="The check passed. Merged Atlas's work into main.")
    user.wait(agent)
    assert (here.folder / "b.py").read_text() == FILES["b.py"] and here.changed(agent) == {"b.py": (1, 1)}
    assert "Atlas has unmerged work" in user.http.get("/inbox").text


def run(command, output=""):
    return ["tool", command, "completed", output, {"kind": "execute", "rawInput": {"command": command}}]


def test_an_agents_own_test_is_believed_only_for_the_files_that_it_ran_on(user, here):
    agent, top = here.spawn(("a.py", "new\n"))

    def ending_after(*steps):
        if steps:
            user.ask(agent, script(*steps))
        return user.tool("review_changes", agent=agent)["lastTest"]["ending"]

    assert ending_after(["write", "a.py", "1"], run("pytest"), run("git status")) == "passed"
    assert ending_after(["say", "Yes."]) == "passed"
    (top / "a.py").write_text("retrun")
    assert ending_after(run("python -m unittest -h")).startswith("is stale")
    assert ending_after(run("pytest"), ["write", "a.py", "2"]).startswith("is stale")
    assert "hides how" in ending_after(run("pytest | tail"))
    assert ending_after(run("python -m unittest", "Ran 0 tests")) == "found no tests"


@pytest.mark.parametrize(
    "command",
    [
        *("pytest -q", "cd api && CI=1 npm run test:unit", "/bin/bash -lc 'uv run pytest tests/a.py'", "make check"),
        *("python3 -m unittest discover 2>&1", "go test ./...", "python manage.py test", "./run_tests.sh", "bin/test"),
        *("npx vitest run", "cargo nextest run", "python3 check.py", "node --test", "set -o pipefail; tox | tail"),
    ],
)
def test_these_are_tests_whose_exit_code_shows(command):
    assert what_follows_the_test(command) == set()


@pytest.mark.parametrize(
    "command",
    [
        *("python -m unittest -h", "pytest --version", "pytest --collect-only", "pip install pytest", "mkdir tests"),
        *("echo tests passed", "cat tests/test_a.py", "test -f a.py", "npm install jest", "git commit -m 'Add test'"),
    ],
)
def test_these_are_no_tests(command):
    assert what_follows_the_test(command) is None
