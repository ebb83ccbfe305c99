"""Telling the user the news in a pause, and reading out one request at a time."""

import time
from collections import Counter
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from itertools import takewhile
from typing import NamedTuple
from uuid import UUID

from django.contrib.auth.models import User
from django.utils import timezone

from agents.access import open_requests
from agents.actions.permissions import waiting_notice_id
from agents.models import Agent, Permission
from chat import timeline
from chat.actions import mark_heard, most_urgent_first, unheard_notices
from chat.models import Kind, Message
from chat.payloads import AssistantData, NoticeData
from chat.runtime.background import in_thread
from chat.runtime.broadcast import Alarm
from chat.speech.reading import speakable
from chat.utils.tasks import Tasks
from chat.utils.words import counted
from routing.call.speaker import Speaker, Speech
from routing.orchestrator.spoken_requests import spoken_request
from routing.passages import Passage
from routing.tools.quoting import quote_in

PAUSE_SECONDS = 0.6
ANSWER_SECONDS = 15.0  # other news waits this long for an answer
GO_ON_SECONDS = 5.0  # and this long for a “go on”
BINDING_SECONDS = 60.0
STALE = timedelta(minutes=10)
MOST_IN_A_ROW = 3
MOST_TRIES = 2
LONGEST_NOTICE = 300


class Announcement(NamedTuple):
    notice: Message
    text: str
    passage: Passage | None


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
        self.passage: Passage | None = None  # it asks only if its question was the last thing heard, and in full
        self._quiet_until = 0.0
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

    def begin_passage(self, passage: Passage | None) -> None:
        """For whatever is said next. With None, that is not of an agent's reply."""
        self.passage = passage.without_the_question() if passage else None
        self._quiet_until = 0.0

    def passage_was_heard(self, passage: Passage | None) -> None:
        if passage:
            self.passage = passage
            self._quiet_until = time.monotonic() + (ANSWER_SECONDS if passage.asks else GO_ON_SECONDS)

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
                due, left_out = self._chosen(notices)
                announcements = await in_thread(_next_of, due)
                if not self._in_a_pause():
                    continue
                if requests:
                    await self._read_request(requests[0])
                else:
                    self._read_notices(announcements, left_out)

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
        if time.monotonic() < self._quiet_until:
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
        # The rest of a reply stays on offer, so that a late “go on” for it is not taken for an approval.
        self.begin_passage(self.passage)
        self._say(id, Speech(str(row), on_heard=heard), text)

    def _chosen(self, notices: list[Message]) -> tuple[list[Message], list[Message]]:
        """Those to tell, and those to leave for “What did I miss?”. A fresh question is never left."""
        fresh = [notice for notice in notices if notice.created_at > self._since]
        questions = [notice for notice in fresh if NoticeData.of(notice).outcome == Agent.Outcome.ASKED]
        others = [notice for notice in fresh if notice not in questions]
        due = questions + others[:MOST_IN_A_ROW]
        return due, [notice for notice in notices if notice not in due]

    def _read_notices(self, announcements: list[Announcement], left_out: list[Message]) -> None:
        self._told.update(str(notice.id) for notice in left_out)
        for one in announcements:
            self.last_agent = NoticeData.of(one.notice).agent_id if len(announcements) == 1 else ""
            is_last = one is announcements[-1]
            text = _with_the_count(one, len(left_out)) if left_out and is_last else one.text
            speech = Speech(str(one.notice.id), on_heard=partial(self._was_heard, one))
            self.begin_passage(one.passage)
            self._say(speech.id, speech, text)

    def _was_heard(self, announcement: Announcement) -> None:
        self._mark_heard(announcement.notice.id)
        if not self._speaker.busy:
            self.passage_was_heard(announcement.passage)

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
    return _announcement_of(notice).text


def _announcement_of(notice: Message) -> Announcement:
    quote = quote_in(notice, LONGEST_NOTICE)
    text = speakable(quote.text)
    return Announcement(notice, text if quote.passage else _shortened(text), quote.passage)


def _next_of(notices: list[Message]) -> list[Announcement]:
    """One that the user may want to answer is told by itself."""
    announcements = [_announcement_of(notice) for notice in notices[:MOST_IN_A_ROW]]
    return list(takewhile(lambda one: not one.passage, announcements)) or announcements[:1]


def _shortened(text: str) -> str:
    if len(text) <= 2 * LONGEST_NOTICE:
        return text
    start = text[:LONGEST_NOTICE]
    whole_sentences = start[: start.rfind(". ") + 1]
    whole_words = start.rpartition(" ")[0]
    return f"{whole_sentences or f'{whole_words}.'} The rest is in the chat."


def _with_the_count(announcement: Announcement, count: int) -> str:
    if announcement.passage:  # it must end on what the user can answer
        return f"Ask me later what you missed, for {counted(count, 'other notice')}. {announcement.text}"
    verb = "is" if count == 1 else "are"
    return f"{announcement.text} There {verb} {count} more. Ask me what you missed."


def _write_again(permission: Permission) -> UUID:
    turn = permission.turn
    text = f"{turn.agent.name} wants to {permission.wish}."
    conversation_id = turn.asked_in_id or turn.agent.parent_id
    return timeline.add(conversation_id, Kind.ASSISTANT, text, data=AssistantData(quotes=True)).id
