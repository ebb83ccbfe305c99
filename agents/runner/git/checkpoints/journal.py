"""What each turn and each undo changed, in order. Only the holder of the agent's lock writes to it."""

import os
import shutil
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from filelock import Timeout
from pydantic import BaseModel, Field

from agents.runner.git.checkpoints import snapshots
from agents.runner.git.checkpoints.arrivals import without_arrivals
from agents.runner.git.checkpoints.files import ASIDE
from agents.runner.git.checkpoints.snapshots import Snapshot, is_under
from agents.runner.git.checkpoints.store import Edits, Store
from agents.runner.git.cli import copied_into, maybe
from agents.runner.protocol import Checkout, RunnerError
from agents.runner.protocol.changes import TurnChanges

DAY = 86_400
KEPT_DAYS = 30
LOCK = "agent"
MERGE = "merge-"  # begins the name of a remembered merge
LOCK_SECONDS = 15
PULSE_SECONDS = 1.0
LAST_GASP_SECONDS = 3.0  # for which an agent may write on after its runner has died
MOST_FILES = 200


class Step(BaseModel):
    work_id: str = ""  # empty unless it is a turn
    began_at: float = Field(default_factory=time.time)
    before: Snapshot | None = None  # until it ends
    edits: Edits = {}
    left_out: list[str] = []
    arrived: list[str] = []  # from other commits
    ignored: list[str] = []  # the agent said that it wrote them
    private: list[str] = []  # for their owner only, which git does not record
    by_anyone: bool = False  # it may hold other people's changes
    tree: str = ""
    outdated: list[str] = []
    undone: list[str] = []
    undone_at: float = 0  # when any of it last was
    is_undone: bool = False  # as a whole, though files may have been skipped
    landed: bool = False

    @property
    def has_more(self) -> bool:
        """It changed files that an undo cannot put back."""
        return bool(self.left_out or self.arrived or self.ignored)

    def summary(self) -> TurnChanges:
        files = list(self.edits)[:MOST_FILES]
        return TurnChanges(
            work_id=self.work_id,
            files=files,
            count=len(self.edits),
            undone=sorted(set(files).intersection(self.undone)),
            left_out=self.left_out[:MOST_FILES],
            tree=self.tree,
            outdated=self.outdated,
            landed=self.landed,
        )


