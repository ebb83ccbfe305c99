"""Finding conflicts, and those that only look resolved."""

from pathlib import Path

from agents.runner.git.checkpoints.journal import Journal
from agents.runner.git.checkpoints.snapshots import Snapshot, flattened, is_file
from agents.runner.git.checkpoints.store import Store
from agents.runner.git.cli import commit_at, fields_of, git, maybe, named, own_file, run
from agents.runner.protocol import RunnerError

MERGE_TREE = ("git", "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z")
MARKER = "^(<{7}|>{7}) "
MOST_MERGES = 20


def merged_tree(top: Path, ours: str, theirs: str) -> tuple[str, list[str]]:
    """Computed outside any folder. The list names the files that conflict."""
    attempt = run(top, *MERGE_TREE, ours, theirs)
    tree, *conflicts = attempt.stdout.split("\0")
    if attempt.returncode not in (0, 1) or not tree:
        raise RunnerError(f"Merging needs git 2.38 or newer. Git said: {attempt.stderr.strip()[:200]}")
    return tree, list(dict.fromkeys(filter(None, conflicts)))


def check_resolved(journal: Journal, now: Snapshot) -> None:
    """A file that git still has as unmerged counts as resolved if it has been rewritten, with no marker left."""
    top = journal.top
    if any(own_file(top, state).exists() for state in ("rebase-merge", "rebase-apply")):
        raise RunnerError("The worktree is in the middle of a rebase. Have the agent finish it first.")
    unmerged = fields_of(git(top, "diff", "--name-only", "-z", "--diff-filter=U"))
    if not unmerged:
        return
    merging = commit_at(top, "MERGE_HEAD")
    untouched = _as_git_left_them(journal, now, "HEAD", merging) if merging else []
    marked = [path for path in unmerged if is_file(top, path) and _has_marker(top / path)]
    if unresolved := [path for path in unmerged if path in marked or path in untouched]:
        raise RunnerError(f"The conflict in {named(unresolved)} is not resolved yet.")


def doubtful(journal: Journal, now: Snapshot, trunk: str) -> list[str]:
    """After `git add`: files with new markers, and binary or deleted ones that are as the conflict left them."""
    store = journal.store
    top = journal.top
    edits = store.differences(flattened(store, top, trunk), now.tree)
    before = _markers(store, store.edited("", {path: old for path, (old, _) in edits.items()}))
    after = _markers(store, store.edited("", {path: new for path, (_, new) in edits.items()}))
    found = {path for path, count in after.items() if count > before.get(path, 0)}
    listed = maybe(top, "rev-list", "--merges", "--parents", f"--max-count={MOST_MERGES}", f"{trunk}..HEAD")
    merges = [line.split()[1:3] for line in listed.splitlines()]
    if commit_at(top, "MERGE_HEAD"):
        merges.append(["HEAD", "MERGE_HEAD"])
    for ours, theirs in merges:
        found.update(path for path in _as_git_left_them(journal, now, ours, theirs) if path in edits)
    return sorted(found)


def _as_git_left_them(journal: Journal, now: Snapshot, ours: str, theirs: str) -> list[str]:
    if not maybe(journal.top, "merge-base", ours, theirs):
        return []
    tree, conflicts = merged_tree(journal.top, ours, theirs)
    since = journal.store.differences(flattened(journal.store, journal.top, tree), now.tree) if conflicts else {}
    return [path for path in conflicts if path not in since]


def _has_marker(file: Path) -> bool:
    return not file.is_symlink() and b"<<<<<<< " in file.read_bytes()


def _markers(store: Store, tree: str) -> dict[str, int]:
    found = run(store.path, "git", "--git-dir=.", "grep", "--no-color", "-IzcE", MARKER, tree).stdout
    rows = (line.removeprefix(f"{tree}:").partition("\0") for line in found.split("\n") if "\0" in line)
    return {path: int(count) for path, _, count in rows}
