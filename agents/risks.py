"""Which requests a lone “yes” must not approve. A doubt counts as a risk: it costs only a longer phrase."""

import re
from pathlib import PurePath

from agents.runner.protocol import Request

LONGEST_READ = 120
MOST_FILES = 3

DESTRUCTIVE = re.compile(
    r"""
      (?<![\w-]) (?: rm | rmdir | unlink | shred | srm | trash | rimraf | truncate | dd | mkfs\S* | wipefs | fdisk
                   | mv | cp | ln | rsync
                   | sudo | doas | su | pkexec | chmod | chown | kill | pkill | killall | shutdown | reboot | eval
                   | dropdb | drop | flush\w* | destroy | delete | del | remove | purge | prune | uninstall | rmi
                   | publish | base64 | xargs ) (?![\w-])
    | rmtree | unlink | --?delete | --remove | --force | --hard | --mirror | --prune
    | --discard | --eval | --in-place
    | \b(?: sed | perl )\b .* \s-\w*i
    | \bgit\b .* \b(?: clean | reset | restore | rebase | checkout | filter-branch | update-ref | reflog | gc
                     | stash\s+clear | (?:branch|tag|switch)\b.*\s-\w*[dfm] | push\b.*\s(?:-\w*[fd]|[+:]\S) )
    | \bcompose\b .* \bdown\b
    # A download or any other output fed to an interpreter, and code that is given inline.
    | \| \s* \S* (?: sh | python[\d.]* | perl | ruby | node | php | env | tee ) \b
    | \b(?: curl | wget )\b .* (?: [|;&] | \s-\w*o | --output )
    | (?: sh | python[\d.]* | perl | ruby | node | php ) \s+ -\w*[cep]\w*\b
    # What the words do not show: substitutions, escapes, quotes inside a word, and overwriting a file.
    | [`$\\] | <\( | \w['"]+\w | (?<!>)>(?![>&]|\s*/dev/null)
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)


def too_long(request: Request) -> bool:
    call = request.call
    return len(call.command) > LONGEST_READ or "\n" in call.command.strip() or len(call.paths) > MOST_FILES


def paths_in(folder: str, paths: list[str]) -> list[str]:
    """Relative to the folder, where they are inside it."""
    return [str(path.relative_to(folder) if path.is_relative_to(folder) else path) for path in map(PurePath, paths)]


def any_hidden(folder: str, paths: list[str]) -> bool:
    """Hidden files configure git and the agents themselves: editing one can amount to running a command."""
    return any(part[0] == "." for path in paths_in(folder, paths) for part in PurePath(path).parts)


def needs_care(request: Request, folder: str) -> bool:
    call = request.call
    if too_long(request) or not request.inside_project or call.kind in ("delete", "move"):
        return True
    if call.kind == "edit" and any_hidden(folder, call.paths):
        return True
    if call.command:
        return bool(DESTRUCTIVE.search(call.command))
    # Nothing that is read out tells what a tool of another kind would do.
    return not (call.kind in ("read", "search", "edit") and call.paths)
