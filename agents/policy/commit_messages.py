"""A first draft of a commit's message, from the title of the work and its diff."""

import re
from collections.abc import Sequence

from agents.runner.protocol.changes import ChangedFile

MOST_FILES = 20
CONVENTIONAL = re.compile(r"[a-z]+(?:\([^)]*\))?!?: ")
VERBS = {"new": "Add", "deleted": "Remove", "renamed": "Rename"}
TYPES_BY_WORD = {
    "fix": r"fix|repair|correct|bug|crash|broken|fail",
    "refactor": r"refactor|rename|move|extract|simplif|split|clean|tidy",
    "chore": r"bump|upgrade",
}
TYPES_BY_PATH = {"docs": r"\.(?:md|rst|txt)$|(?:^|/)docs?/", "test": r"(?:^|[/_.])(?:tests?|spec)[/_.]"}


def draft(title: str, files: Sequence[ChangedFile], *, subjects: Sequence[str] = (), issue: int | None = None) -> str:
    """`subjects` are those of the project's last commits, whose convention it follows."""
    subject = title or _about(files)
    if 2 * sum(bool(CONVENTIONAL.match(one)) for one in subjects) > len(subjects):
        subject = _conventional(subject, files)
    lines = [f"- {_line(file)}" for file in files[:MOST_FILES]]
    if len(files) > MOST_FILES:
        lines.append(f"- and {len(files) - MOST_FILES} more")
    paragraphs = [subject, "\n".join(lines), f"Closes #{issue}" if issue else ""]
    return "\n\n".join(filter(None, paragraphs))


def _about(files: Sequence[ChangedFile]) -> str:
    if len(files) == 1:
        return f"{VERBS.get(files[0].status, 'Change')} {files[0].path}"
    return f"Change {len(files)} files" if files else "Change files"


def _line(file: ChangedFile) -> str:
    path = f"{file.old_path} to {file.path}" if file.old_path else file.path
    counts = f" (+{file.added} -{file.removed})" if file.added or file.removed else ""
    return f"{VERBS.get(file.status, 'Change')} {path}{counts}"


def _conventional(subject: str, files: Sequence[ChangedFile]) -> str:
    if CONVENTIONAL.match(subject):
        return subject
    by_path = [
        type for type, path in TYPES_BY_PATH.items() if files and all(re.search(path, one.path) for one in files)
    ]
    by_word = [type for type, words in TYPES_BY_WORD.items() if re.search(rf"(?i)\b(?:{words})", subject)]
    first, space, rest = subject.partition(" ")
    return f"{[*by_path, *by_word, 'feat'][0]}: {first.lower() if first.istitle() else first}{space}{rest}"
