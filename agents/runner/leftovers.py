"""Which of an agent's processes a turn's commands have left running.

No agent reports this in a form that all share, so it is read from the processes. Agents run each command in a session
of its own, while their helpers, such as MCP servers, stay in theirs.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePath

import psutil

from agents.runner.processes import born_at, family, is_alive

SLACK_SECONDS = 2.0  # between a process's birth and our hearing of its call
SHELLS = ("sh", "bash", "zsh", "dash", "fish")
DETACHES = re.compile(r"(?<![&>|<])&(?![&>])|\b(?:nohup|setsid)\b")
# Tools start these for their own next run, and nobody waits for them to end.
HELPER_DAEMON = re.compile(
    r"""gpg-agent|ssh-agent|keyboxd|dirmngr|dbus-(?:daemon|launch)|\[mux\]|git\S*\ (?:\S+--daemon|gc|maintenance)
      | GradleDaemon|KotlinCompileDaemon|VBCSCompiler|/nodeReuse:true|sccache|watchman|adb\ .*fork-server|dmypy
      | bazel\(|nx/.*daemon|turbo\ .*daemon|eslint_d|prettierd|spring\ (?:server|app)""",
    re.VERBOSE,
)


@dataclass
class Command:
    """A tool call that ran one. Its times are in seconds since the epoch."""

    id: str
    line: str
    began: float
    ended: float | None

    def spans(self, moment: float) -> bool:
        return self.began - SLACK_SECONDS <= moment <= (self.ended or moment) + SLACK_SECONDS


@dataclass
class Leftover:
    command: Command
    label: str
    processes: set[psutil.Process] = field(default_factory=set)
    sessions: set[int] = field(default_factory=set)

    def members(self) -> set[psutil.Process]:
        """With those that were born since the last look."""
        self.processes = family(self.processes.__contains__, self.sessions)
        return self.processes

    @property
    def seems_alive(self) -> bool:
        """Quick. Only `members` can tell that all are gone."""
        return any(map(is_alive, self.processes))


@dataclass
class Seen:
    process: psutil.Process
    born: float
    parent: int
    session: int
    words: list[str]

    @property
    def is_idle_shell(self) -> bool:
        """Some agents keep one for all their commands."""
        program, *arguments = self.words or [""]
        return PurePath(program).name.lstrip("-") in SHELLS and all(word.startswith("-") for word in arguments)


def left_by(commands: list[Command], members: set[psutil.Process], since: float) -> list[Leftover]:
    """At most one for each command, from those of the agent's processes that were born since then."""
    everyone = list(_looked_at(members))
    pids = {seen.process.pid for seen in everyone}
    older_sessions = {seen.session for seen in everyone if seen.born < since}
    found: dict[str, Leftover] = {}
    for group in _groups([seen for seen in everyone if seen.born >= since], older_sessions):
        head = group[0]
        command = _maker_of(group, commands)
        is_orphan = head.parent not in pids
        is_apart = head.session not in older_sessions
        if not command or not (is_apart or is_orphan or command.ended is None):
            continue
        line = " ".join(head.words)
        is_unasked = is_orphan and command.ended is not None and not DETACHES.search(command.line)
        if all(seen.is_idle_shell for seen in group) or (is_orphan and HELPER_DAEMON.search(line)):
            continue
        leftover = found.setdefault(command.id, Leftover(command, line if is_unasked else command.line))
        leftover.processes |= {seen.process for seen in group}
        if is_apart:
            leftover.sessions.add(head.session)
    return list(found.values())


def _looked_at(processes: set[psutil.Process]) -> Iterable[Seen]:
    for process in processes:
        with suppress(psutil.Error, OSError):
            yield Seen(process, born_at(process), process.ppid(), os.getsid(process.pid), process.cmdline())


def _groups(young: list[Seen], older_sessions: set[int]) -> list[list[Seen]]:
    """A new session, or in an older one a process with its descendants. In each, the oldest comes first."""
    groups: dict[int, list[Seen]] = defaultdict(list)
    keys: dict[int, int] = {}
    for seen in sorted(young, key=lambda seen: (round(seen.born, 2), seen.process.pid)):
        is_apart = seen.session not in older_sessions
        keys[seen.process.pid] = seen.session if is_apart else keys.get(seen.parent, seen.process.pid)
        groups[keys[seen.process.pid]].append(seen)
    return list(groups.values())


def _maker_of(group: list[Seen], commands: list[Command]) -> Command | None:
    born = group[0].born
    running = set(_words(" ".join(word for seen in group for word in seen.words)))

    def likeness(command: Command) -> float:
        words = _words(command.line)
        shared = sum(word in running for word in words) / max(len(words), 1)
        return shared if shared >= 0.5 else 0

    def likelihood(command: Command) -> tuple[float, bool, float]:
        distance = max(command.began - born, born - (command.ended or born), 0)
        return likeness(command), command.ended is None, -distance

    in_time = [command for command in commands if command.spans(born)]
    # A runner that was held up hears of a command long after it began.
    heard_late = [command for command in commands if command.began > born and likeness(command)]
    return max(in_time + heard_late, key=likelihood, default=None)


def _words(line: str) -> list[str]:
    return re.findall(r"\w+", line[:10_000])
