"""The hot path of streams: more text for a turn that is already writing.

It does what `ingest.apply` would, for many turns at once, through the timeline's bulk append.
"""

from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple
from uuid import UUID

from agents.models import Machine
from agents.runner.protocol import STREAMED, Event
from chat import timeline
from chat.access import as_uuid
from chat.models import Kind
from chat.timeline import sql

EVENT_TYPES: dict[str, str] = {Kind.ASSISTANT: "text", Kind.THOUGHT: "thought"}
RUNNING_TURNS = """
    SELECT t.id, a.conversation_id, t.work_id, a.machine_id, t.last_seq
    FROM agents_turn t JOIN agents_agent a ON a.id = t.agent_id
    WHERE t.work_id IN ({work_ids}) AND t.state = 'running'
"""


class RunningTurn(NamedTuple):
    id: UUID | str
    conversation_id: UUID | str
    work_id: UUID | str
    machine_id: int
    last_seq: int | None


@dataclass
class Report:
    """A machine's consecutive events about one piece of work."""

    machine: Machine
    work_id: str
    events: list[Event]
    refused: bool = False


def append(reports: list[Report]) -> None:
    """Stores each report's leading events that continue an open message, and takes them out of it.

    What stays in a report is left to the ordinary path, which also waits for locks.
    """
    by_work = _beginning_with_text(reports)
    if not by_work:
        return
    additions = []
    last_seqs = []
    turns = RUNNING_TURNS.format(work_ids=sql.placeholders(len(by_work)))
    for message, columns in timeline.lock_open_texts(turns, *by_work):
        turn = RunningTurn(*columns)
        report = by_work[sql.uuid_of(turn.work_id)]
        events = _new_text_in(report, EVENT_TYPES[message.kind], turn.last_seq)
        texts = _split_at_breaks(events)
        if not events or turn.machine_id != report.machine.pk or not message.has_room_for(texts):
            continue
        del report.events[: len(events)]
        additions.append((message, texts))
        if events[-1].seq is not None:
            last_seqs.append((turn.id, events[-1].seq))
    timeline.append_texts(additions)
    sql.update_many("agents_turn", "last_seq = new.column2", last_seqs)


def _beginning_with_text(reports: list[Report]) -> dict[UUID, Report]:
    by_work: dict[UUID, Report] = {}
    for report in reports:
        work_id = as_uuid(report.work_id)
        if work_id and report.events[0].type in STREAMED:
            # A post that was sent again can meet its first copy here. Only the first takes this
            # path.
            by_work.setdefault(work_id, report)
    return by_work


def _new_text_in(report: Report, type: str, last_seq: int | None) -> list[Event]:
    """Nothing if any of it is a repeat or out of order."""
    events = list(takewhile(lambda event: event.type in (type, "break"), report.events))
    numbers = [event.seq for event in events if event.seq is not None]
    if not numbers:
        return events
    in_order = len(numbers) == len(events) and numbers == sorted(set(numbers))
    is_new = last_seq is None or numbers[0] > last_seq
    return events if in_order and is_new else []


def _split_at_breaks(events: list[Event]) -> list[str]:
    texts = [""]
    for event in events:
        if event.type == "break":
            texts.append("")
        else:
            texts[-1] += event.content
    return texts
