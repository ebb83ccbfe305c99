"""One agent's own git objects. The store borrows the repository's, so it holds only what differs from them."""

import json
import os
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from filelock import FileLock

from agents.runner.git.cli import as_bytes, as_fields, fields_of, git, own_file, run
from agents.runner.protocol import Checkout, RunnerError

Entry = str  # a file's mode and id with a space between them, or empty if there is no such file
Edits = dict[str, tuple[Entry, Entry]]  # by path, what a file was and what it became

PLAIN_MODES = ("100644", "100755")
# An index of ours must neither run the user's hooks nor leave files in their git folder.
OWN_INDEX = ("core.hooksPath=/dev/null", "core.splitIndex=false", "core.fsmonitor=false", "core.sparseCheckout=false")


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._objects: dict[Path, str] = {}

    @classmethod
    def of(cls, checkout: Checkout) -> Self:
        """A program that has no `Host` names no folder, and gets one in the repository's git folder."""
        store = cls(Path(checkout.store or own_file(Path(checkout.repository), "voicedev") / checkout.id))
        store.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        return store

    def lock(self, name: str) -> FileLock:
        return FileLock(self.path / f"{name}.lock", thread_local=False)

    def read(self, name: str) -> Any:
        try:
            return json.loads((self.path / f"{name}.json").read_text())
        except FileNotFoundError:
            return None

    def write(self, name: str, value: object) -> None:
        partial = self.path / f"{name}.{os.getpid()}-{threading.get_ident()}"
        partial.write_text(json.dumps(value))
        partial.replace(self.path / f"{name}.json")

    def drop(self, name: str) -> None:
        (self.path / f"{name}.json").unlink(missing_ok=True)

    def git(self, *arguments: str, feed: str = "") -> str:
        return git(self.path, "--git-dir=.", *arguments, feed=feed)

    def git_in(self, top: Path, *arguments: str, feed: str = "", index: Path | None = None) -> str:
        """With that folder's settings and filters, but whatever git or Git LFS stores is stored here."""
        env = {
            "GIT_OBJECT_DIRECTORY": str(self.path / "objects"),
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": self.borrow(top),  # Git LFS finds the repository's files by this
        }
        settings = [f"lfs.storage={self.path / 'lfs'}", "core.safecrlf=false"]
        if index:
            env["GIT_INDEX_FILE"] = str(index)
            settings += OWN_INDEX
        options = [word for setting in settings for word in ("-c", setting)]
        return git(top, *options, *arguments, env=env, feed=feed)

    def borrow(self, top: Path) -> str:
        """Makes that repository's objects readable here, and returns their folder."""
        if top not in self._objects:
            hashing, objects = git(top, "rev-parse", "--show-object-format", "--git-path", "objects").split("\n", 1)
            self._objects[top] = str((top / objects).resolve())
            self._add_alternate(self._objects[top], hashing)
        return self._objects[top]

    def _add_alternate(self, objects: str, hashing: str) -> None:
        listing = self.path / "objects/info/alternates"
        with self.lock("objects"):
            if not listing.exists():
                self.git("init", "--bare", "--template=", f"--object-format={hashing}")
                listing.touch()
            line = as_bytes(f"{objects}\n")
            if line not in listing.read_bytes().splitlines(keepends=True):
                with listing.open("ab") as file:
                    file.write(line)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.path, prefix="scratch-") as folder:
            yield Path(folder)

    @contextmanager
    def index_of(self, top: Path, entries: Mapping[str, Entry]) -> Iterator[Path]:
        """An index with only these files, which is quick however large the repository is."""
        with self.scratch() as folder:
            lines = [f"{entry}\t{path}" for path, entry in entries.items() if entry]
            self.git_in(top, "update-index", "-z", "--index-info", feed=as_fields(lines), index=folder / "index")
            yield folder / "index"

    def edited(self, tree: str, entries: Mapping[str, Entry]) -> str:
        """The tree with these entries. `fast-import` reads only the folders that change, where an index has all."""
        if tree and not entries:
            return tree
        removals = [f"D {_quoted(path)}" for path, entry in entries.items() if not entry]
        writes = [f"M {entry} {_quoted(path)}" for path, entry in entries.items() if entry]
        start = [f'M 040000 {tree} ""'] if tree else []
        commit = ["commit refs/heads/unused", "committer Voice Dev <> 0 +0000", "data 0", *start, *removals, *writes]
        commands = "\n".join([*commit, 'ls ""', "", "reset refs/heads/unused", "", ""])
        # As loose objects they have an age, by which they are pruned.
        listed = self.git("-c", "fastimport.unpackLimit=1000000", "fast-import", "--quiet", feed=commands)
        return listed.split()[2]

    def differences(self, old: str, new: str) -> Edits:
        if old == new:
            return {}
        fields = fields_of(self.git("diff-tree", "-r", "-z", "--no-renames", old, new))
        edits = {}
        for about, path in zip(fields[::2], fields[1::2], strict=True):
            old_mode, new_mode, old_id, new_id, _ = about.removeprefix(":").split()
            edits[path] = (entry_of(old_mode, old_id), entry_of(new_mode, new_id))
        return edits

    def content(self, entry: Entry) -> str:
        found = run(self.path, "git", "--git-dir=.", "cat-file", "blob", id_in(entry))
        if found.returncode:
            raise RunnerError("A checkpoint needs a file that git has since cleaned out of the repository.")
        return found.stdout

    def adopt(self, entries: Iterable[Entry]) -> None:
        """Copies those that were only borrowed: the repository forgets a file that was staged, and never committed."""
        objects = self.path / "objects"
        borrowed = [id for id in map(id_in, entries) if not (objects / id[:2] / id[2:]).exists()]
        if not borrowed:
            return
        pack = run(self.path, "git", "--git-dir=.", "pack-objects", "--stdout", feed="\n".join([*borrowed, ""]))
        with self.scratch() as folder:
            apart = {"GIT_OBJECT_DIRECTORY": str(folder)}  # as git writes nothing that it can already read
            git(self.path, "--git-dir=.", "unpack-objects", env=apart, feed=pack.stdout)
            for file in folder.glob("??/*"):
                (objects / file.parent.name).mkdir(exist_ok=True)
                file.replace(objects / file.parent.name / file.name)

    def keep(self, content: str, mode: str = PLAIN_MODES[0]) -> Entry:
        return f"{mode} {self.git('hash-object', '-w', '--stdin', feed=content)}"


def entry_of(mode: str, id: str) -> Entry:
    return f"{mode} {id}" if int(mode) else ""


def mode_in(entry: Entry) -> str:
    return entry.partition(" ")[0]


def id_in(entry: Entry) -> str:
    return entry.partition(" ")[2]


def _quoted(path: str) -> str:
    escaped = "".join(f"\\{byte:03o}" for byte in os.fsencode(path))
    return f'"{escaped}"'
