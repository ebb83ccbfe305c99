"""An agent's title: the first few words of its first task that say what the work is."""

import re

LONGEST = 60
MOST_WORDS = 6
LEAD_IN = re.compile(
    r"""(?: (?: hey | hi | hello | ok | okay | so | well | um+ | uh+ | and | also | then | now | just | please | kindly
              | (?:can|could|would|will) \s (?:you|we) (?:\s mind)?
              | (?:i|we) (?:\s would|['’]d)? \s (?:want|need|like) (?:\s you)? \s to
              | (?:you|we) \s (?:should|must|have \s to)
              | (?:go \s ahead|try) \s (?:and|to) | help \s me (?:\s to)? | let['’]?s )
            [,.!:]* (?:\s|$) )+""",
    re.IGNORECASE | re.VERBOSE,
)
CLAUSE_END = re.compile(
    r"[,.;:!?]+(?:\s|$)|\s[-–—(]+\s|\s\(|\s(?:and then|because|so that|but|which|please|thanks)\b",
    re.IGNORECASE,
)
ARTICLES = {"a", "an", "the"}
# A title that is cut short does not end on one of these.
JOINING = {
    "about", "after", "all", "and", "are", "as", "at", "before", "by", "for", "from", "if", "in", "into", "is", "its",
    "my", "of", "on", "or", "our", "so", "that", "their", "to", "when", "where", "while", "why", "with", "without",
}  # fmt: skip


def title_for(task: str, *, is_command: bool = False) -> str:
    """Empty if the task says nothing of the work, as a greeting or a slash command does not."""
    lines = [_tidy(line) for line in task[:1000].splitlines() if line.strip()]
    if is_command:
        return _fitted(lines[0].split()[:MOST_WORDS]) if lines else ""
    if re.match(r"/[\w:-]+(\s|$)", task):
        return ""
    words = next(filter(None, map(_first_clause, lines)), [])
    if len(words) > MOST_WORDS:
        words = _shortened(words)
    # A name from the code, such as auth.ts or useState, keeps its case.
    if words and words[0].isalpha() and words[0].islower():
        words[0] = words[0].capitalize()
    return _fitted(words)


def _tidy(line: str) -> str:
    return " ".join("".join(letter if letter.isprintable() else " " for letter in line).split())


def _first_clause(line: str) -> list[str]:
    """A clause of one word, such as “Bug:”, takes the next one with it."""
    if line.startswith("```"):
        return []
    line = re.sub(r"^(?:[#>*-]+|\d+[.)])\s|\*\*|`", "", line)
    lead_in = LEAD_IN.match(line)
    line = line[lead_in.end() :] if lead_in else line
    clauses = (line[: end.start()].split() for end in CLAUSE_END.finditer(line))
    return next((words for words in clauses if len(words) > 1), line.rstrip(",.;:!?").split())


def _shortened(words: list[str]) -> list[str]:
    kept = [word for word in words if word.lower() not in ARTICLES][:MOST_WORDS]
    while len(kept) > 2 and kept[-1].lower() in JOINING:
        kept.pop()
    return kept


def _fitted(words: list[str]) -> str:
    title = " ".join(words)
    return title if len(title) <= LONGEST else f"{title[: LONGEST - 1].rstrip()}…"
