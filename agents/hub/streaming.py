"""The hot path of streams: more text for a turn that is already writing.

It does what `events.apply` would, in plain SQL and for many turns at once. Through the ORM each turn costs several
round trips, which would decide how many agents one process can carry.
"""

import json
from collections.abc import Collection
from dataclasses import dataclass
from itertools import takewhile
from typing import Any
from uuid import UUID

from agents.models import Machine
from agents.runner.protocol import STREAMED, Event
from chat import timeline
from chat.access import as_uuid
from chat.models import Kind, Status
from chat.runtime.broadcast import CHANGES
from chat.timeline import sql

TYPES = {Kind.ASSISTANT: "text", Kind.THOUGHT: "thought"}
OPEN_ROWS = """
    SELECT t.work_id, a.machine_id, t.id, t.last_seq, c.id, c.seq, m.id, m.kind, m.position, length(m.text), m.data
    FROM agents_turn t
    JOIN agents_agent a ON a.id = t.agent_id
    JOIN chat_conversation c ON c.id = a.conversation_id
    JOIN chat_message m ON m.turn_id = t.id AND m.status = 'streaming'
    WHERE t.work_id IN ({}) AND t.state = 'running' AND m.kind IN ('assistant', 'thought')
"""


@dataclass
class Report:
    """A machine's consecutive events about one piece of work."""

    machine: Machine
    work_id: str
    events: list[Event]
    refused: bool = False


def append(reports: list[Report]) -> None:
    """Stores the leading events of each that go on from its turn's open row, and takes them out of the report."""
    # A post that was sent again can meet its first copy here. Only one of them takes this path.
    by_work = {id: r for r in reversed(reports) if r.events[0].type in STREAMED and (id := as_uuid(r.work_id))}
    conversations, messages, turns, openings = [], [], [], []
    for work, machine, turn, last_seq, conversation, seq, message, kind, position, length, data in _open_rows(by_work):
        report = by_work[UUID(str(work))]
        events = _new_text_in(report, TYPES[kind], last_seq)
        text, *later = texts = _split_at_breaks(events)
        if not events or machine != report.machine.pk or length + sum(map(len, texts)) > timeline.ROW_LIMIT:
            continue
        del report.events[: len(events)]
        status = Status.DONE if later else Status.STREAMING
        conversations.append((conversation, seq + 1))
        messages.append((message, seq + 1, text, status))
        turns += [] if events[-1].seq is None else [(turn, events[-1].seq)]
        openings += [(UUID(str(conversation)), UUID(str(turn)), kind, later)] if later else []
        ids = str(UUID(str(conversation))), str(UUID(str(message)))
        change = timeline.Change(*ids, seq + 1, position, kind, status, text, length, json.loads(data))
        CHANGES.publish(change.conversation_id, vars(change))
    _update("chat_conversation", "seq = new.column2", conversations)
    _update("chat_message", "seq = new.column2, text = text || new.column3, status = new.column4", messages)
    _update("agents_turn", "last_seq = new.column2", turns)
    for opening in openings:
        _add_rows(*opening)


def _new_text_in(report: Report, type: str, last_seq: int | None) -> list[Event]:
    """Nothing if any of it is a repeat or out of order."""
    events = list(takewhile(lambda event: event.type in (type, "break"), report.events))
    numbers = [event.seq for event in events if event.seq is not None]
    if not numbers:
        return events
    in_order = len(numbers) == len(events) and numbers == sorted(set(numbers))
    return events if in_order and (last_seq is None or numbers[0] > last_seq) else []


def _split_at_breaks(events: list[Event]) -> list[str]:
    texts = [""]
    for event in events:
        if event.type == "break":
            texts.append("")
        else:
            texts[-1] += timeline.storable(event.content)
    return texts


def _add_rows(conversation_id: UUID, turn_id: UUID, kind: str, texts: list[str]) -> None:
    """Each text but the last was followed by a break."""
    for number, text in enumerate(texts, 1):
        if text:
            status = Status.DONE if texts[number:] else Status.STREAMING
            timeline.add(conversation_id, kind, text, status=status, turn_id=turn_id)


def _open_rows(work_ids: Collection[UUID]) -> list[tuple[Any, ...]]:
    if not work_ids:
        return []
    # A row that someone else holds is left to the ordinary path, which waits for it.
    locks = sql.locking("a, t, c, m SKIP LOCKED")
    return sql.rows(OPEN_ROWS.format(", ".join(["%s"] * len(work_ids))) + locks, *work_ids)


def _update(table: str, assignments: str, rows: list[Any]) -> None:
    """Each row begins with its id. Both databases call the values column1, column2 and so on."""
    if rows:
        values = ", ".join([f"({', '.join(['%s'] * len(rows[0]))})"] * len(rows))
        query = f"UPDATE {table} SET {assignments} FROM (VALUES {values}) AS new WHERE id = new.column1"
        sql.rows(query, *(value for row in rows for value in row))
