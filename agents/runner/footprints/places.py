"""Where paths lead. A name is relative to the project if the place is inside it, and absolute otherwise."""

import glob
import os
import re
from itertools import islice
from pathlib import Path

from agents.runner.footprints.syntax import Unreadable, Word

MOST_MATCHES = 500
MOST_STEPS = 8000  # folders and files on the way to all that one command's words may mean


def is_outside(name: str) -> bool:
    return name.startswith(("/", "~"))


class Places:
    def __init__(self, project: str, *, on_disk: bool) -> None:
        self._on_disk = on_disk
        self.project = self.real(project)
        self.links: dict[str, str] = {}
        self._steps = 0

    def real(self, path: str) -> str:
        path = path.replace("\0", "\N{REPLACEMENT CHARACTER}")
        return os.path.realpath(path) if self._on_disk else os.path.normpath(path)

    def name(self, path: str) -> str:
        inside = os.path.commonpath([self.project, path]) == self.project
        return os.path.relpath(path, self.project) if inside else path

    def repository_of(self, folder: str) -> str:
        """Its top, which is above the project if that is one part of a repository."""
        path = Path(self.real(folder))
        levels = (path, *path.parents) if self._on_disk else ()
        return next((str(level) for level in levels if os.path.lexists(level / ".git")), self.project)

    def meanings(self, path: str) -> list[str]:
        """`link/..` is one place to the system, and another to a program that tidies the path first."""
        return list(dict.fromkeys([self.real(path), self.real(os.path.normpath(path))]))

    def entered(self, path: str, folders: list[str]) -> list[str]:
        """Where `cd` may end up. A shell remembers the way that it came, so that is kept too."""
        ways = []
        for folder in folders:
            joined = str(Path(folder, self._at_home(path)))
            ways += [os.path.normpath(joined), self.real(joined)]
        return list(dict.fromkeys(ways))

    def names(self, path: str, folders: list[str]) -> list[str]:
        """Every name of what the path may mean: as it is written, and where its links lead."""
        path = self._at_home(path)
        if path.startswith("~"):
            return [path]
        names = []
        for folder in folders:
            joined = str(Path(folder, path))
            written = self.name(os.path.normpath(joined))
            for meant in map(self.name, self.meanings(joined)):
                # A way in from outside, such as /tmp on a Mac, is only another name for the project.
                if written != meant and not is_outside(written):
                    self.links[written] = meant
                    names.append(written)
                names.append(meant)
        return names

    def names_in(self, word: str, folders: list[str]) -> list[str]:
        """A program may find paths inside a word, as in `HEAD:.env`, `xml:out.xml` or `@arguments`."""
        pieces = [piece for piece in re.split("[:=,@]", word) if piece not in ("", word)]
        self._count([word, *pieces], folders)
        telling = []
        for piece in pieces:
            # A piece with no folder, dot or home in it adds nothing unless it is a link.
            telling += [name for name in self.names(piece, folders) if name != piece or "." in name]
        return self.names(word, folders) + telling

    def expanded(self, words: list[Word], folders: list[str]) -> list[str]:
        """A pattern stays before its matches, as a shell passes it on when there are none."""
        return [text for word in words for text in (word.text, *self._matches(word, folders))]

    def _matches(self, word: Word, folders: list[str]) -> list[str]:
        if not (word.is_pattern and self._on_disk):
            return []
        self._count([word.text], folders)
        if any(map(is_outside, self.names(word.text, folders))):
            return []
        # Shells differ over brackets, and a star matches all that any of them would.
        # `Path.glob` would match hidden files.
        pattern = re.sub(r"\[[^/]*\]", "*", self._at_home(word.text))
        matches = (match for folder in folders for match in glob.iglob(pattern, root_dir=folder))  # noqa: PTH207
        found = sorted(islice(matches, MOST_MATCHES + 1))
        if len(found) > MOST_MATCHES:
            raise Unreadable("has a wildcard that matches too many files to check")
        self._count(found, folders)
        return found

    def _count(self, paths: list[str], folders: list[str]) -> None:
        """Words, their pieces, their matches and the possible folders multiply."""
        self._steps += len(folders) * sum(path.count("/") + 1 for path in paths)
        if self._steps > MOST_STEPS:
            raise Unreadable("names too many files to check")

    def _at_home(self, path: str) -> str:
        if self._on_disk and path.partition("/")[0] == "~":
            return str(Path.home()) + path[1:]
        return path
