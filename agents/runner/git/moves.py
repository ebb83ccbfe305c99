"""Moving a folder and its branch from one commit to another, so that it is never left halfway.

The intent is written down first. If git fails or is killed, what it had done is rolled back: at once, or else when
the machine next starts.
"""

import time
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil
from pydantic import BaseModel

from agents.runner.git.checkpoints import snapshots
from agents.runner.git.checkpoints.files import put_back, set_aside
from agents.runner.git.checkpoints.snapshots import is_file, is_under, status_of, tree_of
from agents.runner.git.checkpoints.store import Edits, Entry, Store, mode_in
from agents.runner.git.cli import GITLINK, commit_at, git, is_top, maybe, part_of, unstage
from agents.runner.processes import Tree
from agents.runner.protocol import RunnerError

INTENT = "move"
FORWARD = ("merge", "--ff-only", "--no-autostash", "--no-overwrite-ignore")
ANYWHERE = ("reset", "--keep", "--no-recurse-submodules")


class Move(BaseModel):
    folder: Path
    old: str
    new: str
    mark: str  # of git's processes
    began_at: float


def in_the_way(store: Store, folder: Path, new: str) -> tuple[list[str], list[str]]:
    """The uncommitted files that a move there would overwrite, and the ignored ones."""
    touched = _touched(store, folder, "HEAD", new)
    above = {str(parent) for path in touched for parent in PurePosixPath(path).parents}
    status = status_of(store, folder, submodules="all")
    uncommitted = [path for path in {*status.differing, *status.untracked} if is_under(path, touched) or path in above]
    added = {path for path, (old, _) in touched.items() if not old}
    ignored = set(status.ignored)
    replaced = {path for path in ignored if is_under(path, added) or (path in above and is_file(folder, path))}
    hidden = {path for path in added if is_under(path, ignored) and is_file(folder, path)}
    return sorted(uncommitted), sorted(replaced | hidden)


def move(store: Store, folder: Path, new: str, how: tuple[str, ...]) -> None:
    tree = Tree()
    intent = Move(folder=folder, old=commit_at(folder, "HEAD"), new=new, mark=tree.mark, began_at=time.time())
    store.write(INTENT, intent.model_dump(mode="json"))
    try:
        with part_of(tree):
            git(folder, *how, new)
    except RunnerError:
        roll_back(store)
        if commit_at(folder, "HEAD") != new:  # or else it was only a hook afterwards that did not finish
            raise
    store.drop(INTENT)


def roll_back(store: Store) -> None:
    """For the holder of the agent's lock. A file that someone has since changed or committed stays as it is."""
    stored = store.read(INTENT)
    if not stored:
        return
    intent = Move.model_validate(stored)
    folder = intent.folder
    Tree(intent.mark).end()
    if is_top(folder):
        _remove_locks(intent)
        committed = _touched(store, folder, intent.old, "HEAD")
        touched = _touched(store, folder, intent.old, intent.new)
        _restore(store, folder, {path: edit for path, edit in touched.items() if path not in committed})
    store.drop(INTENT)


def _touched(store: Store, folder: Path, old: str, new: str) -> Edits:
    edits = store.differences(tree_of(store, folder, old), tree_of(store, folder, new))
    return {path: edit for path, edit in edits.items() if GITLINK not in map(mode_in, edit)}


def _restore(store: Store, folder: Path, touched: Edits) -> None:
    if not touched:
        return
    staged = status_of(store, folder).differing
    unstage(folder, [path for path, (_, new) in touched.items() if staged.get(path) == new])
    now = snapshots.take(store, folder, whole=touched.keys())
    found = store.differences(snapshots.flattened(store, folder, "HEAD"), now.tree)
    current = {path: found[path][1] for path in touched.keys() & found.keys()}
    written = [path for path, entry in current.items() if entry in ("", touched[path][1])]
    begun = [path for path in current.keys() - written if _begins(store, current[path], touched[path][1])]
    set_aside(store, folder, begun)
    put_back(store, folder, {path: touched[path][0] for path in (*written, *begun)})


def _begins(store: Store, part: Entry, whole: Entry) -> bool:
    return bool(whole) and store.content(whole).startswith(store.content(part))


def _remove_locks(intent: Move) -> None:
    """Git leaves them when it is killed outright, and then refuses all work."""
    folder = intent.folder
    names = ["index", "HEAD", "ORIG_HEAD", maybe(folder, "symbolic-ref", "HEAD")]
    locks = [folder / git(folder, "rev-parse", "--git-path", f"{name}.lock") for name in names if name]
    left = [lock for lock in locks if lock.exists() and lock.stat().st_mtime >= intent.began_at - 1]
    if left and not _git_runs_in(folder):
        for lock in left:
            lock.unlink(missing_ok=True)


def _git_runs_in(folder: Path) -> bool:
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.name() == "git" and Path(process.cwd()).is_relative_to(folder):
                return True
    return False
