"""The HTTP transport: a machine that dials in to a hub, and drives agents as the Celery worker does."""

import asyncio
import logging
from collections import deque
from collections.abc import Collection, Coroutine
from contextlib import suppress
from typing import Any

from agents.runner.driver import Driver
from agents.runner.host import Host
from agents.runner.protocol import Event, RunnerError, Work
from agents.runner.remote.client import Line
from agents.runner.remote.spool import Spool

logger = logging.getLogger(__name__)

POLL_SECONDS = 10
BEAT_SECONDS = 2.0
BATCH_SECONDS = 0.02
PARTING_SECONDS = 3.0


class Runner:
    def __init__(self, host: Host, line: Line, spool: Spool, name: str, *, live_agents: int, idle_seconds: int) -> None:
        self._host, self._line, self._spool, self._name = host, line, spool, name
        self._live_agents, self._idle_seconds = live_agents, idle_seconds
        self._places = asyncio.Semaphore(live_agents)
        self._drivers: dict[str, Driver] = {}
        self._leaving: dict[str, asyncio.Task[None]] = {}
        self._current: set[str] = set()
        self._errands_seen: deque[str] = deque(maxlen=1000)
        self._tasks: set[asyncio.Task[None]] = set()
        self._spooled = asyncio.Event()

    async def run(self) -> None:
        """Until it is cancelled, or the hub turns it away."""
        await self._register()
        logger.info("Connected as %s. Ctrl-C stops this machine's agents.", self._name)
        loops = [asyncio.create_task(loop) for loop in (self._take_work(), self._beat(), self._send_events())]
        try:
            await asyncio.gather(*map(asyncio.shield, loops))
        finally:
            for loop in loops:
                loop.cancel()
            await asyncio.gather(*loops, return_exceptions=True)
            await asyncio.gather(*(driver.close() for driver in self._drivers.values()), *self._leaving.values())
            with suppress(TimeoutError, RunnerError):  # what is left goes out at the next start
                await asyncio.wait_for(self._drain(), PARTING_SECONDS)
            await self._line.close()

    async def _register(self) -> None:
        self._capabilities = await asyncio.to_thread(self._host.capabilities)
        body = {"agentId": self._name, "capabilities": self._capabilities.dump(), "status": "ready"}
        if (response := await self._line.call("register", lambda: body)).is_error:
            raise RunnerError(f"The hub refused this machine. {response.json()['error']['message']}")

    async def _take_work(self) -> None:
        while True:
            response = await self._line.call("work", wait=POLL_SECONDS)
            if response.status_code == 200:
                await self._accept(Work.model_validate(response.json()))
            elif response.is_error:
                await asyncio.sleep(BEAT_SECONDS)

    async def _accept(self, work: Work) -> None:
        if work.type in ("prompt", "open"):
            self._current.add(work.work_id)
            # The hub offers a turn again until it has accepted this, so nothing may begin before that.
            if (await self._line.call("events", lambda: {"workId": work.work_id, "type": "started"})).is_error:
                self._current.discard(work.work_id)
                return
            if leaving := self._leaving.get(work.session_id):
                await asyncio.wait([leaving])
            self._drivers.setdefault(work.session_id, Driver(self._host, self._post, lambda: None, self._places))
        elif work.work_id in self._errands_seen:
            return
        else:
            self._current.add(work.work_id)
            self._errands_seen.append(work.work_id)
        if driver := self._drivers.get(work.session_id):
            driver.give(work)
            self._release_the_idle()
        else:
            self._spawn(self._answer(work))

    async def _answer(self, work: Work) -> None:
        result = {} if work.session_id else await asyncio.to_thread(self._host.answer, work)
        await self._post([Event(work_id=work.work_id, type="result", content=result)])

    async def _post(self, events: list[Event]) -> Collection[str]:
        self._spool.add(events)
        self._current -= {event.work_id for event in events if event.type in ("done", "result")}
        self._spooled.set()
        await asyncio.sleep(BATCH_SECONDS)  # what the driver emits meanwhile is merged
        return ()

    async def _send_events(self) -> None:
        while True:
            self._spooled.clear()
            await self._drain()
            await self._spooled.wait()

    async def _drain(self) -> None:
        while batch := self._spool.oldest():
            answer = (await self._line.call("events", batch.copy)).json()
            if "error" in answer and "ended" not in answer:
                await self._one_by_one(batch)
            self._spool.delivered(batch[-1]["seq"])
            self._stop(answer.get("ended", []))

    async def _one_by_one(self, batch: list[dict[str, Any]]) -> None:
        """So that one event which the hub cannot read does not take the others with it."""
        for event in batch:
            if (response := await self._line.call("events", event.copy)).status_code not in (200, 409):
                logger.warning("The hub refused a %s event: %s", event["type"], response.text[:300])

    async def _beat(self) -> None:
        while True:
            self._stop((await self._line.call("heartbeat", self._stock)).json().get("ended", []))
            self._release_the_idle()
            await asyncio.sleep(BEAT_SECONDS)
            if await asyncio.to_thread(self._host.capabilities) != self._capabilities:
                await self._register()

    def _stock(self) -> dict[str, Any]:
        # Work whose end still waits in the spool is current, or the hub would take it for lost.
        current = sorted(self._current | self._spool.work_ids())
        live = [id for id, driver in self._drivers.items() if driver.warm]
        return {"status": "busy" if current else "ready", "currentWork": current, "liveAgents": live}

    def _stop(self, work_ids: list[str]) -> None:
        for work_id in work_ids:
            for driver in self._drivers.values():
                driver.stop(work_id)

    def _release_the_idle(self) -> None:
        idle = sorted(
            (id for id, driver in self._drivers.items() if not driver.busy),
            key=lambda id: -self._drivers[id].idle_seconds,
        )
        for id in idle:
            if self._drivers[id].is_spent(0 if len(self._drivers) > self._live_agents else self._idle_seconds):
                self._leaving[id] = self._spawn(self._drivers.pop(id).close())
        self._leaving = {id: task for id, task in self._leaving.items() if not task.done()}

    def _spawn(self, job: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._tasks.add(task := asyncio.create_task(job))
        task.add_done_callback(self._tasks.discard)
        return task
