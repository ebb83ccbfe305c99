"""One turn on the machine: the prompt, the requests it raises, and stopping it."""

import asyncio
import time
from contextlib import suppress
from typing import Any

import psutil

from agents.runner.acp_client.permissions import checked_request, write_answer
from agents.runner.acp_client.process import Json
from agents.runner.acp_client.session import Session, refuse
from agents.runner.acp_client.updates import Transcript
from agents.runner.outbox import Outbox
from agents.runner.protocol import Ending, EventType, Request, Work, events
from agents.runner.protocol.errands import Decision

CANCEL_SECONDS = 2.0
ENDINGS = {
    "cancelled": Ending(outcome="stopped"),
    "max_tokens": Ending(outcome="interrupted", message="The reply reached the model's length limit."),
    "max_turn_requests": Ending(outcome="interrupted", message="The turn reached the agent's limit of steps."),
    "refusal": Ending(outcome="failed", message="The model refused to go on."),
}


class RunningTurn:
    def __init__(self, work: Work, outbox: Outbox) -> None:
        self.work = work
        self._outbox = outbox
        self.stopped: asyncio.Future[Ending] = asyncio.get_running_loop().create_future()
        self.prompting = False
        self.left_running = False
        self.calls: dict[str, Json] = {}
        self.refused: set[str] = set()  # the ids of the calls that were not allowed
        self.commands_ended: dict[str, float] = {}
        self._cancel_sent = asyncio.Event()
        self._transcript = Transcript(self.emit)
        self._answers: dict[str, asyncio.Future[Decision]] = {}

    @property
    def used_tools(self) -> bool:
        return bool(self.calls)

    def report(self, payload: events.AnyPayload) -> None:
        payload.send(self.emit)

    def emit(self, type: str, content: Any = None) -> None:
        """For content that is already JSON."""
        if type == EventType.TOOL_CALL:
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
            waiting.set_result(answer)

    async def prompt(self, session: Session) -> Ending:
        session.on_update = self._transcript.add
        session.on_tokens = self._transcript.add_tokens
        session.on_request = lambda method, params: self._request(session, method, params)
        began = time.time()
        self.prompting = True
        reply = asyncio.ensure_future(session.prompt(self.work.prompt, self.work.context.images))
        try:
            await self.until_stopped(reply)
            if not self.stopped.done():
                return ENDINGS.get(reply.result(), Ending())
            await session.cancel()
            self._cancel_sent.set()
            await asyncio.wait([reply], timeout=CANCEL_SECONDS)
            obeyed = reply.done() and not reply.exception()
            # Codex reports the turn as cancelled and lets its command run on.
            self.left_running = not obeyed or await asyncio.to_thread(_started_anything, session, began)
            return self.stopped.result()
        finally:
            self.prompting = False
            self.stop(Ending())
            self._cancel_sent.set()
            reply.cancel()

    async def ask(self, request: Request) -> Decision | None:
        """The answer, or None if the turn is stopped first."""
        answer: asyncio.Future[Decision] = asyncio.get_running_loop().create_future()
        self._answers[request.id] = answer
        self.report(events.PermissionAsked(request))
        try:
            await self.until_stopped(answer)
        except asyncio.CancelledError:
            self.report(events.PermissionWithdrawn(request.id))
            raise
        return None if self.stopped.done() else answer.result()

    async def _request(self, session: Session, method: str, params: Json) -> Json:
        request = await checked_request(method, params, self._transcript, session.folder)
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
    for process in session.process.tree.members():
        with suppress(psutil.Error):
            # Linux gives a process's start time only to the second of the boot.
            if process.create_time() >= since - 1:
                return True
    return False
