"""Turns that an agent begins by itself, as Claude Code does when a background command ends."""

import asyncio
import time
from collections.abc import Callable
from uuid import uuid4

from agents.runner.acp_client.between_turns import Asides
from agents.runner.acp_client.process import Json
from agents.runner.acp_client.session import Session, refuse
from agents.runner.acp_client.signals import failure_in
from agents.runner.outbox import Outbox
from agents.runner.protocol import Ending, Work, events
from agents.runner.turn import RunningTurn

HUSH_SECONDS = 2.0  # in which text still trails a turn, or confirms a setting
QUIET_SECONDS = 3.0  # that end the turn of an agent that does not say when it rests
POLL_SECONDS = 0.05
TEXTS = ("agent_message_chunk", "agent_thought_chunk")
DEEDS = ("tool_call", "plan")


class OwnTurn(RunningTurn):
    is_own = True

    def __init__(self, earlier: Work, outbox: Outbox, session: Session) -> None:
        context = earlier.context.model_copy(update={"images": []})
        super().__init__(earlier.model_copy(update={"work_id": str(uuid4()), "prompt": "", "context": context}), outbox)
        self.session = session
        session.begin_turn()
        self._has_said_at_work = session.is_at_work
        self._failure = ""
        self._open_requests = 0
        self._may_act = asyncio.Event()
        self.report(events.Woke(earlier.session_id))

    async def follow(self) -> Ending:
        """Its requests have waited until now, so that nothing is allowed before its checkpoint."""
        self._may_act.set()
        return await self._see_through(self.session, self._until_at_rest())

    async def _until_at_rest(self) -> str:
        process = self.session.process
        while not self._is_at_rest():
            await asyncio.wait([process.exited], timeout=POLL_SECONDS)
            if process.exited.done():
                raise process.death()
        if not self.stopped.done():
            self.session.failures.check_turn()
            if self._failure:
                raise self.session.failures.from_words(self._failure)
        return "end_turn"

    def _is_at_rest(self) -> bool:
        if self.session.is_at_work:
            return False
        if self.stopped.done():
            return True
        if self._open_requests:
            return False
        has_open_call = any(call["status"] in ("pending", "in_progress") for call in self.calls.values())
        is_quiet = time.monotonic() - self._heard_at >= QUIET_SECONDS
        return self._has_said_at_work or (is_quiet and not has_open_call)

    def _update(self, update: Json) -> None:
        self._has_said_at_work |= self.session.is_at_work
        self._failure = failure_in(update) or self._failure
        super()._update(update)

    async def _request(self, session: Session, method: str, params: Json) -> Json:
        self._open_requests += 1
        try:
            await self._may_act.wait()
            return await super()._request(session, method, params)
        finally:
            self._open_requests -= 1


class BetweenTurns:
    """Listens to a session while no turn does. `wake` must have a turn listen in its place, or else return False."""

    def __init__(self, session: Session, last: RunningTurn, ending: Ending, wake: Callable[[], bool]) -> None:
        self._session = session
        self._wake = wake
        self._ended_well = ending.outcome == "done"
        self._asides = Asides(last.emit)
        self._was_at_work = session.is_at_work
        self.hush()
        session.on_update = self._update
        session.on_request = self._request

    def hush(self) -> None:
        self._hushed_until = time.monotonic() + HUSH_SECONDS

    def _update(self, update: Json) -> None:
        kind = update.get("sessionUpdate")
        is_at_work = self._session.is_at_work
        sets_to_work = is_at_work and not self._was_at_work
        self._was_at_work = is_at_work
        is_new_work = kind in (*TEXTS, *DEEDS) and not self._is_echo(is_plain=is_at_work or kind in DEEDS)
        if (sets_to_work or is_new_work) and self._wake():
            self._session.on_update(update)
        elif self._ended_well:
            self._asides.add(update)

    async def _request(self, method: str, params: Json) -> Json:
        if self._is_echo(is_plain=True) or not self._wake():
            return await refuse(method, params)
        return await self._session.on_request(method, params)

    def _is_echo(self, *, is_plain: bool) -> bool:
        """A turn that was cut short may be trailed by anything. After any other, what is plainly work is new."""
        return time.monotonic() < self._hushed_until and not (is_plain and self._ended_well)
