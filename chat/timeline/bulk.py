"""The hot path: more text for many streaming messages, in a fixed number of plain statements.

Through `store.update`, each message costs several round trips, which would decide how many
streams one process can carry.
"""

import json
from dataclasses import dataclass, fields
from typing import Any
from uuid import UUID

from chat.models import Status
from chat.timeline import sql
from chat.timeline.store import ROW_LIMIT, Change, add, announce
from chat.utils.parsing import storable

OPEN_TEXTS = """
    SELECT c.id, c.seq, m.id, m.turn_id, m.kind, m.position, length(m.text), m.data, turn.*
    FROM ({turns}) AS turn
    JOIN chat_conversation c ON c.id = turn.conversation_id
    JOIN chat_message m ON m.turn_id = turn.id AND m.status = 'streaming'
    WHERE m.kind IN ('assistant', 'thought')
"""


@dataclass
class OpenText:
    """A streaming reply or thought, without its text. Ids are as the database returns them."""

    conversation_id: UUID | str
    seq: int  # the conversation's
    message_id: UUID | str
    turn_id: UUID | str
    kind: str
    position: int
    length: int
    data: str  # as JSON

    def has_room_for(self, texts: list[str]) -> bool:
        return self.length + sum(map(len, texts)) <= ROW_LIMIT


def lock_open_texts(turns: str, *values: object) -> list[tuple[OpenText, tuple[Any, ...]]]:
    """The open message of each turn, with the turn's own row, until the transaction ends.

    `turns` is a SELECT with the columns `id` and `conversation_id`, and at most one row for a
    conversation. Its rows are locked too. Whatever someone else holds is left out, not waited for.
    """
    query = OPEN_TEXTS.format(turns=turns) + sql.locking("turn, c, m SKIP LOCKED")
    width = len(fields(OpenText))
    return [(OpenText(*row[:width]), row[width:]) for row in sql.rows(query, *values)]


def append_texts(additions: list[tuple[OpenText, list[str]]]) -> None:
    """The first text goes on the open message. Each later one ends a message and begins the next."""
    conversations = []
    messages = []
    for message, texts in additions:
        change = _appended(message, texts[0], ends=len(texts) > 1)
        conversations.append((message.conversation_id, change.seq))
        messages.append((message.message_id, change.seq, change.text, change.status))
        announce(change)
    sql.update_many("chat_conversation", "seq = new.column2", conversations)
    assignments = "seq = new.column2, text = text || new.column3, status = new.column4"
    sql.update_many("chat_message", assignments, messages)
    for message, texts in additions:
        _add_after(message, texts[1:])


def _appended(message: OpenText, text: str, *, ends: bool) -> Change:
    return Change(
        conversation_id=str(sql.uuid_of(message.conversation_id)),
        message_id=str(sql.uuid_of(message.message_id)),
        seq=message.seq + 1,
        position=message.position,
        kind=message.kind,
        status=Status.DONE if ends else Status.STREAMING,
        text=storable(text),
        offset=message.length,
        data=json.loads(message.data),
    )


def _add_after(message: OpenText, texts: list[str]) -> None:
    for number, text in enumerate(texts, 1):
        if text:
            status = Status.STREAMING if number == len(texts) else Status.DONE
            conversation_id = sql.uuid_of(message.conversation_id)
            turn_id = sql.uuid_of(message.turn_id)
            add(conversation_id, message.kind, text, status=status, turn_id=turn_id)
