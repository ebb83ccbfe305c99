"""The hot path of streams: more text for rows that are already open.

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
from agents.runner.protocol import Event
from chat import sql
from chat.access import as_uuid
from chat.broadcast import CHANGES
from chat.models import Kind, Status
from chat.timeline import ROW_LIMIT, Change, storable

KINDS = {"text": Kind.ASSISTANT, "thought": Kind.THOUGHT}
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
    """Stores the leading events of each that are new text for its turn's open row, and takes them out of the report."""
    # A post that was sent again can meet its first copy here. Only one of them takes this path.
    by_work = {id: report for report in reversed(reports) if _text_in(report) and (id := as_uuid(report.work_id))}
    conversations, messages, turns = [], [], []
    for work, machine, turn, last_seq, conversation, seq, message, kind, position, length, data in _open_rows(by_work):
        events = _text_in(report := by_work[UUID(str(work))])
        first, last, text = events[0], events[-1], storable("".join(event.content for event in events))
        is_repeat = first.seq is not None and last_seq is not None and first.seq <= last_seq
        if (machine, kind) != (report.machine.pk, KINDS[first.type]) or is_repeat or length + len(text) > ROW_LIMIT:
            continue
        del report.events[: len(events)]
        conversations.append((conversation, seq + 1))
        messages.append((message, seq + 1, text))
        turns += [] if last.seq is None else [(turn, last.seq)]
        ids = str(UUID(str(conversation))), str(UUID(str(message)))
        change = Change(*ids, seq + 1, position, kind, Status.STREAMING, text, length, json.loads(data))
        CHANGES.publish(change.conversation_id, vars(change))
    _update("chat_conversation", "seq = new.column2", conversations)
    _update("chat_message", "seq = new.column2, text = text || new.column3", messages)
    _update("agents_turn", "last_seq = new.column2", turns)


def _text_in(report: Report) -> list[Event]:
    events = list(takewhile(lambda event: event.type in KINDS and event.type == report.events[0].type, report.events))
    numbers = [event.seq for event in events if event.seq is not None]
    in_order = not numbers or (len(numbers) == len(events) and numbers == sorted(set(numbers)))
    return events if in_order else []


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
