"""Tells an explicit shell command from a description of work, and mends what transcription did to it."""

import re

from routing.instant import files

MAX_LENGTH = 2000

_DATA = files.read("data/shell.yaml")
_SUBCOMMANDS = {program: frozenset(words.split()) for program, words in _DATA["subcommands"].items()}
_TAKE_TWO = frozenset(_DATA["take_two"].split())
_TAKE_WORDS = frozenset(_DATA["take_words"].split()) | _TAKE_TWO
_PROGRAMS = _TAKE_WORDS | _SUBCOMMANDS.keys() | frozenset(_DATA["programs"].split())
_PROSE = frozenset(_DATA["prose"].split())
_MISHEARD = {heard: program for program, text in _DATA["misheard"].items() for heard in files.phrases(text)}

_PIECE = re.compile(r"""&&|\|\||[|;]|(?:"[^"]*"|'[^']*'|[^\s|;"'])+|\S""")
_QUOTED = re.compile(r'`([^`]+)`|"([^"]+)"|“([^”]+)”|\'([^\']+)\'')
_SCRIPT = re.compile(r"(?:~|\.{0,2}|bin|scripts|\.venv)/[\w./-]+")
_PLAIN = re.compile(r"[^\W\d_]+(?:[-'’][^\W\d_]+)*[,.]?")


def explicit_command(text: str) -> str | None:
    if len(text) > MAX_LENGTH or "\n" in text:
        return None
    # The dot of "git add ." follows a space, and a sentence's full stop does not.
    text = re.sub(r"""(?<=[\w`"'”])[.,?!]$""", "", text)
    quoted = _QUOTED.fullmatch(text)
    if quoted:
        if quoted[1]:
            return quoted[1].strip() or None
        text = quoted[0][1:-1].strip()
    text = _mended(text)
    commands: list[list[str]] = [[]]
    for piece in _PIECE.findall(text):
        if piece in ("&&", "||", "|", ";"):
            commands.append([])
        else:
            commands[-1].append(piece)
    return text if all(map(_is_command, commands)) else None


def is_a_program(word: str) -> bool:
    return word in _PROGRAMS


def _mended(text: str) -> str:
    words = text.split(" ")
    for size in (3, 2, 1):
        heard = " ".join(words[:size]).lower().rstrip(",")
        if len(words) >= size and (heard in _MISHEARD or heard in _PROGRAMS):
            words[:size] = _MISHEARD.get(heard, heard).split()
            break
    if len(words) > 1 and words[1].lower() in _SUBCOMMANDS.get(words[0], ()):
        words[1] = words[1].lower()
    # "Get" is git only before one of its subcommands.
    if words[0] == "git" and not text.lower().startswith("git") and not _SUBCOMMANDS["git"] & set(words[1:2]):
        return text
    return " ".join(words)


def _is_command(words: list[str]) -> bool:
    while words and (words[0] == "sudo" or re.match(r"[A-Z_]+=", words[0])):
        words = words[1:]
    if not words or not (words[0] in _PROGRAMS or _SCRIPT.fullmatch(words[0])):
        return False
    program, *arguments = words
    if any(word in ("'", '"') or re.fullmatch(r"[^\"']*\w[.,?!]", word) for word in arguments):
        return False
    plain = [word.lower() for word in arguments if _PLAIN.fullmatch(word)]
    if program == "echo":
        return not {"and", "then", "in", "on", "every"} & set(plain)
    if _PROSE & set(plain):
        return False
    if not arguments:
        return program not in _SUBCOMMANDS or program in ("make", "yarn")
    if not _PLAIN.fullmatch(arguments[0]) or arguments[0] in _SUBCOMMANDS.get(program, ()):
        return len(plain) <= 4
    # "rm old files" and "which tests fail" are English.
    most_words = 2 if program in _TAKE_TWO else 1
    return program in _TAKE_WORDS and len(plain) <= most_words