class Journal:
    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self.top = Path(checkout.worktree or checkout.repository)
        self.store = Store.of(checkout)
        stored = self.store.read("journal")
        self.steps = [Step.model_validate(step) for step in stored["steps"]] if stored else self._from_format_1()

    @classmethod
    @contextmanager
    def held(cls, checkout: Checkout) -> Iterator[Self]:
        """No turn of the agent's runs meanwhile, nor anything else that changes its files."""
        lock = Store.of(checkout).lock(LOCK)
        try:
            lock.acquire(LOCK_SECONDS)
        except Timeout as error:
            raise RunnerError("A turn, a check or a merge of this agent's is still running.") from error
        try:
            journal = cls(checkout)
            if not journal._file.exists():
                journal.save()  # by which the next start knows whose store this is
            yield journal
        finally:
            lock.release()

    @property
    def open_step(self) -> Step | None:
        return self.steps[-1] if self.steps and self.steps[-1].before else None

    def snapshot(self) -> Snapshot:
        return snapshots.take(self.store, self.top, without=copied_into(self.top) if self.checkout.worktree else [])

    def begin(self, work_id: str = "", now: Snapshot | None = None) -> None:
        before = now or self.settled()
        self.steps.append(Step(work_id=work_id, before=before))
        self.save()

    def end(
        self, now: Snapshot, only: Collection[str] | None = None, commands: Mapping[str, float] | None = None
    ) -> None:
        """With `only`, any other file was changed by someone else. `commands` says when each of them ended."""
        step = self.steps[-1]
        self._close(now, lambda path: only is None or is_under(path, only))
        if commands and step.edits:
            last_write = max(_changed_at(self.top / path) for path in step.edits)
            step.outdated = [id for id, ended_at in commands.items() if ended_at < last_write]
        self.save()

    def end_abandoned(self, now: Snapshot | None = None) -> None:
        """For the lock's holder, who knows that nothing runs an open step."""
        if self.open_step:
            is_turn = self.open_step.work_id
            died_at = self._file.stat().st_mtime + LAST_GASP_SECONDS if is_turn else time.time() + DAY
            self._close(now or self.snapshot(), lambda path: _changed_at(self.top / path) <= died_at)
            self.save()

    def look_ahead(self, now: Snapshot) -> None:
        """For a reader: the running turn's changes so far count too. Nothing is saved."""
        self._close(now, lambda path: True)

    def settled(self) -> Snapshot:
        """The files as they are, for the lock's holder."""
        now = self.snapshot()
        self.end_abandoned(now)
        return now

    def pulse(self) -> None:
        """A turn is still running. If its runner dies, files that change after this are not the turn's."""
        os.utime(self._file)

    def mark_landed(self) -> None:
        for step in self.steps:
            step.landed = True
        self.save()

    def save(self) -> None:
        steps = [step.model_dump() for step in self.steps]
        self.store.write("journal", {"checkout": self.checkout.dump(), "steps": steps})

    def prune(self) -> None:
        """Each checkpoint stores again, and so renews, every object that it needs from the store."""
        oldest = time.time() - KEPT_DAYS * DAY
        if self.steps and self.steps[0].began_at < oldest - DAY and not self.open_step:
            self.steps = [step for step in self.steps if step.began_at > oldest]
            self.save()
            for merge in self.store.path.glob(f"{MERGE}*.json"):
                merge.unlink()
            self.store.git("prune", f"--expire={KEPT_DAYS + 1}.days.ago")
            for folder in [*self.store.path.glob(f"{ASIDE}/*"), *self.store.path.glob("scratch-*")]:
                if folder.stat().st_mtime < oldest:
                    shutil.rmtree(folder)

    @property
    def _file(self) -> Path:
        return self.store.path / "journal.json"

    def _close(self, now: Snapshot, is_its_own: Callable[[str], bool]) -> None:
        step = self.open_step
        if not (step and step.before):
            return
        # What only became visible, or ceased to be, was not thereby written or removed.
        ignored = {*step.before.ignored, *now.ignored}
        large = {*step.before.large, *now.large}
        found = self.store.differences(step.before.tree, now.tree)
        own = {path: edit for path, edit in found.items() if not is_under(path, ignored) and is_its_own(path)}
        recorded = {path: edit for path, edit in own.items() if path not in large}
        step.edits = without_arrivals(self.store, self.top, recorded, step.before, now) if step.work_id else recorded
        step.arrived = sorted(recorded.keys() - step.edits.keys())[:MOST_FILES]
        step.left_out = sorted(large.intersection(own))
        step.private = sorted(own.keys() & {*step.before.private, *now.private})
        step.tree = now.tree
        step.before = None

    def _from_format_1(self) -> list[Step]:
        """An agent in place had one snapshot, from its start. Whatever has changed since counts as one step."""
        start = "" if self.checkout.worktree else maybe(self.top, "rev-parse", "--verify", start_ref(self.checkout))
        if not start:
            return []
        return [Step(before=Snapshot(snapshots.flattened(self.store, self.top, start)), by_anyone=True)]


def checkout_in(store: Store) -> Checkout | None:
    """Whose store it is. None if it has no journal yet."""
    stored = store.read("journal")
    return Checkout.model_validate(stored["checkout"] | {"store": str(store.path)}) if stored else None


def start_ref(checkout: Checkout) -> str:
    return f"refs/voicedev/{checkout.id}"


def _changed_at(file: Path) -> float:
    """For one that was removed, that of its folder."""
    nearest = next(one for one in (file, *file.parents) if one.is_symlink() or one.exists())
    return nearest.lstat().st_mtime
