"""Committing an agent's work, through the user's hooks and with their signature."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from agents.runner.git import conflicts, review, submodules, visits
from agents.runner.git.checkpoints.journal import Journal
from agents.runner.git.checkpoints.own_changes import merged_entry
from agents.runner.git.checkpoints.snapshots import Snapshot, flattened, is_file, is_under
from agents.runner.git.checkpoints.store import Edits, Entry, Store, mode_in
from agents.runner.git.cli import (
    as_bytes,
    as_fields,
    check_nothing_under_way,
    commit_at,
    copied_into,
    fields_of,
    git,
    maybe,
    named,
    own_file,
    stage_everything,
)
from agents.runner.git.project import trunk_of
from agents.runner.git.worktrees import bring_hooks, is_made, prepare
from agents.runner.protocol import Checkout, RunnerError
from agents.runner.protocol.errands import Commit, Landing, Merge

NOBODY = {
    "GIT_AUTHOR_NAME": "Voice Dev",
    "GIT_AUTHOR_EMAIL": "voicedev@localhost",
    "GIT_COMMITTER_NAME": "Voice Dev",
    "GIT_COMMITTER_EMAIL": "voicedev@localhost",
}


def commit(checkout: Checkout, order: Commit) -> dict[str, Any]:
    with Journal.held(checkout) as journal:
        now = ready_to_land(journal, order)
        files = list(review.pending(journal, now).own.edits)
        if not commit_work(journal, now, order.message, whole_files=order.whole_files):
            raise RunnerError("It has nothing that is not committed.")
        journal.mark_landed()
        branch = maybe(journal.top, "branch", "--show-current")
        return {"commit": commit_at(journal.top, "HEAD"), "files": files, "branch": branch}


def ready_to_land(journal: Journal, order: Landing) -> Snapshot:
    """The agent's files, unless something stands against committing them."""
    checkout = journal.checkout
    review.check_project(checkout)
    visits.put_in_order(journal.store, checkout)
    if checkout.worktree and not is_made(checkout):
        if not commit_at(Path(checkout.repository), f"refs/heads/{checkout.branch}"):
            raise RunnerError("Its worktree has been removed, and it has no changes.")
        prepare(checkout)
    now = journal.settled()
    if order.expected and review.pending(journal, now).tree != order.expected:
        raise RunnerError("The files have changed since they were read back, so nothing was done. Ask again.")
    if checkout.worktree:
        conflicts.check_resolved(journal, now)
        submodules.check_submodules(journal.store, journal.top, now, trunk_of(checkout))
        is_squash = isinstance(order, Merge) and order.squash
        _check_copies(journal.top, "HEAD" if is_squash or isinstance(order, Commit) else trunk_of(checkout))
    return now


def commit_work(journal: Journal, now: Snapshot, message: str, *, whole_files: bool = False) -> bool:
    """False if there was nothing to commit."""
    checkout = journal.checkout
    top = journal.top
    if not checkout.worktree:
        return _commit_in_place(journal, now, message, whole_files=whole_files)
    options = bring_hooks(Path(checkout.repository), top)
    submodules.take_in_as_files(top, now, submodules.submodules_in(journal.store, top, trunk_of(checkout)))
    stage_everything(top)
    staged = git(top, "diff", "--cached", "--name-only", "--ignore-submodules=none")
    is_due = bool(staged) or own_file(top, "MERGE_HEAD").exists()
    if is_due:
        _commit(top, message, options)
    missing = journal.store.differences(flattened(journal.store, top, "HEAD"), now.tree)
    if left := [path for path, (committed, _) in missing.items() if not committed and is_file(top, path)]:
        raise RunnerError(f"Git left {named(left)} out of the commit, so it goes no further.")
    return is_due


def commit_only(store: Store, top: Path, whole: Sequence[str], parts: Edits, message: str) -> None:
    """Commits some files as they are, and one edit of others. Whatever else is staged or changed stays so."""
    check_nothing_under_way(top)
    paths = {*whole, *parts}
    written = {path: _in_repository(store, top, new) for path, (_, new) in parts.items()}
    staged_before = _entries(top, paths)
    still_staged = _staged_beside(store, top, parts, staged_before)
    with store.scratch() as folder:
        index = {"GIT_INDEX_FILE": str(folder / "index")}
        if own_file(top, "index").exists():
            shutil.copy2(own_file(top, "index"), folder / "index")
        git(top, "read-tree", *(("--reset", "HEAD") if commit_at(top, "HEAD") else ("--empty",)), env=index)
        update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        gone = [path for path in whole if (top / path).is_dir() and not (top / path).is_symlink()]
        _stage(top, written | dict.fromkeys(gone, ""), index)
        git(top, *update, env=index, feed=as_fields(path for path in whole if path not in gone))
        # The user's index first: if it lagged behind the commit, their next one would take the work out again.
        _stage(top, _entries(top, paths, index) | still_staged)
        head = commit_at(top, "HEAD")
        try:
            _commit(top, message, index=index)
        except RunnerError:
            if commit_at(top, "HEAD") == head:
                _stage(top, staged_before)
                raise
        committed = fields_of(git(top, "diff-tree", "-r", "-z", "--root", "--no-commit-id", "--name-only", "HEAD"))
        _stage(top, _entries(top, {*paths, *committed}, index) | still_staged)  # a hook may have changed or added some


