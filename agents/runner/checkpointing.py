"""The checkpoints around one turn. Whatever git does, the turn runs and ends."""

import asyncio
import logging
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from filelock import Timeout

from agents.runner.git import review, visits
from agents.runner.git.checkpoints.journal import LOCK, PULSE_SECONDS, Journal
from agents.runner.git.checkpoints.snapshots import is_under
from agents.runner.git.checkpoints.store import Store
from agents.runner.git.cli import maybe
from agents.runner.protocol import Checkout, ToolCall, events
from agents.runner.protocol.changes import MOST_CHANGED_FILES, TurnChanges
from agents.runner.turn import RunningTurn

logger = logging.getLogger(__name__)

BEHIND_AN_ERRAND = "Waiting for a check or a merge of its files to end"
POLL_SECONDS = 0.05
PATIENT_POLLS = 10
LOOKING = ("read", "search", "think", "fetch", "switch_mode")
WRITING = ("edit", "delete", "move")


class Checkpoints:
    def __init__(self, checkout: Checkout, turn: RunningTurn) -> None:
        self._checkout = checkout
        self._turn = turn
        self._lock = Store.of(checkout).lock(LOCK)
        self._journal: Journal | None = None
        self._pulse: asyncio.Task[None] | None = None

    async def wait_for_the_files(self) -> None:
        """Until nothing else works on them, or the turn is stopped. They are then the turn's until `end`."""
        polls = 0
        while not self._turn.stopped.done():
            with suppress(Timeout):
                self._lock.acquire(blocking=False)
                return
            polls += 1
            if polls == PATIENT_POLLS:
                self._turn.report(events.Progress(BEHIND_AN_ERRAND))
            await asyncio.sleep(POLL_SECONDS)

    async def begin(self) -> None:
        try:
            self._journal = await asyncio.to_thread(self._begin)
        except Exception as error:
            logger.warning("No checkpoint of %s: %s", self._checkout.repository, error)
            self._turn.report(events.Notice(f"This turn has no checkpoint, so it cannot be undone. {error}"))
        else:
            self._pulse = asyncio.create_task(_keep_alive(self._journal))

    async def end(self) -> None:
        try:
            if self._journal:
                await self._report(self._journal)
        except Exception as error:
            logger.warning("No checkpoint of %s: %s", self._checkout.repository, error)
        finally:
            if self._pulse:
                self._pulse.cancel()
            self._lock.release()

    def _begin(self) -> Journal:
        journal = Journal(self._checkout)
        visits.put_in_order(journal.store, self._checkout)
        journal.begin(self._turn.work.work_id)
        return journal

    async def _report(self, journal: Journal) -> None:
        calls = [ToolCall.model_validate(call) for id, call in self._turn.calls.items() if id not in self._turn.refused]
        edits = [call for call in calls if call.kind not in LOOKING]
        named = self._written_by(edits, journal.top)
        says_all = all(call.kind in WRITING and _paths_in(call) for call in edits)  # a command may write anywhere
        # With no call at all, a change in place is the user's. In a worktree it is more likely an unreported one.
        only = named if says_all and (edits or not self._checkout.worktree) else None
        unchanged = journal.steps[-1].before
        if only == set() and unchanged:
            await asyncio.to_thread(journal.end, unchanged)
            return
        summary, paths = await asyncio.to_thread(self._end, journal, only, named)
        if self._turn.used_tools or summary.count:
            self._turn.report(events.FilesChanged(paths[:MOST_CHANGED_FILES]))
            self._turn.report(events.Checkpoint(summary))

    def _end(self, journal: Journal, only: set[str] | None, named: set[str]) -> tuple[TurnChanges, list[str]]:
        now = journal.snapshot()
        journal.steps[-1].ignored = sorted(path for path in named if is_under(path, now.ignored))
        journal.end(now, only, self._turn.commands_ended)
        summary = journal.steps[-1].summary()
        summary.branch = maybe(journal.top, "branch", "--show-current")
        journal.prune()
        return summary, list(review.unlanded(journal, now))

    def _written_by(self, calls: list[ToolCall], top: Path) -> set[str]:
        paths = [path for call in calls if call.kind in WRITING for path in _paths_in(call)]
        return set(_inside(top, (Path(self._turn.work.context.directory, path) for path in paths)))


def _paths_in(call: ToolCall) -> list[str]:
    return [*call.paths, *call.deletes, *call.moves, *call.moves.values(), *(diff.path for diff in call.diffs)]


async def _keep_alive(journal: Journal) -> None:
    with suppress(OSError):
        while True:
            await asyncio.sleep(PULSE_SECONDS)
            journal.pulse()


def _inside(top: Path, files: Iterable[Path]) -> Iterable[str]:
    """A link is there both as itself and as what it leads to."""
    places = {place for file in files for place in (file.parent.resolve() / file.name, file.resolve())}
    return (str(place.relative_to(top.resolve())) for place in places if place.is_relative_to(top.resolve()))
