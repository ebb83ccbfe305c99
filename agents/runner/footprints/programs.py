"""What one simple command does, by the list of everyday programs in programs.yaml."""

import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from agents.runner.footprints.options import Given, UnknownOption, split_options

SYSTEM_PROGRAMS = re.compile(r"(/usr(/local)?)?/bin/")
OWN_PROGRAMS = re.compile(r"(\./)?([\w-]+/)*(\.?venv|node_modules/\.bin|vendor)(/bin)?/")
INSTEAD_OF_A_PATTERN = {"-e", "-f", "--regexp", "--file", "--files"}  # with one, every operand is a file


@dataclass
class Use:
    names: list[str] = field(default_factory=list)  # the words that say what is run, without options or files
    is_general: bool = False  # those words alone could run anything
    only_reads: bool = False
    only_creates: bool = False
    runs_own_code: bool = False  # an edit to the project could change what it does
    concern: str = ""  # follows “It”; empty for everyday work
    folders: list[str] = field(default_factory=list)
    reads: list[str] = field(default_factory=list)
    writes: list[str] = field(default_factory=list)
    removes: list[str] = field(default_factory=list)
    from_the_top: list[str] = field(default_factory=list)  # read, and relative to the top of the git repository

    @property
    def prefix(self) -> str:
        return "" if self.is_general or self.concern else " ".join(self.names)


class NotEveryday(Exception):
    pass


@cache
def _known() -> dict[str, Any]:
    text = Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8")
    known = yaml.load(text, Loader=yaml.BaseLoader)
    programs = {
        name.strip(): entry | {"family": family}
        for family, entries in known.pop("programs").items()
        for names, entry in entries.items()
        for name in names.split(",")
    }
    concerns = {name.strip(): text for text, names in known.pop("concerns").items() for name in names.split(",")}
    word_lists = {name: text.split() for name, text in known.items()}
    return word_lists | {"programs": programs, "concerns": concerns}


def use_of(settings: list[str], words: list[str]) -> Use:
    use = Use()
    try:
        _run(use, words)
        _settings(use, settings)
    except NotEveryday as error:
        use.concern = str(error)
        _guess_paths(use, words)
    return use


def _settings(use: Use, settings: list[str]) -> None:
    for setting in settings:
        name, _, value = setting.partition("=")
        if name not in _known()["settings"] or _alarming([value]):
            raise NotEveryday(f"sets `{name}`, which can change what runs")
        use.reads.append(value)
        if name == "PYTHONPATH":
            use.runs_own_code = True


def _run(use: Use, words: list[str], family: str = "") -> None:
    program, *arguments = words
    folder, slash, name = program.rpartition("/")
    key = re.sub(r"(?<=^python)[\d.]+", "", name)
    entry = _known()["programs"].get(key)
    if slash and not (entry and SYSTEM_PROGRAMS.fullmatch(folder + slash)):
        use.runs_own_code = True
        if entry and entry.get("wrapper"):
            use.reads.append(program)
        elif not (entry and OWN_PROGRAMS.fullmatch(folder + slash)):
            _script(use, words)
            return
    if not entry or family not in ("", entry["family"]):
        raise _unknown(key)
    if not entry.get("unnamed"):
        use.names.append(name)
    _follow(use, key, arguments)


def _follow(use: Use, key: str, arguments: list[str]) -> None:
    entry = _known()["programs"][key]
    then = entry.get("then", "reads")
    if arguments in (["--version"], ["--help"], [entry.get("version")]):
        use.only_reads = arguments != ["--help"] or "only_reads" in entry
        use.is_general = True
        return
    try:
        given = split_options(entry.get("options", ""), arguments, until_operand=then in LEADS_ON)
    except UnknownOption as error:
        raise NotEveryday(f"gives `{key}` the option `{error}`, which is not known to be safe") from error
    use.reads += given.reads
    use.writes += given.writes
    use.folders += given.folders
    operands = given.operands
    use.only_reads = "only_reads" in entry
    use.only_creates = "only_creates" in entry
    if entry["family"] == "git":
        use.from_the_top += _from_the_top(entry, given)
    lacks_an_option = "needs" in entry and not given.options & set(entry["needs"].split())
    if then in LEADS_ON and operands:
        LEADS_ON[then](use, key, operands)
    elif then in LEADS_ON or lacks_an_option:
        raise _unknown(key)
    elif "only" in entry and not (operands and re.fullmatch(entry["only"], operands[0])):
        raise _unknown(" ".join([key, *operands[:1]]))
    elif then == "pattern" and given.options & INSTEAD_OF_A_PATTERN:
        use.reads += operands
    else:
        _operands(use, key, then, operands)


def _from_the_top(entry: dict[str, Any], given: Given) -> list[str]:
    """Wherever git runs, `add -A` and `:(top)x` reach the whole repository, and `HEAD:x` starts at its top."""
    takes_all = given.options & set(entry.get("takes_all", "").split()) and not given.operands
    if takes_all or any(word.startswith(":") for word in given.operands):
        return ["."]
    in_commits = [word.partition(":")[2] for word in given.operands if ":" in word]
    return [path for path in in_commits if not path.startswith(("./", "../"))]


