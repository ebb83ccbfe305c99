"""An agent's background jobs: the commands that have outlived their turns, watched until they end."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal
from uuid import uuid4

import psutil

from agents.runner.acp_client.session import Session
from agents.runner.leftovers import Leftover, left_by
from agents.runner.processes import born_at, end_all
from agents.runner.protocol import Job, JobEnd, events
from agents.runner.turn import RunningTurn
from chat.utils.tasks import Tasks

SETTLING_SECONDS = 0.25  # what is gone by then was only on its way out
POLL_SECONDS = 0.5
GRACE_SECONDS = 2.0  # for the agent to close the job's call, or to wake
LONGEST_LABEL = 200


@dataclass
class RunningJob:
    leftover: Leftover
    turn: RunningTurn

    @property
    def has_open_call(self) -> bool:
        return self.leftover.command.id not in self.turn.commands_ended


class Jobs:
    def __init__(self, has_woken: Callable[[], bool], on_end: Callable[[], object]) -> None:
        self._has_woken = has_woken
        self._on_end = on_end
        self._running: dict[str, RunningJob] = {}
        self._stopping: set[str] = set()
        self._watchers = Tasks()

    def __bool__(self) -> bool:
        return bool(self._running)

    @property
    def work_ids(self) -> set[str]:
        return {job.turn.work.work_id for job in self._running.values()}

    async def take_stock(self, session: Session, turn: RunningTurn) -> None:
        """At the end of a turn, whose news must name the jobs that run then and no others."""
        for id, job in list(self._running.items()):
            if not job.has_open_call and not await _runs(job):
                self._end(id, "ended", noticed=turn.is_own)
        if not turn.commands:
            return
        found = await asyncio.to_thread(lambda: left_by(turn.commands, self._others(session), turn.began))
        if found:
            await asyncio.sleep(SETTLING_SECONDS)
        for leftover in found:
            job = RunningJob(leftover, turn)
            if await _runs(job):
                self._begin(job, session)

    async def end_the_rest(self, session: Session, since: float) -> None:
        """What the agent has started since then, sparing the jobs."""
        await asyncio.to_thread(end_all, lambda: {one for one in self._others(session) if born_at(one) >= since})

    async def stop(self, id: str) -> None:
        job = self._running.get(id)
        if job:
            self._stopping.add(id)
            await asyncio.to_thread(end_all, job.leftover.members)
            self._end(id, "stopped")

    def doom(self) -> None:
        """The user has asked for the end of all of them, which comes with the end of the agent's process."""
        self._stopping.update(self._running)

    async def end_with(self, session: Session) -> None:
        await self._watchers.cancel()
        await session.close()
        for id in list(self._running):
            self._end(id, "lost")

    def _others(self, session: Session) -> set[psutil.Process]:
        members = session.process.tree.members()
        return members.difference(*(job.leftover.members() for job in list(self._running.values())))

    def _begin(self, job: RunningJob, session: Session) -> None:
        id = uuid4().hex
        self._running[id] = job
        call_id = job.leftover.command.id if job.has_open_call else ""
        if call_id:
            session.on_open_call[call_id] = job.turn.transcript.add
        label = " ".join(job.leftover.label.split())[:LONGEST_LABEL]
        job.turn.report(events.JobBegan(Job(id=id, command=label, call_id=call_id)))
        self._watchers.spawn(self._watch(id, job))

    async def _watch(self, id: str, job: RunningJob) -> None:
        runs = True
        while runs:
            await asyncio.sleep(POLL_SECONDS)
            runs = await _runs(job)
        deadline = time.monotonic() + GRACE_SECONDS
        noticed = self._has_woken()
        while (job.has_open_call or not noticed) and time.monotonic() < deadline:
            await asyncio.sleep(0.05)
            noticed = noticed or self._has_woken()
        self._end(id, "ended", noticed=noticed)

    def _end(self, id: str, how: Literal["ended", "stopped", "lost"], *, noticed: bool = False) -> None:
        job = self._running.pop(id, None)
        if not job:
            return
        if id in self._stopping:
            self._stopping.remove(id)
            how = "stopped"
        job.turn.report(events.JobEnded(JobEnd(id=id, how=how, noticed=noticed)))
        self._on_end()


async def _runs(job: RunningJob) -> bool:
    return job.leftover.seems_alive or bool(await asyncio.to_thread(job.leftover.members))
