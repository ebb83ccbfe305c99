"""A machine and one repository, with no hub. A test plays the agents, and hands the machine its errands."""

import os
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from agents.runner.git.checkpoints.journal import Journal
from agents.runner.host import Host
from agents.runner.protocol import Checkout, Context, Work, errands
from agents.runner.protocol.changes import Changes
from tests.support.install import git

FILES = {"a.py": "one\ntwo\nthree\nfour\nfive\nsix\nseven\n", "b.py": "b\n", ".gitignore": "*.log\nbuild/\n"}


class Workshop:
    def __init__(self, folder, files=FILES):
        self.root = folder
        self.home = folder / "data"
        self.folder = repository(folder / "shop", files)
        self.restart()

    def restart(self):
        self.host = Host(self.home, self.root / "cache", [self.root])
        self.host.recover()

    def agent(self, *, worktree=True, target="main"):
        id = uuid4().hex
        place = {"worktree": str(self.host.worktrees / id / "shop"), "branch": f"voicedev/{id}", "target": target}
        made = Hand(self, Checkout(id=id, repository=str(self.folder), **(place if worktree else {})))
        made.do(errands.Prepare())
        return made

    def git(self, *arguments):
        return git(self.folder, *arguments)

    def commit(self, files):
        write(self.folder, files)
        self.git("add", "--", *files)
        self.git("commit", "-m", "By the user")

    def add_submodule(self, name="lib"):
        source = repository(self.root / f"{name}-source", {"lib.py": "lib\n"})
        self.git("-c", "protocol.file.allow=always", "submodule", "add", source, name)
        self.git("commit", "-m", "Add a submodule")
        return source

    def hook(self, name, script, folder=".git/hooks"):
        write(self.folder / folder, {name: f"#!/bin/sh\n{script}\n"})
        (self.folder / folder / name).chmod(0o755)

    def set_check(self, command):
        write(self.folder, {".voicedev.toml": f"check = '''{command}'''"})


class Hand:
    def __init__(self, workshop, checkout):
        self.workshop = workshop
        self.checkout = checkout
        self.top = Path(checkout.worktree or checkout.repository)

    def attempt(self, errand, work_id=""):
        context = Context(checkout=self.checkout, arguments=errand.dump())
        return self.workshop.host.answer(Work(work_id=work_id or uuid4().hex, type=errand.type, context=context))

    def do(self, errand):
        result = self.attempt(errand)
        assert "error" not in result, result
        return result

    @property
    def journal(self):
        return Journal(self.workshop.host.checked(self.checkout))

    @contextmanager
    def working(self):
        journal = self.journal
        journal.begin(work_id := uuid4().hex)
        yield work_id
        journal.end(journal.snapshot())

    def turn(self, files):
        with self.working() as work_id:
            write(self.top, files)
        return work_id

    def changes(self, **more):
        return Changes.model_validate(self.do(errands.ListChanges(patches=True, **more)))

    def undo(self, **more):
        return self.attempt(errands.Undo(**more))

    def commit(self, **more):
        return self.attempt(errands.Commit(**{"message": "The work", "expected": ""} | more))

    def merge(self, **more):
        return self.attempt(errands.Merge(**{"message": "The work", "expected": ""} | more))

    def close(self, **more):
        return self.do(errands.Tidy(**more))["removed"]

    def git(self, *arguments):
        return git(self.top, *arguments)


def repository(folder, files):
    folder.mkdir(parents=True)
    git(folder, "init", "-b", "main")
    write(folder, files)
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Begin")
    return folder


def write(folder, files):
    """None removes a file, and a path makes it a link."""
    for name, content in files.items():
        file = folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        if file.is_symlink() or not isinstance(content, str | bytes):
            file.unlink(missing_ok=True)
        if isinstance(content, Path):
            file.symlink_to(content)
        elif content is not None:
            file.write_bytes(content.encode() if isinstance(content, str) else content)


def contents(folder):
    """Each file's bytes, or where a link leads."""
    found = {}
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name != ".git"]
        for file in (Path(parent, name) for name in files if name != ".git"):
            found[str(file.relative_to(folder))] = bytes(file.readlink()) if file.is_symlink() else file.read_bytes()
    return found