def commit_of(top: Path, tree: str, parents: Sequence[str], message: str) -> str:
    """A commit on no branch. Unlike `commit`, `commit-tree` signs only if it is told to."""
    signing = ["--gpg-sign"] if maybe(top, "config", "--type=bool", "commit.gpgSign") == "true" else []
    options = [word for parent in parents for word in ("-p", parent)]
    return git(top, "commit-tree", *signing, *options, tree, env=_identity(top), feed=f"{message.strip()}\n")


def passed_by_hook(store: Store, checkout: Checkout, message: str) -> str:
    """The message as `commit-msg` leaves it, for a commit that `git commit` does not make."""
    top = Path(checkout.worktree)
    with store.scratch() as folder:
        file = folder / "message"
        file.write_bytes(as_bytes(message))
        hook = ("hook", "run", "--ignore-missing", "commit-msg", "--", str(file))
        with _as_a_commit():
            git(top, *bring_hooks(Path(checkout.repository), top), *hook)
        return file.read_text(encoding="utf-8", errors="surrogateescape")


def _commit(top: Path, message: str, options: Sequence[str] = (), index: dict[str, str] | None = None) -> None:
    with _as_a_commit():
        git(top, *options, "commit", "--file=-", env=(index or {}) | _identity(top), feed=message)


@contextmanager
def _as_a_commit() -> Iterator[None]:
    try:
        yield
    except RunnerError as error:
        raise RunnerError(f"Git or one of its hooks refused the commit, so nothing was done. {error}") from error


def _commit_in_place(journal: Journal, now: Snapshot, message: str, *, whole_files: bool) -> bool:
    own = review.pending(journal, now).own
    if not own.edits:
        return False
    modules = submodules.submodules_in(journal.store, journal.top, "HEAD")
    if inside := [path for path in own.edits if is_under(path, modules)]:
        raise RunnerError(f"A commit here cannot take {named(inside)}, in a submodule. Commit that with git.")
    if own.tangled and not whole_files:
        raise RunnerError(
            f"The agent's changes to {named(own.tangled)} build on someone else's that are not committed.",
            remedy="Commit theirs first, or the whole files with both.",
        )
    parts = {path: own.edits[path] for path in own.shared if path not in own.tangled}
    commit_only(journal.store, journal.top, [path for path in own.edits if path not in parts], parts, message)
    return True


def _staged_beside(store: Store, top: Path, parts: Edits, staged: Mapping[str, Entry]) -> dict[str, Entry]:
    """What the index is to have for the files in which the user has staged something of their own."""
    entries = {}
    for path, (old, new) in parts.items():
        if staged[path] not in (old, new):
            both = merged_entry(store, old, staged[path], new)
            entries[path] = staged[path] if both is None else _in_repository(store, top, both)
    return entries


def _in_repository(store: Store, top: Path, entry: Entry) -> Entry:
    if not entry:
        return ""
    return f"{mode_in(entry)} {git(top, 'hash-object', '-w', '--stdin', feed=store.content(entry))}"


def _entries(top: Path, paths: set[str], index: dict[str, str] | None = None) -> dict[str, Entry]:
    lines = (line.partition("\t") for line in fields_of(git(top, "ls-files", "--stage", "-z", env=index)))
    return dict.fromkeys(paths, "") | {path: about[:-2] for about, _, path in lines if path in paths}


def _stage(top: Path, entries: Mapping[str, Entry], index: dict[str, str] | None = None) -> None:
    removed = [path for path, entry in entries.items() if not entry]
    git(top, "update-index", "--force-remove", "-z", "--stdin", env=index, feed=as_fields(removed))
    lines = [f"{entry}\t{path}" for path, entry in entries.items() if entry]
    git(top, "update-index", "--replace", "-z", "--index-info", env=index, feed=as_fields(lines))


def _check_copies(top: Path, since: str) -> None:
    """They often hold secrets, so they are to be neither in the files nor in a commit after that one."""
    copied = copied_into(top)
    if not copied:
        return
    if added := git(top, "--literal-pathspecs", "ls-files", "--", *copied).splitlines():
        raise RunnerError(f"The agent added {named(added)} to git, which was only copied in. Have it undo that.")
    if git(top, "--literal-pathspecs", "rev-list", "--full-history", f"{since}..HEAD", "--", *copied):
        raise RunnerError(
            f"One of the agent's commits has a file that was only copied in ({named(copied)}).",
            remedy="A squash merge leaves it out.",
        )


def _identity(top: Path) -> dict[str, str]:
    return {} if maybe(top, "var", "GIT_COMMITTER_IDENT") else NOBODY
