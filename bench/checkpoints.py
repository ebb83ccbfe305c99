"""What a checkpoint costs in a large repository, beside `git status`: `python -m bench.checkpoints`."""

import subprocess
import sys
import time
from itertools import count

from agents.runner.git.checkpoints.journal import Journal
from agents.runner.protocol import Checkout
from bench.measuring import report, scratch_stack
from bench.turns import first_words, medians
from tests.support.install import git

FILES = 50_000
EDITED = 20
NUMBERS = count()


def large_repository(stack):
    """In 2,550 folders."""
    files = {f"p{number % 50}/m{number // 50 % 50}/f{number}.py": f"value = {number}\n" for number in range(FILES)}
    project = stack.project(files=files | {".gitignore": ".agent-log\n"})
    git(project, "config", "gc.auto", "0")
    git(project, "add", ".")
    git(project, "commit", "--quiet", "-m", "Begin")
    git(project, "gc", "--quiet")
    git(project, "status")  # which refreshes the index
    return project


def edit(project):
    for number in range(EDITED):
        for name in (f"f{number}.py", "new.py"):
            (project / f"p{number}/m0" / name).write_text(f"value = {next(NUMBERS)}\n")


def timed(action):
    began = time.monotonic()
    action()
    return (time.monotonic() - began) * 1000


def status(project):
    return timed(lambda: subprocess.run(["git", "status"], cwd=project, check=True, capture_output=True))


def row(label, ours, baseline):
    figure = f"{ours:.0f} ms against {baseline:.0f} ms: {ours / baseline:.2f} ×"
    return label, figure, "at most 2 ×", ours <= 2 * baseline


def checkpoint(stack, project, label, change):
    checkout = Checkout(id="bench", repository=str(project), store=str(stack.folder / "store"))

    def take():
        change(project)
        return timed(lambda: Journal(checkout).begin("turn"))

    return row(f"A checkpoint against `git status`, {label}", *medians(take, lambda: status(project)))


def first_output(stack, project):
    user = stack.user()
    socket = user.socket()
    (plain := stack.root / "no-repository").mkdir()

    def turn_in(folder):
        user.wait(agent := user.spawn(folder))

        def turn():
            edit(project)
            ms = first_words(socket, "agent_update", "send_agent_message", agentId=agent, text="Hello")
            user.wait(agent)
            return ms

        return turn

    large, without, baseline = medians(turn_in(project), turn_in(plain), lambda: status(project))
    return row("The delay to a warm turn's first output against `git status`", large - without, baseline)


def main():
    with scratch_stack(speech=False) as stack:
        project = large_repository(stack)
        rows = [
            checkpoint(stack, project, "with no changes", lambda project: None),
            checkpoint(stack, project, f"with {EDITED} edited and {EDITED} new files", edit),
        ]
        return report([*rows, first_output(stack.start(), project)])


if __name__ == "__main__":
    sys.exit(main())