def _operands(use: Use, key: str, then: str, operands: list[str]) -> None:
    if then == "reads":
        use.reads += operands
    elif then == "writes":
        use.writes += operands
    elif then == "tasks":
        _everyday_names(key, operands)
        use.names += operands
        use.is_general = not operands
    elif then == "pattern":
        use.reads += operands[1:]
    elif then != "text" and operands:
        raise _unknown(f"{key} {operands[0]}")


def _subcommand(use: Use, key: str, words: list[str]) -> None:
    programs = _known()["programs"]
    subcommand = f"{key} {words[0]}"
    otherwise = programs[key].get("otherwise")
    if subcommand in programs:
        use.names.append(words[0])
        _follow(use, subcommand, words[1:])
    elif otherwise:
        LEADS_ON[otherwise](use, key, words)
    else:
        raise _unknown(subcommand)


def _launched(use: Use, key: str, words: list[str]) -> None:
    entry = _known()["programs"][key]
    if "after" in entry:
        if not (re.fullmatch(entry["after"], words[0]) and words[1:]):
            raise _unknown(key)
        words = words[1:]
    if "unnamed" not in entry:
        use.runs_own_code = True
    _run(use, words, entry.get("launches", ""))


def _task(use: Use, key: str, words: list[str]) -> None:
    entry = _known()["programs"][key]
    program = _known()["programs"].get(words[0])
    if program and program["family"] == entry.get("launches"):
        _launched(use, key, words)
        return
    _everyday_names(key, words[:1])
    use.names.append(words[0])
    _free_arguments(use, words[1:])


def _script(use: Use, words: list[str]) -> None:
    script, *arguments = words
    use.reads.append(script)
    use.names.append(script)
    use.runs_own_code = True
    stem = PurePosixPath(script).stem
    if stem in _known()["dispatchers"] and arguments:
        _everyday_names(script, arguments[:1])
        use.names.append(arguments.pop(0))
    elif stem in _known()["mains"] and not _alarming([script]):
        use.is_general = True
        if arguments:
            raise _unknown(f"{script} {arguments[0]}")
    elif _alarming([script]) or not _names_a_task(stem):
        raise NotEveryday(f"runs `{script}`, which is not known to be everyday work")
    _free_arguments(use, arguments)


def _free_arguments(use: Use, arguments: list[str]) -> None:
    """A project's own script gets files, and only those options that test runners and linters have in common."""
    allowed = " ".join(_known()["common_options"])
    try:
        given = split_options(allowed, [word for word in arguments if word != "--"])
    except UnknownOption as error:
        raise NotEveryday(f"passes on the option `{error}`, which is not known to be safe") from error
    bare_words = [word for word in given.operands if not re.search(r"[./]", word)]
    alarming = _alarming(bare_words)
    if alarming:
        raise NotEveryday(f"passes on `{alarming}`, which is not everyday work")
    use.reads += given.reads
    if given.options & {"--fix", "--write"}:
        use.writes += given.operands
    else:
        use.reads += given.operands


def _everyday_names(key: str, tasks: list[str]) -> None:
    for task in tasks:
        if not re.fullmatch(r"[\w:.-]+", task) or _alarming([task]) or not _names_a_task(task):
            raise _unknown(f"{key} {task}")


def _names_a_task(word: str) -> bool:
    return not _pieces([word]).isdisjoint(_known()["tasks"])


def _pieces(words: list[str]) -> set[str]:
    return {piece.lower() for word in words for piece in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", word)}


def _alarming(words: list[str]) -> str:
    patterns = _known()["alarming"]
    for piece in sorted(_pieces(words)):
        if any(fnmatchcase(piece, pattern) for pattern in patterns):
            return piece
    return ""


def _unknown(what: str) -> NotEveryday:
    concerns = _known()["concerns"]
    concern = concerns.get(what) or concerns.get(what.partition(" ")[0])
    return NotEveryday(concern or f"runs `{what}`, which is not known to be everyday work")


def _guess_paths(use: Use, words: list[str]) -> None:
    """For the record and for roles: the command needs care whatever these are."""
    operands = [word for word in words[1:] if not word.startswith("-")]
    match PurePosixPath(words[0]).name:
        case "rm" | "rmdir" | "unlink" | "shred":
            use.removes += operands
        case "mv":
            use.removes += operands[:-1]
            use.writes += operands[-1:]
        case "cp" | "ln" | "install" | "rsync":
            use.reads += operands[:-1]
            use.writes += operands[-1:]
        case "tee" | "truncate":
            use.writes += operands
        case _:
            use.reads += [word for word in operands if not re.search(r"\s|://", word)]


# After these come the words of another command, so options are read only up to the first operand.
LEADS_ON = {
    "subcommand": _subcommand,
    "command": _launched,
    "task": _task,
    "script": lambda use, key, words: _script(use, words),
}
