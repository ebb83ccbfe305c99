"""Telling the user the news in a pause, and reading out one request at a time."""

import time
from collections import Counter
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from uuid import UUID

from django.contrib.auth.models import User
from django.utils import timezone

from agents.access import open_requests
from agents.actions.permissions import waiting_notice_id
from agents.models import Permission
from chat import timeline
from chat.actions import mark_heard, most_urgent_first, unheard_notices
from chat.models import Kind, Message
from chat.payloads import AssistantData, NoticeData
from chat.runtime.background import in_thread
from chat.runtime.broadcast import Alarm
from chat.speech.reading import speakable
from chat.utils.tasks import Tasks
from routing.call.speaker import Speaker, Speech
from routing.orchestrator.spoken_requests import spoken_request

PAUSE_SECONDS = 0.6
ANSWER_SECONDS = 15.0  # other news waits this long for an answer
BINDING_SECONDS = 60.0
STALE = timedelta(minutes=10)
MOST_IN_A_ROW = 3
MOST_TRIES = 2
LONGEST_NOTICE = 300


class Announcer:
    def __init__(
        self,
        user: User,
        speaker: Speaker,
        tasks: Tasks,
        is_quiet: Callable[[], bool],
        on_failure: Callable[[str], object],
    ) -> None:
        self._user = user
        self._speaker = speaker
        self._tasks = tasks
        self._is_quiet = is_quiet
        self._on_failure = on_failure
        self._since = timezone.now() - STALE
        self._tries: Counter[str] = Counter()
        self._told: set[str] = set()
        self._asked_for = ""  # the request to read out next
        self._heard = ""
        self._heard_at = 0.0
        self.heard_reply = ""  # the exchange whose question was heard in full, if that was the last thing said
        self.last_agent = ""  # whom “it” means, until the user speaks
        self.alarm = Alarm()
        tasks.spawn(self._run())

    @property
    def just_heard(self) -> str:
        """The request that was heard in full, if it is the last thing that was said."""
        return self._heard if time.monotonic() - self._heard_at < BINDING_SECONDS else ""

    def forget_request(self) -> None:
        self._heard = self.heard_reply = ""

    def reply_was_heard(self, exchange_id: str, *, asks: bool) -> None:
        self.heard_reply = exchange_id if asks else ""
        self._heard_at = time.monotonic()

    def skip(self, notice_ids: list[str]) -> None:
        self._told.update(notice_ids)

    def read_out(self, permission_id: str) -> None:
        self._asked_for = permission_id
        self.alarm.ring()

    async def _run(self) -> None:
        while True:
            await self.alarm.sleep(2)
            while any(await in_thread(self._news)):
                await self._pause()
                # The pause may have been long, so the news is read again, and the user may have begun meanwhile.
                requests, notices = await in_thread(self._news)
                if not self._in_a_pause():
                    continue
                if requests:
                    await self._read_request(requests[0])
                else:
                    self._read_notices(notices)

    async def _pause(self) -> None:
        quiet_since = time.monotonic()
        while time.monotonic() - quiet_since < (0.05 if self._asked_for else PAUSE_SECONDS):
            await self.alarm.sleep(0.05)
            if not self._in_a_pause():
                quiet_since = time.monotonic()

    def _in_a_pause(self) -> bool:
        return self._is_quiet() and not self._speaker.busy

    def _news(self) -> tuple[list[Permission], list[Message]]:
        waiting = {str(request.pk): request for request in open_requests(self._user)}
        if self._asked_for in waiting:
            return [waiting[self._asked_for]], []
        awaits_answer = self._heard in waiting or self.heard_reply
        if awaits_answer and time.monotonic() - self._heard_at < ANSWER_SECONDS:
            return [], []
        requests = [request for id, request in waiting.items() if id not in self._told]
        notices = [
            notice
            for notice in most_urgent_first(unheard_notices(self._user))
            if not NoticeData.of(notice).permission_id and str(notice.id) not in self._told
        ]
        return requests, notices

    async def _read_request(self, permission: Permission) -> None:
        id = str(permission.pk)
        notice_id = waiting_notice_id(permission)
        text = spoken_request(permission)
        self._asked_for = ""
        self.last_agent = str(permission.turn.agent_id)

        def heard() -> None:
            self._heard = id
            self._heard_at = time.monotonic()
            self._mark_heard(notice_id)

        # Playback is reported by message, so a second reading needs a message of its own.
        row = await in_thread(_write_again, permission) if self._tries[id] else notice_id
        self._say(id, Speech(str(row), on_heard=heard), text)

    def _read_notices(self, notices: list[Message]) -> None:
        fresh = [notice for notice in notices if notice.created_at > self._since]
        told = fresh[:MOST_IN_A_ROW]
        rest = [notice for notice in notices if notice not in told]
        self._told.update(str(notice.id) for notice in rest)
        for notice in told:
            self.last_agent = NoticeData.of(notice).agent_id if len(told) == 1 else ""
            more = _how_many_more(len(rest)) if rest and notice is told[-1] else ""
            speech = Speech(str(notice.id), on_heard=partial(self._mark_heard, notice.id))
            self._say(speech.id, speech, f"{spoken_notice(notice)} {more}")

    def _mark_heard(self, notice_id: UUID) -> None:
        self._tasks.spawn(in_thread(mark_heard, self._user, [notice_id]))

    def _say(self, key: str, speech: Speech, text: str) -> None:
        self.forget_request()
        self._told.add(key)
        self._tries[key] += 1
        if self._tries[key] < MOST_TRIES:
            speech.on_cut = lambda _: self._told.discard(key)
        speech.on_failure = self._on_failure
        self._speaker.say(speech, text, last=True)


def spoken_notice(notice: Message) -> str:
    text = speakable(notice.text)
    if len(text) <= LONGEST_NOTICE:
        return text
    start = text[:LONGEST_NOTICE]
    whole_sentences = start[: start.rfind(". ") + 1]
    whole_words = start.rpartition(" ")[0]
    return whole_sentences or f"{whole_words}."


def _how_many_more(count: int) -> str:
    verb = "is" if count == 1 else "are"
    return f"There {verb} {count} more. Ask me what you missed."


def _write_again(permission: Permission) -> UUID:
    turn = permission.turn
    text = f"{turn.agent.name} wants to {permission.wish}."
    conversation_id = turn.asked_in_id or turn.agent.parent_id
    return timeline.add(conversation_id, Kind.ASSISTANT, text, data=AssistantData(quotes=True)).id
