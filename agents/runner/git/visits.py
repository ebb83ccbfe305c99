"""Giving a worktree another commit's files for a while. Its branch stays put, and the way back is written down."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agents.runner.git import moves, submodules
from agents.runner.git.checkpoints.files import set_aside
from agents.runner.git.checkpoints.store import Store
from agents.runner.git.cli import PATHS_FED, as_fields, commit_at, git, is_top, maybe, named
from agents.runner.protocol import Checkout, RunnerError

VISIT = "visit"


@contextmanager
def visiting(store: Store, checkout: Checkout, commit: str) -> Iterator[None]:
    top = Path(checkout.worktree)
    home = commit_at(top, "HEAD")
    if home != commit:
        store.write(VISIT, {"branch": maybe(top, "symbolic-ref", "HEAD"), "home": home, "away": commit})
    try:
        if home != commit:
            git(top, "update-ref", "--no-deref", "HEAD", home)
            move_worktree(store, checkout, commit)
        yield
    finally:
        put_in_order(store, checkout)


def move_worktree(store: Store, checkout: Checkout, commit: str) -> None:
    top = Path(checkout.worktree)
    head = commit_at(top, "HEAD")
    uncommitted, ignored = moves.in_the_way(store, top, commit)
    if uncommitted or ignored:
        raise RunnerError(f"The merged files cannot be checked in {top}: {named(uncommitted + ignored)} is in the way.")
    moves.move(store, top, commit, moves.ANYWHERE)
    submodules.follow(store, top, source=Path(checkout.repository), since=head)


def put_in_order(store: Store, checkout: Checkout) -> None:
    """For the holder of the agent's lock: rolls back a move that was cut short, and ends a visit."""
    moves.roll_back(store)
    visit = store.read(VISIT)
    if not visit:
        return
    top = Path(checkout.worktree)
    is_away = is_top(top) and not maybe(top, "symbolic-ref", "HEAD")
    if is_away and commit_at(top, "HEAD") in (visit["home"], visit["away"]):  # or else someone has taken it over
        _clear_the_way(store, top, visit["home"])
        move_worktree(store, checkout, visit["home"])
        if visit["branch"] and commit_at(top, visit["branch"]) == visit["home"]:
            git(top, "symbolic-ref", "HEAD", visit["branch"])
    store.drop(VISIT)


def _clear_the_way(store: Store, top: Path, home: str) -> None:
    """What was written over the visiting files has no place among the worktree's own, so it is set aside."""
    uncommitted, ignored = moves.in_the_way(store, top, home)
    set_aside(store, top, [path for path in uncommitted + ignored if os.path.lexists(top / path)])
    tracked, _ = moves.in_the_way(store, top, home)
    if tracked:
        restore = ("--literal-pathspecs", "restore", "--source=HEAD", "--staged", "--worktree")
        git(top, *restore, *PATHS_FED, feed=as_fields(tracked))
