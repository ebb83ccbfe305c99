"""A command's arguments, sorted by the options that its program is allowed. programs.yaml gives the notation."""

import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

TAKES_VALUE = "=<>@"


class UnknownOption(Exception):
    pass


@dataclass
class Given:
    options: set[str] = field(default_factory=set)
    operands: list[str] = field(default_factory=list)
    reads: list[str] = field(default_factory=list)
    writes: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)


def split_options(allowed: str, arguments: list[str], *, until_operand: bool = False) -> Given:
    marks = {spec.rstrip(TAKES_VALUE): _mark_of(spec) for spec in allowed.split()}
    given = Given()
    left = list(arguments)
    while left:
        word = left.pop(0)
        if word == "--":
            # Launchers and build tools hand the rest to another program, whose options must be checked too.
            if until_operand:
                break
            given.reads += [word for word in left if word.startswith("-")]
            continue
        if word.startswith("-") and word != "-" and f"[{word}]" not in marks:
            _option(given, marks, word, left)
            continue
        given.operands.append(word)
        if until_operand:
            break
    given.operands += left
    return given


def _mark_of(spec: str) -> str:
    """The sign that says what the option's value is. Empty if it takes none."""
    return spec[-1] if spec[-1] in TAKES_VALUE else ""


def _option(given: Given, marks: dict[str, str], word: str, left: list[str]) -> None:
    name, equals, value = word.partition("=")
    if name in marks and (len(name) > 2 or not equals):
        _take(given, name, marks[name], value if equals else None, left)
    elif any(fnmatchcase(word, spec) for spec in marks if "*" in spec) and not re.search("[/,~]", word):
        given.options.add(name)
    elif re.fullmatch(r"-\d+", word) and "-#" in marks:
        given.options.add("-#")
    elif word.startswith("--") or "-whole-words" in marks:
        raise UnknownOption(name)
    else:
        _letters(given, marks, word, left)


def _letters(given: Given, marks: dict[str, str], word: str, left: list[str]) -> None:
    """`-rnA3` is `-r -n -A 3`."""
    for at, letter in enumerate(word[1:], start=2):
        name = f"-{letter}"
        if name not in marks:
            raise UnknownOption(word)
        if marks[name]:
            _take(given, name, marks[name], word[at:] or None, left)
            return
        given.options.add(name)


def _take(given: Given, name: str, mark: str, value: str | None, left: list[str]) -> None:
    given.options.add(name)
    # Some parsers would take a next word with a dash for an option, so it is checked as one.
    if value is None and mark and left and (mark != "=" or not re.match(r"-\D", left[0])):
        value = left.pop(0)
    if value is None or mark == "=":
        return
    if mark == ">":
        given.writes.append(value)
    elif mark == "@":
        given.folders.append(value)
    else:
        given.reads.append(value)
