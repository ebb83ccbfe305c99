"""Random sequences of edits, undos, commits, merges, closings and kills. Each write has content of its own."""

import subprocess
from contextlib import suppress
from itertools import count
from pathlib import Path
from random import Random
from unittest.mock import patch

import pytest

from agents.runner.protocol import errands
from tests.support.install import git
from tests.support.workshop import contents, write

PATHS = ["a.py", "b.py", "new.py", "src/deep/c.py", "picture.bin", "link", "notes.log", "web/app.js", "lib/lib.py"]
STEPS = 40


class Killed(BaseException):
    pass


class Story:
    def __init__(self, shop, seed):
        self.shop = shop
        self.random = Random(seed)
        self.numbers = count()
        self.by_the_user = set()
        self.log = []
        shop.commit(
            {"picture.bin": b"\0first", "link": Path("a.py"), ".gitattributes": "*.bin filter=fuse\n*.js filter=fuse"}
        )
        shop.add_submodule()
        # While the fuse is there, git dies in the middle of a checkout.
        self.fuse = shop.root / "fuse"
        shop.git("config", "filter.fuse.smudge", f"if rm {self.fuse} 2>/dev/null; then kill -9 $PPID; fi; cat")
        if seed % 2:
            shop.set_check("! grep -q 7 new.py")
        self.agents = [shop.agent(worktree=False), shop.agent(), shop.agent()]

    def go_on(self):
        weights = {self.turn: 4, self.edit: 2, self.user_commit: 1, self.undo: 3, self.commit: 2, self.merge: 5}
        weights |= {self.close: 2, self.discard: 0.5}
        [step] = self.random.choices(list(weights), list(weights.values()))
        agent = self.random.choice(self.agents[1:] if step == self.merge else self.agents)
        self.log.append((step.__name__, self.agents.index(agent)))
        step(agent)

    def turn(self, agent):
        with agent.working():
            self.write(agent.top)
            if (agent.top / "web").is_dir() and self.random.random() < 0.3:
                git(agent.top / "web", "init")

    def edit(self, agent):
        self.by_the_user |= self.write(agent.top)

    def user_commit(self, agent):
        with suppress(subprocess.CalledProcessError):
            self.shop.git("commit", "-am", "By the user")

    def undo(self, agent):
        before = self.everything()
        redo = self.random.random() < 0.3
        result = agent.undo(redo=redo)
        after = self.everything()
        changed = {path for place, path in before.keys() ^ after.keys() if place == agent.top}
        changed |= {key[1] for key in before.keys() & after.keys() if before[key] != after[key]}
        assert changed == set(result.get("files", []))
        if not redo:
            assert self.by_the_user.isdisjoint(before.get((agent.top, path)) for path in changed)
        for path in changed:  # the way back is open
            agent.do(errands.Undo(work_id=result["workId"], path=path, redo=not redo))
        assert self.everything() == before
        for path in changed:
            agent.do(errands.Undo(work_id=result["workId"], path=path, redo=redo))

    def commit(self, agent):
        before, history = self.everything(), self.history()
        result = self.perhaps_killed(agent.commit)
        assert self.everything() == before
        if not agent.checkout.worktree:
            assert self.by_the_user.isdisjoint(self.history() - history)
        for path in result.get("files", []) if agent.checkout.worktree else []:
            assert self.committed(agent.top, path) == before.get((agent.top, path))

    def merge(self, agent):
        self.turn(agent)
        folder = self.shop.folder
        before, head = self.everything(), self.shop.git("rev-parse", "HEAD")
        work = {path: before.get((agent.top, path)) for file in agent.changes().files for path in _both(file)}
        status = self.shop.git("status", "--porcelain")
        result = self.perhaps_killed(lambda: agent.merge(squash=self.random.random() < 0.3))
        ours = {path: content for (place, path), content in before.items() if place == folder}
        if result.get("merged") or (not result and self.shop.git("rev-parse", "HEAD") != head):
            assert contents(folder) == {path: content for path, content in (ours | work).items() if content}
            assert all(self.committed(folder, path) == content for path, content in work.items())
        else:
            assert (contents(folder), self.shop.git("rev-parse", "HEAD")) == (ours, head)
            assert self.shop.git("status", "--porcelain") == status
        self.assert_kept(before)
        assert agent.git("branch", "--show-current") == agent.checkout.branch

    def close(self, agent):
        before = self.everything()
        self.perhaps_killed(lambda: agent.attempt(errands.Tidy()))
        self.assert_kept(before)
        self.reopen(agent)

    def discard(self, agent):
        before = self.everything()
        assert agent.close(discard=True)
        discarded = agent.checkout.worktree
        self.assert_kept({key: content for key, content in before.items() if str(key[0]) != discarded})
        self.reopen(agent)

    def reopen(self, agent):
        self.perhaps_killed(lambda: agent.attempt(errands.Prepare()))
        agent.do(errands.Prepare())

    def write(self, folder):
        files = {}
        # Most writes are to a part of one's own, or every merge would end in a conflict.
        part = "" if self.random.random() < 0.3 else f"part-{[one.top for one in self.agents].index(folder)}/"
        for path in self.random.choices(PATHS, k=self.random.randint(1, 4)):
            text = f"text-{next(self.numbers)}"
            content = {"link": Path(text), "picture.bin": f"\0{text}"}.get(path, text)
            files[part + path] = None if self.random.random() < 0.15 else content
        write(folder, files)
        return {str(content).encode() for content in files.values() if content}

    def perhaps_killed(self, errand):
        """The runner dies before one of its commands, or with git in a checkout. It then starts again."""
        chance = self.random.random()
        if chance > 0.4:
            return errand()
        calls = count()
        last = self.random.randint(1, 80) if chance > 0.2 else None
        if not last:
            self.fuse.touch()
        real_call = subprocess.call

        def call(*arguments, **options):
            if next(calls) >= last if last else not self.fuse.exists():
                raise Killed
            return real_call(*arguments, **options)

        result = {}
        with patch.object(subprocess, "call", call), suppress(Killed):
            result = errand()
        self.fuse.unlink(missing_ok=True)
        self.log.append(("killed", last) if not result else ("spared",))
        self.shop.restart()
        return result

    def assert_kept(self, before):
        aside = {content for path, content in contents(self.shop.home / "checkpoints").items() if "set-aside" in path}
        kept = {*self.everything().values(), *self.history(), *aside}
        assert {key: content for key, content in before.items() if content not in kept} == {}

    def everything(self):
        places = [agent.top for agent in self.agents]
        return {(place, path): content for place in places for path, content in contents(place).items()}

    def history(self):
        """Every version of every file that a branch, or the submodule's, has had."""
        found = set()
        for folder in (self.shop.folder, self.shop.folder / "lib"):
            ids = git(folder, "rev-list", "--objects", "--no-object-names", "--filter=object:type=blob", "--branches")
            shown = subprocess.run(
                ["git", "cat-file", "--batch=\1"], cwd=folder, input=ids.encode(), capture_output=True, check=True
            )
            found |= {blob[:-1] for blob in shown.stdout.split(b"\1\n")}
        return found

    def committed(self, folder, path):
        return subprocess.run(["git", "show", f"HEAD:{path}"], cwd=folder, capture_output=True).stdout or None


def _both(file):
    return filter(None, (file.path, file.old_path))


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.real) for seed in range(1, 10))])
def test_no_byte_is_lost_and_merged_means_that_main_has_the_files(shop, seed):
    story = Story(shop, seed)
    try:
        for _ in range(STEPS):
            story.go_on()
    finally:
        print(story.log)
    assert shop.git("fsck", "--no-dangling") == ""
