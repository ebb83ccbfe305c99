"""The hot path of a stream: more text for a row that is already open.

It does what `events.apply` would, in three plain statements. Building the same through the ORM takes five times as
long, which decides how many agents one process can carry.
"""

import json
from itertools import takewhile
from uuid import UUID

from django.db import connection

from agents.runner.protocol import Event
from chat.broadcast import CHANGES
from chat.models import Kind, Status
from chat.timeline import ROW_LIMIT, Change, storable

KINDS = {"text": Kind.ASSISTANT, "thought": Kind.THOUGHT}
OPEN_ROW = """
    SELECT t.id, t.last_seq, c.id, c.seq, m.id, m.position, length(m.text), m.data
    FROM agents_turn t
    JOIN agents_agent a ON a.id = t.agent_id
    JOIN chat_conversation c ON c.id = a.conversation_id
    JOIN chat_message m ON m.turn_id = t.id AND m.status = 'streaming'
    WHERE t.work_id = %s AND t.state = 'running' AND a.machine_id = %s AND m.kind = %s
"""


def append(machine_id: int, work_id: UUID, events: list[Event]) -> int:
    """Stores the leading events that are new text for the turn's open row, and returns how many that was."""
    events = list(takewhile(lambda event: event.type == events[0].type, events))
    first, numbers = events[0], [event.seq for event in events]
    in_order = set(numbers) == {None} or (None not in numbers and numbers == sorted(set(numbers)))  # type: ignore[type-var]
    if first.type not in KINDS or not in_order:
        return 0
    is_postgres, text = connection.vendor == "postgresql", storable("".join(event.content for event in events))
    with connection.cursor() as cursor:
        locks = "FOR NO KEY UPDATE OF a, t, c, m" if is_postgres else ""
        cursor.execute(OPEN_ROW + locks, [work_id if is_postgres else work_id.hex, machine_id, KINDS[first.type]])
        if not (row := cursor.fetchone()):
            return 0
        turn, last_seq, conversation, seq, message, position, length, data = row
        if length + len(text) > ROW_LIMIT or (first.seq is not None and last_seq is not None and first.seq <= last_seq):
            return 0
        cursor.execute("UPDATE chat_conversation SET seq = %s WHERE id = %s", [seq + 1, conversation])
        cursor.execute("UPDATE chat_message SET seq = %s, text = text || %s WHERE id = %s", [seq + 1, text, message])
        if first.seq is not None:
            cursor.execute("UPDATE agents_turn SET last_seq = %s WHERE id = %s", [numbers[-1], turn])
    conversation, message = (str(UUID(str(id))) for id in (conversation, message))
    change = Change(
        conversation, message, seq + 1, position, KINDS[first.type], Status.STREAMING, text, length, json.loads(data)
    )
    CHANGES.publish(conversation, vars(change))
    return len(events)
