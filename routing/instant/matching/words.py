"""Cuts a message into words, each of which remembers where it was written."""

import re
from typing import NamedTuple

MAX_WORDS = 120
OVERFLOW = "<overflow>"

_TOKEN = re.compile(
    r"""(?<![^\s"'`])(?:~|\.{0,2}/)[\w.~/@+-]*[\w/]      # a path
      | (?<!\w)\.\d+ | \d+(?:[.,:]\d+)*(?:(?:st|nd|rd|th)\b)?
      | \b[ap]\.m\b
      | [^\W\d_]+(?:['’][^\W\d_]+)?
      | (?<![^\W\d_])-(?!\s+[^\W\d_]) | -(?![^\W\d_]|\s+[^\W\d_])  # a minus or a flag, but no hyphen or dash
      | [^\s\w.,!?;:'’‘"“”…—–-]                           # any other sign is a word, so it is never ignored
    """,
    re.VERBOSE | re.IGNORECASE,
)
_PAUSE = re.compile(r"[.,!?;:…]\s|[,;—–\n]|\s-\s")
_LEADING = re.compile(r"\A(?:[.,!?;:…]+(?=\s)|[,:;])?\s*(?:[—–-]\s+)?")
_ENDINGS = {"re": "are", "ve": "have", "ll": "will", "d": "would", "m": "am", "s": "'s"}
_SPELLINGS = {
    **{f"{word}'s": f"{word} is" for word in ("what", "how", "who", "where", "that", "it", "there", "he", "she")},
    **{f"{word}s": f"{word} is" for word in ("what", "how", "that")},
    "let's": "let us", "lets": "let us", "can't": "can not", "cannot": "can not", "won't": "will not",
    "dont": "do not", "youre": "you are", "im": "i am", "todays": "today 's", "tomorrows": "tomorrow 's",
    "gonna": "going to", "wanna": "want to", "gotta": "got to", "u": "you", "ya": "you", "ok": "okay",
    "pls": "please", "plz": "please", "a.m": "am", "p.m": "pm", "timezone": "time zone", "alright": "all right",
}  # fmt: skip


class Word(NamedTuple):
    text: str
    start: int
    end: int
    after_pause: bool
    attached: bool


def _spell_out(token: str) -> list[str]:
    token = token.lower().replace("’", "'")
    if token in _SPELLINGS:
        return _SPELLINGS[token].split()
    if token.endswith("n't"):
        return [token[:-3], "not"]
    stem, _, ending = token.partition("'")
    return [stem, _ENDINGS[ending]] if ending in _ENDINGS else [token]


class Utterance:
    """Past `limit` words, the rest is one last word that only free text can match. That bounds all later work."""

    def __init__(self, text: str, limit: int = MAX_WORDS) -> None:
        self.text = text
        self.tokens: list[Word] = []
        last = 0
        for found in _TOKEN.finditer(text):
            gap = text[last : found.start()]
            if len(self.tokens) >= limit:
                self.tokens.append(Word(OVERFLOW, found.start(), len(text), False, False))
                break
            pause = bool(_PAUSE.search(gap))
            attached = last > 0 and gap in ("", "-", "_", ".")
            for word in _spell_out(found.group()):
                self.tokens.append(Word(word, found.start(), found.end(), pause, attached and word != "'s"))
                pause = attached = False
            last = found.end()
        self.words = [token.text for token in self.tokens]

    def __len__(self) -> int:
        return len(self.words)

    def word(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def pause_at(self, at: int) -> bool:
        return at < len(self.tokens) and self.tokens[at].after_pause

    def splits_a_word(self, at: int) -> bool:
        """Whether a cut here would fall inside something like "shop-admin" or "shop/src"."""
        return 0 < at < len(self.tokens) and self.tokens[at].attached

    def written(self, start: int, end: int) -> str:
        """These words as the user wrote them, with their quotes and closing punctuation."""
        left = self.tokens[start - 1].end if start else 0
        left = min(left, self.tokens[start].start)
        right = self.tokens[end].start if end < len(self.tokens) else len(self.text)
        return _LEADING.sub("", self.text[left:right]).strip()

    def replacing(self, start: int, end: int, text: str) -> str:
        return self.text[: self.tokens[start].start] + text + self.text[self.tokens[end - 1].end :]


def listed(names: list[str], last: str = "and") -> str:
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} {last} {names[-1]}"
