"""Cheap guesses about a message: its topic, its size and what it takes to serve it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from routing.instant import files
from routing.instant.matching.words import Utterance
from routing.instant.understanding import is_small_talk

MAX_LENGTH = 20_000
# What a keyword adds to its role's score.
PHRASE = 1.5
WORD = 1.0

_CUES = {name: files.phrases(text) for name, text in files.read("data/cues.yaml").items()}
_FENCED = re.compile(r"```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)|`[^`\n]*`", re.DOTALL)
_CODE_LINE = re.compile(
    r"""^(?:\ {4}|\t|\$\ |>>>\ |Traceback\ \(|\#include|(?:def|class|function)\ \w+[(:]|from\ [\w.]+\ import\ )
      | ^import\ [\w.]+$ | ^(?:const\ |let\ |var\ )?[\w.]+\ =\  | [{};]$ | ^\w+(?:Error|Exception):""",
    re.VERBOSE,
)
_FILE = re.compile(
    r"\w\.(?:py|[jt]sx?|json|ya?ml|toml|md|txt|html|css|go|rs|java|rb|c|cpp|h|sh|sql|csv|lock|env)\b|(?<!\S)[~.]{0,2}/\w"
)
_URL = re.compile(r"https?://\S+")
_CLAUSE = re.compile(r"[.!?;:,]\s|\n|\s(?=(?:and|then|also|so|but)\s)")
_OPENERS = {"and", "then", "also", "so", "but", "please", "now", "okay", "hey", "um", "uh", "just", "first", "finally"}
_AUXILIARIES = {"is", "'s", "are", "am", "was", "were", "do", "does", "did", "has", "have", "will", "can", "should"}
_ARTICLES = {"a", "an", "the", "this", "that", "these", "my", "our", "some", "all"}


@dataclass(frozen=True)
class Classification:
    category: str
    confidence: Literal["high", "moderate", "ambiguous"]
    reason: str


_NO_KEYWORD = Classification("general", "ambiguous", "no keyword matched")


def classify(text: str, keywords: Mapping[str, Sequence[str]]) -> Classification:
    found = by_keywords(text, keywords)
    return _by_meaning(text, keywords) if found == _NO_KEYWORD else found


def by_keywords(text: str, keywords: Mapping[str, Sequence[str]]) -> Classification:
    prose = _prose(text)
    if is_small_talk(text):
        return Classification("casual", "high", "small talk")
    stems = _stems(prose)
    scores = {}
    for role, terms in keywords.items():
        # Keyed by stem, so that listing both "test" and "tests" does not count one word twice.
        found = {_term(term): term for term in terms if _term(term) in stems}
        if found:
            score = sum(PHRASE if len(term.split()) > 1 else WORD for term in found.values())
            scores[role] = (score, found)
    if not scores:
        return _NO_KEYWORD
    role = max(scores, key=lambda name: scores[name][0])
    score, found = scores[role]
    reason = "matched " + ", ".join(f'"{term}"' for term in found.values())
    if score >= PHRASE:
        return Classification(role, "high", reason)
    if len(prose.split()) > 2:
        return Classification(role, "moderate", reason)
    return Classification("general", "ambiguous", f"{reason}, in too short a message")


def _by_meaning(text: str, keywords: Mapping[str, Sequence[str]]) -> Classification:
    """Never high, which would give an agent that role's limits on a guess."""
    from routing.instant.likeness import likest_role  # here, so that this module loads without Django

    prose = _prose(text)
    likest = likest_role(prose, keywords) if len(prose.split()) > 2 else None
    if not likest:
        return _NO_KEYWORD
    role, closest = likest
    return Classification(role, "moderate", f'close in meaning to "{closest}"')


def complexity(text: str) -> Literal["low", "medium", "high"]:
    prose = _prose(text)
    size = sum(clause[0] in files.WORDS["work"] for clause in _clauses(prose))
    if "file_system" in needed_capabilities(text):
        size += 1
    if _mentions(_stems(prose), "sweeping"):
        size += 2
    if len(prose.split()) > 60:
        size += 1
    if len(_FILE.findall(prose)) > 2:
        size += 1
    if size >= 4:
        return "high"
    return "medium" if size >= 2 else "low"


def needed_capabilities(text: str) -> frozenset[str]:
    prose = _prose(text)
    stems = _stems(_URL.sub(" ", prose))
    capabilities = ("file_system", "shell", "web", "page", "coordination")
    needs = {name for name in capabilities if _mentions(stems, name)}
    if _FILE.search(_URL.sub(" ", prose)):
        needs.add("file_system")
    if _URL.search(prose):
        needs.add("web")
    return frozenset(needs)


def is_question(text: str) -> bool:
    """True only for a question that cannot be a request to change anything."""
    prose = _prose(text)
    clauses = _clauses(prose)
    if len(text) > MAX_LENGTH or not clauses or _mentions(_stems(prose), "suggesting"):
        return False
    sentences = _openings(re.split(r"[.!?;]\s|\n", prose))
    return all(map(_asks, sentences)) and not any(_may_order(clause) for clause in clauses[1:])


def _asks(words: list[str]) -> bool:
    second = "".join(words[1:2])
    # Without a verb next, these set a condition for an order: "when the tests pass deploy it".
    if words[0] in ("when", "where"):
        return second in _AUXILIARIES or not second
    if words[0] in ("what", "why", "how", "which", "who", "whose"):
        return second not in ("about", "not", "if", "i", "we", "you") and words[1:4] != ["do", "not", "you"]
    if words[:2] in (["do", "you"], ["do", "we"], ["do", "i"]):
        return len(words) > 2
    return words[0] in ("is", "are", "was", "were", "does", "did", "has") and len(words) > 1


def _may_order(clause: list[str]) -> bool:
    """After a question, a clause is harmless only if it asks too or is a lone word, as in "tabs and spaces"."""
    return clause[0] in files.WORDS["work"] or not (len(clause) == 1 or _asks(clause))


def _prose(text: str) -> str:
    lines = _FENCED.sub(" ", text[:MAX_LENGTH]).split("\n")
    return "\n".join(line for line in lines if len(lines) == 1 or not _CODE_LINE.search(line.rstrip()))


def _opened(text: str) -> list[str]:
    words = Utterance(text, limit=12).words
    while words and (words[0] in _OPENERS or words[0].isdigit() or words[0] in "-*"):
        words = words[1:]
    return words


def _openings(parts: list[str]) -> list[list[str]]:
    return [words for words in map(_opened, parts) if words]


def _clauses(prose: str) -> list[list[str]]:
    return _openings(_CLAUSE.split(prose))


def stem(word: str) -> str:
    if len(word) > 4 and word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us")):
        word = word[:-1]
    for ending in ("ment", "ation", "ating", "ated", "ate", "ing", "ed"):
        shortest_stem = 3 if ending in ("ing", "ed") else 5
        if word.endswith(ending) and len(word) - len(ending) >= shortest_stem:
            word = word.removesuffix(ending)
            break
    word = word.removesuffix("e") if len(word) > 3 else word
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


def _stems(text: str) -> str:
    """The stems between spaces, less articles, so that "fixing the bugs" holds the phrase "fix bug"."""
    words = re.findall(r"[^\W_]+[+#]*", text.lower())
    return f" {' '.join(stem(word) for word in words if word not in _ARTICLES)} "


@lru_cache(maxsize=4096)
def _term(term: str) -> str:
    stems = _stems(term)
    return stems if stems.strip() else "\n"


def _mentions(stems: str, cue: str) -> bool:
    return any(_term(term) in stems for term in _CUES[cue])
