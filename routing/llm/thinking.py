"""Keeping a model's thinking out of its reply, when the service leaves the two in one text."""

import re

from routing.llm.model import Model

CLOSING = {"<think>": "</think>", "<thinking>": "</thinking>", "<thought>": "</thought>", "[THINK]": "[/THINK]"}
TAGS = (*CLOSING, *CLOSING.values())
TAG = re.compile("|".join(map(re.escape, TAGS)))
LONGEST_TAG = max(map(len, TAGS))
# What follows a closing tag that is only being talked about.
MID_SENTENCE = re.compile(r"""[`"'”’),.:;]| [a-z]""")

# Some templates open the tag in the prompt, so that only its closing shows what was thinking. A model that
# is named like those, or has done that, has its replies held back until a few have come without it.
LIKELY_OPENED = re.compile(r"r1\b|qwq|think|minimax|qwen-?3\.[5-9]", re.IGNORECASE)
HELD_REPLIES = 3
_replies_to_hold: dict[Model, int] = {}


class ThinkingFilter:
    """`text` is the reply so far. It only grows, unless it turns out to have been thinking."""

    def __init__(self, model: Model) -> None:
        self.text = ""
        self._model = model
        self._has_thought = False
        _replies_to_hold.setdefault(model, HELD_REPLIES if _is_likely(model) else 0)
        self._may_be_thinking = _replies_to_hold[model] > 0
        self._opened = ""  # the tag that is open
        self._held = ""  # thinking, or what may be
        self._unread = ""  # may be the start of a tag

    def feed(self, piece: str, *, last: bool = False) -> None:
        self._unread += piece
        while tag := TAG.search(self._unread):
            after = self._unread[tag.end() :]
            self._keep(self._unread[: tag.start()])
            if not (last or self._opened or tag[0] in CLOSING or after.strip(" ")):
                self._unread = tag[0] + after  # what comes next tells whether it counts
                return
            self._unread = after
            self._meet(tag[0], after)
        ready = len(self._unread) if last else _unfinished_tag_at(self._unread)
        self._keep(self._unread[:ready])
        self._unread = self._unread[ready:]

    def thinks_elsewhere(self) -> None:
        """The service has sent thinking in a field of its own."""
        self._has_thought = True
        if not self._opened:
            self._release()

    def finish(self) -> None:
        self.feed("", last=True)
        if self._may_be_thinking and self._held:
            _replies_to_hold[self._model] -= 1
        # A tag that opens in the middle of a reply and never closes was only being talked about.
        if self.text or not self._opened:
            self._held = self._opened + self._held
            self._opened = ""
            self._release()

    def _meet(self, tag: str, after: str) -> None:
        is_in_code = self.text.count("`") % 2
        if self._opened and tag == CLOSING[self._opened]:
            self._opened = self._held = ""
        elif self._opened or is_in_code:
            self._keep(tag)
        elif tag in CLOSING and not (self._may_be_thinking and self._held.strip()):
            self._release()
            self._opened = tag
            self._has_thought = True
        elif tag in CLOSING or (self._has_thought and self.text) or MID_SENTENCE.match(after):
            self._keep(tag)
        else:
            self.text = self._held = ""
            self._has_thought = True
            self._may_be_thinking = False
            _replies_to_hold[self._model] = HELD_REPLIES

    def _release(self) -> None:
        held = self._held
        self._held = ""
        self._may_be_thinking = False
        self._keep(held)

    def _keep(self, text: str) -> None:
        if self._opened or self._may_be_thinking:
            self._held += text
        else:
            self.text = (self.text + text).lstrip()


def _is_likely(model: Model) -> bool:
    return bool(LIKELY_OPENED.search(model.name))


def _unfinished_tag_at(text: str) -> int:
    for start in range(max(0, len(text) - LONGEST_TAG), len(text)):
        if any(tag.startswith(text[start:]) for tag in TAGS):
            return start
    return len(text)
