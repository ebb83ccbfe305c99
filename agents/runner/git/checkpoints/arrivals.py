"""The changes that came into a folder during a turn by a merge, a rebase, a pull or a switch, and are not its work.

Git counts them as taken in. If an undo took them out again, the next merge would delete them from the target.
"""

from itertools import pairwise
from pathlib import Path

from agents.runner.git.checkpoints.snapshots import Snapshot, flattened
from agents.runner.git.checkpoints.store import Edits, Store
from agents.runner.git.cli import commit_at, maybe

OWN_COMMITS = ("commit:", "commit (amend):", "commit (initial):", "cherry-pick:", "revert:")
MOST_MOVES = 200


def without_arrivals(store: Store, top: Path, edits: Edits, before: Snapshot, now: Snapshot) -> Edits:
    """Of a file that arrived and was then edited, the edit stays."""
    if edits and commit_at(top, "MERGE_HEAD"):
        incoming = _between(store, top, maybe(top, "merge-base", "HEAD", "MERGE_HEAD"), "MERGE_HEAD")
        edits = {path: edit for path, edit in edits.items() if path not in incoming}
    if not (edits and before.head and now.head) or before.head == now.head:
        return edits
    moved = _between(store, top, before.head, now.head)
    arrived = {path for old, new in _takings_in(top, before.head, now.head) for path in _between(store, top, old, new)}
    own = {}
    for path, (old, new) in edits.items():
        if path not in arrived or path not in moved:
            own[path] = (old, new)
        elif old == moved[path][0] and new != moved[path][1]:
            own[path] = (moved[path][1], new)
    return own


def _takings_in(top: Path, old: str, new: str) -> list[tuple[str, str]]:
    """The moves of HEAD that were neither a commit nor a reset to an earlier one. Without a reflog, all are."""
    log = maybe(top, "reflog", "show", f"-{MOST_MOVES}", "--no-show-signature", "--format=%H %gs").split("\n")
    moves = []
    for (end, _, reason), (start, _, _) in pairwise(line.partition(" ") for line in log):
        goes_back = reason.startswith("reset:") and maybe(top, "merge-base", start, end) == end
        if not (goes_back or reason.startswith(OWN_COMMITS)):
            moves.append((start, end))
        if start == old:
            return moves
    return [(old, new)]


def _between(store: Store, top: Path, old: str, new: str) -> Edits:
    return store.differences(flattened(store, top, old), flattened(store, top, new))
