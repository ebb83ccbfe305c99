"""The main jobs through daphne, the broker and both workers. Other journeys stand beside their subjects."""

import pytest

from tests.support.client import script
from tests.support.install import git
from tests.support.stand_ins.model import Step, call

pytestmark = pytest.mark.journey


def test_the_model_starts_an_agent_whose_answer_comes_back_as_news(socket, project, model):
    start = call("spawn_agent", directory=str(project), task="Tidy the imports")
    model.on("looks messy", Step("", [start]), Step("Atlas is on it."))

    socket.say("I think the code looks messy")

    socket.await_row(containing="Echo: Tidy the imports")


def test_a_change_is_approved_made_in_a_worktree_and_merged_on_a_yes(stack, user, socket):
    project = stack.project(files={"a.py": "old\n", ".gitignore": ".agent-log\n"}, commit=True)
    agent = user.spawn(project, script(["ask", "make"], ["write", "a.py", "new\n"]), worktree=True)
    user.answer(user.request_of(agent))
    user.wait(agent)

    socket.say("Merge Atlas")
    assert (project / "a.py").read_text() == "old\n"
    socket.say("yes")

    assert ((project / "a.py").read_text(), git(project, "status", "--short")) == ("new\n", "")
