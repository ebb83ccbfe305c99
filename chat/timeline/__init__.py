"""A conversation's messages. These functions are the only way to write them.

Every change that a follower can see takes its conversation's next `seq`, and is announced after
the commit.
"""

from chat.timeline.bulk import OpenText, append_texts, lock_open_texts
from chat.timeline.notices import mark_heard, mark_sent, retire_notice
from chat.timeline.store import (
    ROW_LIMIT,
    Change,
    add,
    close_text,
    last_row,
    move_to_end,
    open_text,
    stream,
    unfinished,
    update,
)
from chat.utils.parsing import storable

__all__ = [
    "ROW_LIMIT",
    "Change",
    "OpenText",
    "add",
    "append_texts",
    "close_text",
    "last_row",
    "lock_open_texts",
    "mark_heard",
    "mark_sent",
    "move_to_end",
    "open_text",
    "retire_notice",
    "storable",
    "stream",
    "unfinished",
    "update",
]
