"""One turn on the machine: the prompt, the requests it raises, and stopping it."""

import asyncio
import time
from collections.abc import Coroutine
from typing import Any

from agents.runner.acp_client.permissions import checked_request, write_answer
from agents.runner.acp_client.process import Json
from agents.runner.acp_client.session import Session, refuse
from agents.runner.acp_client.updates import Transcript
from agents.runner.leftovers import Command
from agents.runner.outbox import Outbox
from agents.runner.processes import born_at
from agents.runner.protocol import Ending, EventType, Request, Work, events
from agents.runner.protocol.errands import Decision

CANCEL_SECONDS = 2.0
SILENT_SECONDS = 300.0
TICK_SECONDS = 0.02  # a process's birth is known no more exactly
ENDINGS = {
    "cancelled": Ending(outcome="stopped"),
    "max_tokens": Ending(outcome="interrupted", message="The reply reached the model's length limit."),
    "max_turn_requests": Ending(outcome="interrupted", message="The turn reached the agent's limit of steps."),
    "refusal": Ending(outcome="failed", message="The model refused to go on."),
}


class RunningTurn:
    is_own = False  # the agent began it

    def __init__(self, work: Work, outbox: Outbox) -> None:
        self.work = work
        self._outbox = outbox
        self.stopped: asyncio.Future[Ending] = asyncio.get_running_loop().create_future()
        self.prompting = False
        self.began = 0.0  # when it began to listen to the agent, in seconds since the epoch
        self.is_over = False
        self.obeyed = False  # it was stopped, and the agent gave way
        self.left_running = False
        self.calls: dict[str, Json] = {}
        self.refused: set[str] = set()  # the ids of the calls that were not allowed
        self.commands_ended: dict[str, float] = {}
        self.transcript = Transcript(self.emit)
        self._calls_began: dict[str, float] = {}
        self._heard_at = time.monotonic()
        self._is_silent = False
        self._cancel_sent = asyncio.Event()
        self._answers: dict[str, asyncio.Future[Decision]] = {}

    @property
    def used_tools(self) -> bool:
        return bool(self.calls)

    @property
    def commands(self) -> list[Command]:
        return [
            Command(id, call["command"] or call["title"], self._calls_began[id], self.commands_ended.get(id))
            for id, call in list(self.calls.items())
            if call.get("kind") == "execute" and id not in self.refused
        ]

    def report(self, payload: events.AnyPayload) -> None:
        payload.send(self.emit)

    def emit(self, type: str, content: Any = None) -> None:
        """For content that is already JSON."""
        if type == EventType.TOOL_CALL:
            self._calls_began.setdefault(content["id"], time.time())
            self.calls[content["id"]] = content | {"output": ""}
            if content.get("kind") == "execute" and content.get("status") in ("completed", "failed"):
                self.commands_ended.setdefault(content["id"], time.time())
        self._outbox.put(self.work.work_id, type, content)

    def stop(self, ending: Ending) -> None:
        if not self.stopped.done():
            self.stopped.set_result(ending)

    async def until_stopped(self, awaited: asyncio.Future[Any]) -> None:
        await asyncio.wait([awaited, self.stopped], return_when=asyncio.FIRST_COMPLETED)

    def answer(self, request_id: str, answer: Decision) -> None:
        waiting = self._answers.pop(request_id, None)
        if waiting:
            self._heard_at = time.monotonic()
            waiting.set_result(answer)

    def listen(self, session: Session) -> None:
        """From now on, what the agent does is part of this turn."""
        self.began = self.began or time.time() - TICK_SECONDS
        self._heard_at = time.monotonic()
        session.on_update = self._update
        session.on_wait = lambda why: self.report(events.Notice(why))
        session.on_tokens = self.transcript.add_tokens
        session.on_request = lambda method, params: self._request(session, method, params)

    async def prompt(self, session: Session) -> Ending:
        self.listen(session)
        self.prompting = True
        try:
            return await self._see_through(session, session.prompt(self.work.prompt, self.work.context.images))
        finally:
            self.prompting = False

    async def ask(self, request: Request) -> Decision | None:
        """The answer, or None if the turn is stopped first."""
        answer: asyncio.Future[Decision] = asyncio.get_running_loop().create_future()
        self._answers[request.id] = answer
        self.report(events.PermissionAsked(request))
        try:
            await self.until_stopped(answer)
        except asyncio.CancelledError:
            self._answers.pop(request.id, None)
            self.report(events.PermissionWithdrawn(request.id))
            raise
        return None if self.stopped.done() else answer.result()

    async def _see_through(self, session: Session, work: Coroutine[Any, Any, str]) -> Ending:
        """`work` returns why the agent stopped."""
        reply = asyncio.ensure_future(work)
        watchdog = asyncio.create_task(self._watch_for_silence())
        try:
            await self.until_stopped(reply)
            if not self.stopped.done():
                return ENDINGS.get(reply.result(), Ending())
            await session.cancel()
            self._cancel_sent.set()
            await asyncio.wait([reply], timeout=CANCEL_SECONDS)
            self.obeyed = reply.done() and not reply.exception()
            # Codex reports the turn as cancelled and lets its command run on.
            self.left_running = not self.obeyed or await asyncio.to_thread(_started_anything, session, self.began)
            return self.stopped.result()
        finally:
            self.stop(Ending())
            self._cancel_sent.set()
            reply.cancel()
            watchdog.cancel()

    async def _watch_for_silence(self) -> None:
        while True:
            await asyncio.sleep(SILENT_SECONDS / 5)
            seconds = time.monotonic() - self._heard_at
            if seconds >= SILENT_SECONDS and not self._answers:
                self._is_silent = True
                self.report(events.Silent(max(1, int(seconds / 60))))

    def _heard(self) -> None:
        self._heard_at = time.monotonic()
        if self._is_silent:
            self._is_silent = False
            self.report(events.Silent(0))

    def _update(self, update: Json) -> None:
        self._heard()
        self.transcript.add(update)

    async def _request(self, session: Session, method: str, params: Json) -> Json:
        self._heard()
        request = await checked_request(method, params, self.transcript, session.folder)
        answer = await self.ask(request)
        if not (answer and answer["allowed"]):
            self.refused.add(request.call.id)
        if answer and answer.get("endsTurn"):
            # Claude Code and Gemini would go on without the user's reason, which is the next message.
            self.stop(Ending(outcome="stopped"))
        if self.stopped.done():
            # Answered first, Gemini would call its model, and a cancel during that makes it forget the whole turn.
            await self._cancel_sent.wait()
        return write_answer(method, params, answer) if answer else await refuse(method, params)


def _started_anything(session: Session, since: float) -> bool:
    return any(born_at(process) >= since for process in session.process.tree.members())
