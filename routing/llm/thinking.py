"""Keeping a model's thinking out of its reply, when the service leaves the two in one text."""

import re

from routing.llm.model import Model

OPENING = ("<think>", "<thinking>", "<thought>", "[THINK]")
CLOSING = ("</think>", "</thinking>", "</thought>", "[/THINK]")
# After a backtick, the tag is being talked about.
TAG = re.compile(f"(?<!`)(?:{'|'.join(map(re.escape, OPENING + CLOSING))})")
LONGEST_TAG = max(map(len, CLOSING))

# Some templates open the tag in the prompt, so that only its closing shows what was thinking.
# A model's name is the first guess at that, and its last reply is the next.
LIKELY_OPENED = re.compile(r"r1\b|qwq|think|reason|minimax|qwen-?3\.[5-9]", re.IGNORECASE)
_seen_opened: dict[Model, bool] = {}


class ThinkingFilter:
    """`text` is the reply so far. It only grows, unless it turns out to have been thinking."""

    def __init__(self, model: Model) -> None:
        self.text = ""
        self._model = model
        self._is_thinking = self._has_thought = False
        self._may_be_thinking = _seen_opened.get(model, bool(LIKELY_OPENED.search(model.name)))
        self._unsure = ""  # held back until it is known not to be thinking
        self._unread = ""  # may be the start of a tag

    def feed(self, piece: str) -> None:
        self._unread += piece
        while tag := TAG.search(self._unread):
            self._keep(self._unread[: tag.start()])
            self._unread = self._unread[tag.end() :]
            self._meet(tag[0])
        ready = _unfinished_tag_at(self._unread)
        self._keep(self._unread[:ready])
        self._unread = self._unread[ready:]

    def thinks_elsewhere(self) -> None:
        """The service has sent thinking in a field of its own."""
        self._has_thought = True
        self._learn(opened=False)

    def finish(self) -> None:
        self._keep(self._unread)
        if self._unsure:
            self._learn(opened=False)

    def _meet(self, tag: str) -> None:
        if tag in CLOSING and not self._has_thought:
            self.text = self._unsure = ""
            self._learn(opened=True)
        elif not self._has_thought:
            self._learn(opened=False)
        self._is_thinking, self._has_thought = tag in OPENING, True

    def _learn(self, *, opened: bool) -> None:
        _seen_opened[self._model] = opened
        held, self._unsure, self._may_be_thinking = self._unsure, "", False
        self._keep(held)

    def _keep(self, text: str) -> None:
        if self._may_be_thinking:
            self._unsure += text
        elif not self._is_thinking:
            self.text = (self.text + text).lstrip()


def _unfinished_tag_at(text: str) -> int:
    """Where the text's end could still become a tag, with any backtick before that."""
    for start in range(max(0, len(text) - LONGEST_TAG), len(text)):
        rest = text[start:].removeprefix("`")
        if any(tag.startswith(rest) for tag in OPENING + CLOSING) and rest not in OPENING + CLOSING:
            return start
    return len(text)
