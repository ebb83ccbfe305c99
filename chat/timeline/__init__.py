"""A conversation's messages. These functions are the only way to write them."""

from chat.timeline.store import (
    ROW_LIMIT,
    Change,
    add,
    close_text,
    last_row,
    open_text,
    stream,
    unfinished,
    update,
)
from chat.utils.parsing import storable

__all__ = [
    "ROW_LIMIT",
    "Change",
    "add",
    "close_text",
    "last_row",
    "open_text",
    "storable",
    "stream",
    "unfinished",
    "update",
]
