"""What an agent has changed, according to git."""

from agents.runner.git.cli import git, snapshot
from agents.runner.git.worktrees import base_of, top_of
from agents.runner.protocol import ChangedFile, Changes, Checkout

MOST_PATCHES = 100
PATCH_CHARACTERS = 40_000
ALL_PATCHES = 400_000
STATUS = {"A": "new", "D": "deleted", "R": "renamed"}
# Plumbing, so that the user's own settings for `git diff` have no say. A file over 2 MB counts as binary.
DIFF = ("-c", "core.bigFileThreshold=2m", "--literal-pathspecs", "diff-tree", "-r", "--find-renames")


def changes_in(checkout: Checkout, *, patches: bool = False) -> Changes:
    top = top_of(checkout)
    sides = (base_of(checkout), snapshot(top))
    named = iter(git(top, *DIFF, "-z", "--name-status", *sides).split("\0")[:-1])
    counts = _counts(git(top, *DIFF, "-z", "--numstat", *sides))
    files: list[ChangedFile] = []
    room = ALL_PATCHES
    for letter, (added, removed) in zip(named, counts, strict=True):
        old_path = next(named) if letter[0] == "R" else ""
        file = ChangedFile(
            path=next(named), old_path=old_path, status=STATUS.get(letter[0], "changed"), binary=added == "-"
        )
        if not file.binary:
            file.added, file.removed = int(added), int(removed)
        if patches and not file.binary:
            file.cut = len(files) >= MOST_PATCHES or room <= 0
            if not file.cut:
                whole = git(top, *DIFF, "--patch", *sides, "--", file.path, *filter(None, [old_path]))
                patch = whole[whole.find("\n@@") + 1 :] if "\n@@" in whole else ""
                file.cut = len(patch) > PATCH_CHARACTERS
                file.patch = patch[:PATCH_CHARACTERS].rpartition("\n")[0] if file.cut else patch
                room -= len(file.patch)
        files.append(file)
    return Changes(files=files, tree=sides[1])


def _counts(numstat: str) -> list[tuple[str, str]]:
    counts, fields = [], iter(numstat.split("\0")[:-1])
    for field in fields:
        added, removed, path = field.split("\t", 2)
        counts.append((added, removed))
        if not path:  # a rename, whose two paths follow
            next(fields), next(fields)
    return counts
