"""The difference between two trees, file by file."""

from agents.runner.git.checkpoints.store import Edits, Store
from agents.runner.protocol.changes import ChangedFile

MOST_PATCHES = 100
PATCH_CHARACTERS = 40_000
ALL_PATCHES = 400_000
STATUS = {"A": "new", "D": "deleted", "R": "renamed"}
# Plumbing, so that the user's own settings for `git diff` have no say. A file over 2 MB counts as binary.
DIFF = ("-c", "core.bigFileThreshold=2m", "--literal-pathspecs", "diff-tree", "-r", "--find-renames")


def files_of(store: Store, edits: Edits, *, patches: bool = False) -> list[ChangedFile]:
    if not edits:
        return []
    base = store.edited("", {path: old for path, (old, _) in edits.items()})
    tree = store.edited("", {path: new for path, (_, new) in edits.items()})
    files = _changed_files(store, base, tree)
    if patches:
        _add_patches(files, store, base, tree)
    return files


def _changed_files(store: Store, base: str, tree: str) -> list[ChangedFile]:
    # Each file is a status and then its path, or two paths for a rename.
    fields = iter(store.git(*DIFF, "-z", "--name-status", base, tree).split("\0")[:-1])
    counts = _counts(store.git(*DIFF, "-z", "--numstat", base, tree))
    files = []
    for status, (added, removed) in zip(fields, counts, strict=True):
        letter = status[0]
        old_path = next(fields) if letter == "R" else ""
        file = ChangedFile(path=next(fields), old_path=old_path, status=STATUS.get(letter, "changed"))
        if added == "-":
            file.binary = True
        else:
            file.added = int(added)
            file.removed = int(removed)
        files.append(file)
    return files


def _add_patches(files: list[ChangedFile], store: Store, base: str, tree: str) -> None:
    room = ALL_PATCHES
    for index, file in enumerate(files):
        if file.binary:
            continue
        if index >= MOST_PATCHES or room <= 0:
            file.cut = True
            continue
        paths = [file.path, file.old_path] if file.old_path else [file.path]
        file.patch = _hunks(store.git(*DIFF, "--patch", base, tree, "--", *paths))
        if len(file.patch) > PATCH_CHARACTERS:
            file.cut = True
            file.patch = file.patch[:PATCH_CHARACTERS].rpartition("\n")[0]
        room -= len(file.patch)


def _hunks(patch: str) -> str:
    _header, found, rest = patch.partition("\n@@")
    return f"@@{rest}" if found else ""


def _counts(numstat: str) -> list[tuple[str, str]]:
    """The lines added and removed in each file. Both are "-" for a binary one."""
    counts = []
    fields = iter(numstat.split("\0")[:-1])
    for field in fields:
        added, removed, path = field.split("\t", 2)
        counts.append((added, removed))
        if not path:  # a rename, whose two paths follow
            next(fields)
            next(fields)
    return counts
