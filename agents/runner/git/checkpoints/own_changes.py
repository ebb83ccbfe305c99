"""Telling the changes of an agent that works in place from everyone else's."""

from collections import defaultdict
from dataclasses import dataclass, field
from hashlib import sha256

from agents.runner.git.checkpoints.journal import MERGE, Journal
from agents.runner.git.checkpoints.snapshots import Snapshot, flattened, is_under
from agents.runner.git.checkpoints.store import PLAIN_MODES, Edits, Entry, Store, mode_in
from agents.runner.git.cli import as_bytes, run

History = list[tuple[Entry, Entry]]


@dataclass
class Own:
    edits: Edits = field(default_factory=dict)
    shared: dict[str, Entry] = field(default_factory=dict)  # as they are now, with someone else's changes too
    tangled: list[str] = field(default_factory=list)  # of those, where the agent's change builds on the other's


def since_its_start(journal: Journal, now: Snapshot) -> Own:
    """Or since its last commit through us, whoever has committed meanwhile."""
    histories = _histories(journal, now)
    start = journal.store.edited(now.tree, {path: history[0][0] for path, history in histories.items()})
    return _own(journal.store, histories, journal.store.differences(start, now.tree))


def uncommitted(journal: Journal, now: Snapshot) -> Own:
    head = flattened(journal.store, journal.top, "HEAD")
    everyones = journal.store.differences(head, now.tree)
    own = _own(journal.store, _histories(journal, now), everyones)
    doubtful = {path for step in journal.steps if step.by_anyone and not step.landed for path in step.edits}
    for path in sorted(doubtful.intersection(own.edits).difference(own.tangled)):
        own.shared[path] = everyones[path][1]
        own.tangled.append(path)
    return own


def _histories(journal: Journal, now: Snapshot) -> dict[str, History]:
    unseen = {*now.ignored, *now.large}
    steps = [step for step in journal.steps if not step.landed]
    histories: dict[str, History] = defaultdict(list)
    for step in steps:
        for path, edit in step.edits.items():
            if not is_under(path, unseen):
                histories[path] = _followed_by(histories[path], edit)
    # A large file has no history, so one that the agent wrote is its own as a whole.
    large = {path for step in steps for path in step.left_out}.intersection(now.large)
    without_them = journal.store.edited(now.tree, dict.fromkeys(large, ""))
    kept = {path: history for path, history in histories.items() if history}
    return kept | {path: [edit] for path, edit in journal.store.differences(without_them, now.tree).items()}


def _followed_by(history: History, edit: tuple[Entry, Entry]) -> History:
    """Edits that only lead back to where they began are dropped, or what the user had there would seem the agent's."""
    reached, result = edit
    for place, (old, new) in reversed(list(enumerate(history))):
        if new != reached:
            break
        if old == result:
            return history[:place]
        reached = old
    return [*history, edit]


def _own(store: Store, histories: dict[str, History], everyones: Edits) -> Own:
    own = Own()
    for path in sorted(histories.keys() & everyones.keys()):
        history = histories[path]
        start, current = everyones[path]
        version, is_clean = _replayed(store, start, history)
        is_shared = current != version or not is_clean
        if version == start or (is_shared and _is_withdrawn(store, history, current)):
            continue
        own.edits[path] = (start, version)
        if is_shared:
            own.shared[path] = current
        if not is_clean:
            own.tangled.append(path)
    return own


def _replayed(store: Store, start: Entry, history: History) -> tuple[Entry, bool]:
    """The file with only the agent's edits made to `start`, and whether they all fitted."""
    version = start
    is_clean = True
    for old, new in history:
        if old == start or new == start:  # whatever came before was committed or taken out again
            version = new
            is_clean = True
            continue
        merged = merged_entry(store, old, version, new)
        is_clean = is_clean and merged is not None
        version = new if merged is None else merged
    return version, is_clean


def _is_withdrawn(store: Store, history: History, current: Entry) -> bool:
    """Someone has taken the agent's edits out again, so that reversing them changes nothing."""
    return current == history[0][0] or all(merged_entry(store, new, current, old) == current for old, new in history)


def merged_entry(store: Store, base: Entry, ours: Entry, theirs: Entry) -> Entry | None:
    """None if the two changes conflict."""
    if ours == base:
        return theirs
    if theirs in (base, ours):
        return ours
    versions = {"ours": ours, "base": base, "theirs": theirs}
    if not all(mode_in(entry) in PLAIN_MODES for entry in versions.values()):
        return None
    # Each turn replays all the edits before it, so a merge is worked out only once.
    name = f"{MERGE}{sha256(f'{base} {ours} {theirs}'.encode()).hexdigest()}"
    known = store.read(name)
    if known is None:
        known = _merge(store, versions)
        store.adopt(filter(None, [known]))
        store.write(name, known)
    return known or None


def _merge(store: Store, versions: dict[str, Entry]) -> Entry:
    """Empty at a conflict."""
    with store.scratch() as folder:
        for name, entry in versions.items():
            (folder / name).write_bytes(as_bytes(store.content(entry)))
        merged = run(folder, "git", "merge-file", "--stdout", *versions)
    ours, base, theirs = map(mode_in, versions.values())
    return "" if merged.returncode else store.keep(merged.stdout, ours if theirs == base else theirs)
