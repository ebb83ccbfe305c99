"""Drives one agent: owns its process, and runs the work that a transport hands over."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from agents.runner.acp_client.between_turns import Asides
from agents.runner.acp_client.session import Refusal, Session, refuse
from agents.runner.acp_client.updates import Transcript
from agents.runner.git.diffs import changes_in
from agents.runner.host import Host
from agents.runner.outbox import Outbox, Post
from agents.runner.protocol import Ending, RunnerError, Work
from agents.runner.setup_command import set_up
from agents.runner.turn import RunningTurn

logger = logging.getLogger(__name__)

AT_THE_LIMIT = "Queued behind this machine's other agents"


class Driver:
    def __init__(
        self, host: Host, post: Post, on_idle: Callable[[], object], places: asyncio.Semaphore | None = None
    ) -> None:
        """With `places`, it takes one before it first starts its agent, and keeps that until it is closed."""
        self._host, self._on_idle = host, on_idle
        self._places, self._has_place = places, False
        self._outbox = Outbox(post, self.stop)
        self._session: Session | None = None
        self._described: dict[str, Any] = {}
        self._turns: dict[str, RunningTurn] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._one_turn = asyncio.Lock()
        self._active_at = time.monotonic()

    @property
    def busy(self) -> bool:
        return bool(self._tasks)

    @property
    def warm(self) -> bool:
        return self._session is not None and not self._session.process.exited.done()

    @property
    def idle_seconds(self) -> float:
        return 0 if self.busy else time.monotonic() - self._active_at

    def is_spent(self, patience: float) -> bool:
        """It has nothing to do, and its process has ended or been idle for that many seconds."""
        return not self.busy and (not self.warm or self.idle_seconds >= patience)

    def give(self, work: Work) -> None:
        if work.type in ("prompt", "open"):
            turn = self._turns[work.work_id] = RunningTurn(work, self._outbox)
            self._spawn(self._run(turn))
        else:
            self._spawn(self._errand(work))

    async def close(self) -> None:
        for turn in self._turns.values():
            turn.stop(Ending(outcome="interrupted", message="Voice Dev was stopped during this turn."))
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._release()
        if self._places and self._has_place:
            self._places.release()
        await self._outbox.flush()

    def _spawn(self, job: Coroutine[Any, Any, None]) -> None:
        def finished(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            self._active_at = time.monotonic()
            self._on_idle()

        self._tasks.add(task := asyncio.create_task(job))
        task.add_done_callback(finished)

    def stop(self, work_id: str) -> None:
        if turn := self._turns.get(work_id):
            turn.stop(Ending(outcome="stopped"))

    async def _run(self, turn: RunningTurn) -> None:
        async with self._one_turn:
            try:
                ending = await self._attempt(turn)
            except RunnerError as error:
                ending = Ending(outcome="failed", message=str(error), detail=error.detail, remedy=error.remedy)
                # A fresh process picks up a sign-in or an install made in the meantime.
                turn.left_running |= not isinstance(error, Refusal)
            except Exception as error:
                logger.exception("A turn failed")
                ending = Ending(outcome="failed", message="The agent's reply made no sense.", detail=repr(error))
                turn.left_running = True
            if turn.left_running:
                await self._release()
            elif self._session:
                self._session.on_request = refuse
                self._session.on_update = Asides(turn.emit).add if ending.outcome == "done" else lambda update: None
            if turn.used_tools and (checkout := turn.work.context.checkout):
                with suppress(Exception):  # whatever git does, the turn must end
                    turn.emit(
                        "changed", [file.path for file in (await asyncio.to_thread(changes_in, checkout)).files[:2000]]
                    )
            turn.emit("done", ending.dump())
            del self._turns[turn.work.work_id]

    async def _attempt(self, turn: RunningTurn) -> Ending:
        if turn.stopped.done():
            return turn.stopped.result()
        opening = asyncio.ensure_future(self._ready(turn))
        await turn.until_stopped(opening)
        if turn.stopped.done():
            opening.cancel()
            await asyncio.gather(opening, return_exceptions=True)
            return turn.stopped.result()
        session = opening.result()
        return await turn.prompt(session) if turn.work.type == "prompt" else Ending()

    async def _ready(self, turn: RunningTurn) -> Session:
        context = turn.work.context
        if not (self._session and self.warm and self._session.provider.name == context.provider):
            await self._release()
            self._session = await self._open(turn)
        session = self._session
        session.on_info = lambda: None
        await session.configure(context.mode or session.provider.mode, context.model)
        session.on_info = lambda: self._describe(session, turn)
        session.on_info()
        return session

    def _describe(self, session: Session, turn: RunningTurn) -> None:
        # Saying it again at each turn would hold up the turn's first words.
        if (info := session.info.dump()) != self._described:
            self._described = info
            turn.emit("session", info)

    async def _open(self, turn: RunningTurn) -> Session:
        context = turn.work.context
        if self._places and not self._has_place:
            if self._places.locked():
                turn.emit("progress", AT_THE_LIMIT)
            self._has_place = await self._places.acquire()
        if context.checkout:
            await asyncio.to_thread(self._host.prepare, context.checkout)
            if context.checkout.worktree:
                await set_up(context.checkout, turn, self._host.tree)
        session = await self._host.start(context, lambda text: turn.emit("progress", text))
        session.process.exited.add_done_callback(lambda _: self._on_idle())
        try:
            if context.history:
                session.on_update = Transcript(turn.emit, replay=True).add
                await session.resume(context.resume, replay=True)
            elif context.resume:
                try:
                    await session.resume(context.resume, replay=False)
                except Refusal as error:
                    turn.emit("notice", f"The earlier session was not restored, so the agent starts afresh. {error}")
            if not session.id:
                await session.new()
        except BaseException:
            await session.close()
            raise
        return session

    async def _errand(self, work: Work) -> None:
        arguments = work.context.arguments
        turn = self._turns.get(arguments.get("workId", ""))
        result: dict[str, Any] = {}
        try:
            match work.type:
                case "cancel":
                    self.stop(arguments["workId"])
                case "answer" if turn:
                    turn.answer(arguments["requestId"], arguments)
                case "steer" if turn and turn.prompting and self._session:
                    result["steered"] = await self._session.steer(work.prompt, work.context.images)
                case "configure":
                    await self._configure(work)
                case "release":
                    async with self._one_turn:
                        await self._release()
        except RunnerError as error:
            result["error"] = str(error)
        self._outbox.put(work.work_id, "result", result)

    async def _configure(self, work: Work) -> None:
        for turn in self._turns.values():  # one that is still starting must not go on in the old mode
            turn.work.context.mode, turn.work.context.model = work.context.mode, work.context.model
        if not ((session := self._session) and self.warm):
            return
        try:
            await session.configure(work.context.mode, work.context.model)
        finally:
            self._described = {}
            session.on_info()

    async def _release(self) -> None:
        if session := self._session:
            self._session, self._described = None, {}
            await session.close()
