"""Putting back the files that a turn changed, and undoing that."""

import time
from pathlib import PurePosixPath
from typing import Any

from agents.runner.git.checkpoints.files import put_back, set_aside, unrecorded
from agents.runner.git.checkpoints.journal import KEPT_DAYS, Journal, Step
from agents.runner.git.checkpoints.snapshots import Snapshot, is_file, is_under, status_of
from agents.runner.git.checkpoints.store import Edits
from agents.runner.git.cli import is_top, named, unstage
from agents.runner.protocol import Checkout, RunnerError
from agents.runner.protocol.errands import Undo


def undo(checkout: Checkout, order: Undo) -> dict[str, Any]:
    with Journal.held(checkout) as journal:
        if not is_top(journal.top):
            raise RunnerError(f"{journal.top} or its repository has been removed, so nothing can be undone there.")
        now = journal.settled()
        step, edits = _chosen(journal, order)
        ready, skipped = _sorted_out(journal, edits, now)
        copied = ""
        if not order.dry_run:
            journal.begin(now=now)
            blocked, copied = _reverse(journal, {path: edits[path] for path in ready}, step.private)
            skipped += blocked
            _note(step, order, set(edits) - set(skipped))
            journal.end(journal.snapshot(), only=set(ready))
        is_whole = not (order.path or order.redo)
        return {
            "workId": step.work_id,
            "files": sorted(set(ready) - set(skipped)),
            "skipped": sorted(skipped),
            "leftOut": step.left_out + step.ignored if is_whole else [],
            "arrived": step.arrived if is_whole else [],
            "copied": copied,
            "landed": step.landed,
            "undone": len(step.undone),
        }


def _reverse(journal: Journal, edits: Edits, private: list[str]) -> tuple[list[str], str]:
    """Returns the paths that something is in the way of, and the folder of any copies that it had to keep."""
    store = journal.store
    top = journal.top
    at_risk, line_ends = unrecorded(store, top, {path: new for path, (_, new) in edits.items()})
    copied = str(set_aside(store, top, at_risk, as_copies=True)) if at_risk else ""
    staged = status_of(store, top).differing
    blocked = put_back(store, top, {path: old for path, (old, _) in edits.items()}, private, line_ends)
    # Or the next `git commit` would land what was undone.
    unstage(top, [path for path, (_, new) in edits.items() if staged.get(path) == new and path not in blocked])
    return blocked, copied


def turn_in(journal: Journal, work_id: str) -> Step:
    step = next((step for step in journal.steps if step.work_id == work_id), None)
    if not step:
        raise RunnerError(f"That turn has no checkpoint. They are kept for {KEPT_DAYS} days.")
    return step


def _chosen(journal: Journal, order: Undo) -> tuple[Step, Edits]:
    """The edits to reverse, which for a redo are those of the undo."""
    turns = [step for step in reversed(journal.steps) if step.work_id]
    if order.work_id:
        turns = [turn_in(journal, order.work_id)]
    elif order.redo:
        turns.sort(key=lambda step: step.undone_at, reverse=True)
    elif not order.path:
        turns = [step for step in turns if not step.is_undone]
    for step in turns:
        undone = set(step.undone)
        paths = _matching(order.path, [path for path in step.edits if (path in undone) == order.redo])
        if paths or (step.has_more and not (order.redo or order.path)):
            edits = {path: step.edits[path] for path in paths}
            return step, {path: (new, old) for path, (old, new) in edits.items()} if order.redo else edits
    where = f" in {order.path[:200]}" if order.path else ""
    raise RunnerError(f"There is nothing to {'redo' if order.redo else 'undo'}{where}.")


def _matching(wanted: str, paths: list[str]) -> list[str]:
    """A file or a folder by its path, or else one file by the end of its path."""
    if not wanted:
        return paths
    place = str(PurePosixPath(wanted))
    exact = [path for path in paths if is_under(path, [place])]
    alike = [path for path in paths if f"/{path}".casefold().endswith(f"/{place}".casefold())]
    if not exact and len(alike) > 1:
        raise RunnerError(f"That could be any of {named(alike)}. Give its path.")
    return exact or alike


def _sorted_out(journal: Journal, edits: Edits, now: Snapshot) -> tuple[list[str], list[str]]:
    """The files that are still as they were left, and those that someone has changed. The rest are back already."""
    store = journal.store
    as_left = store.edited("", {path: new for path, (_, new) in edits.items()})
    changed_since = store.differences(as_left, now.tree)
    ready: list[str] = []
    skipped: list[str] = []
    for path, (old, new) in edits.items():
        current = changed_since[path][1] if path in changed_since else new
        if not current and is_file(journal.top, path):  # it is ignored now, so its content is not in the store
            skipped.append(path)
        elif current != old:
            (ready if current == new else skipped).append(path)
    return ready, skipped


def _note(step: Step, order: Undo, paths: set[str]) -> None:
    undone = set(step.undone)
    step.undone = sorted(undone - paths if order.redo else undone | paths)
    if order.redo:
        step.is_undone = step.is_undone and not paths
    elif paths or (step.has_more and not order.path):
        step.undone_at = time.time()
        step.is_undone = not order.path or len(step.undone) == len(step.edits)
