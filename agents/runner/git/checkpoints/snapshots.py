"""A folder's files as one tree. Those of a submodule, or of any repository inside it, are there as plain files."""

import os
import stat
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from agents.runner.git.checkpoints.store import Entry, Store, entry_of
from agents.runner.git.cli import GITLINK, as_fields, fields_of, git, is_top, maybe, run

LARGE = 5 * 2**20
STATUS = ("status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching")
FOLDER_MODE = "040000"
KNOWN_TREES = 20


@dataclass
class Snapshot:
    tree: str = ""
    head: str = ""  # the commit that was checked out
    ignored: list[str] = field(default_factory=list)  # files and folders that are not in the tree
    large: list[str] = field(default_factory=list)  # untracked files whose size and time stand in for their content
    private: list[str] = field(default_factory=list)  # of those that differ from HEAD, the ones for their owner only
    inner: list[str] = field(default_factory=list)  # the repositories inside it


@dataclass
class Status:
    differing: dict[str, Entry] = field(default_factory=dict)  # from HEAD, each with what the index has
    untracked: set[str] = field(default_factory=set)
    ignored: list[str] = field(default_factory=list)


def status_of(store: Store, top: Path, submodules: str = "dirty") -> Status:
    status = Status()
    for line in fields_of(store.git_in(top, *STATUS, f"--ignore-submodules={submodules}")):
        kind, _, rest = line.partition(" ")
        if kind == "!":
            status.ignored.append(rest.rstrip("/"))
        elif kind == "?":
            status.untracked.add(rest.rstrip("/"))
        elif kind == "1":
            _, _, _, mode, _, _, id, path = rest.split(" ", 7)
            status.differing[path] = entry_of(mode, id)
        elif kind == "u":
            status.differing[rest.split(" ", 9)[-1]] = ""
    return status


def take(store: Store, top: Path, *, without: Collection[str] = (), whole: Collection[str] = ()) -> Snapshot:
    """The files in `whole` are read even if they are large or ignored."""
    status = status_of(store, top)
    commit, _, head = maybe(top, "rev-parse", "HEAD", "HEAD^{tree}").partition("\n")
    links = gitlinks_in(store, head)
    snapshot = Snapshot(head=commit, ignored=[*status.ignored, *without])
    hidden = set(without)
    paths = {path for path in (*status.differing, *status.untracked, *links, *whole) if not is_under(path, hidden)}
    entries = dict.fromkeys(paths, "")
    files = []
    for path in sorted(paths):
        if is_file(top, path):
            files.append(path)
        elif is_top(top / path):
            entries[path] = _inner_tree(store, top, path, snapshot)
        elif path in links:  # git looks into no submodule's folder, whether or not it is checked out
            found = list(_files_under(top, path))
            files += found
            status.untracked.update(found)
    readable = []
    for path in files:
        about = _stat(top / path)
        if not about:
            snapshot.ignored.append(path)
        elif about.st_size > LARGE and path in status.untracked and path not in whole:
            snapshot.large.append(path)
            entries[path] = store.keep(f"\0{about.st_size} {about.st_mtime_ns}")
        else:
            readable.append(path)
            if not about.st_mode & (stat.S_IRWXG | stat.S_IRWXO):
                snapshot.private.append(path)
    snapshot.tree = store.edited(head, entries | _stored(store, top, readable, status))
    return snapshot


def flattened(store: Store, top: Path, commit: str) -> str:
    """A commit's files in the form of a snapshot. It is empty for a submodule that is not checked out."""
    tree = tree_of(store, top, commit)
    links = gitlinks_in(store, tree)
    inner = {path: flattened(store, top / path, id) for path, id in links.items() if is_top(top / path)}
    return store.edited(tree, {path: _folder(store, inner.get(path, "")) for path in links})


def tree_of(store: Store, top: Path, commit: str) -> str:
    """Empty if there is no such commit. The store can read it afterwards."""
    store.borrow(top)
    return maybe(top, "rev-parse", "--verify", "--quiet", f"{commit}^{{tree}}")


def gitlinks_in(store: Store, tree: str) -> dict[str, str]:
    """The commit of each submodule, by its path."""
    known = store.read("gitlinks") or {}
    if tree and tree not in known:  # listing every folder is a fifth of a checkpoint's time
        lines = fields_of(store.git("ls-tree", "-r", "-d", "-z", tree))
        links = (line.partition("\t") for line in lines if line.startswith(GITLINK))
        known[tree] = {path: about.split()[2] for about, _, path in links}
        store.write("gitlinks", dict(list(known.items())[-KNOWN_TREES:]))
    return known.get(tree, {})


def declared_in(top: Path) -> set[str]:
    """The paths of the submodules that `.gitmodules` names."""
    listed = maybe(top, "config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$")
    return {entry.partition("\n")[2] for entry in fields_of(listed)}


def is_under(path: str, places: Collection[str]) -> bool:
    """It is one of the places, or inside one."""
    return bool(places) and any(str(place) in places for place in (path, *PurePosixPath(path).parents))


def is_file(top: Path, path: str) -> bool:
    """Or a link, and not reached through one."""
    file = top / path
    is_direct = not any((top / parent).is_symlink() for parent in PurePosixPath(path).parents[:-1])
    return is_direct and (file.is_symlink() or file.is_file())


def _stat(file: Path) -> os.stat_result | None:
    """None if it cannot be read, or has just gone."""
    try:
        return file.lstat() if file.is_symlink() or os.access(file, os.R_OK) else None
    except OSError:
        return None


def _inner_tree(store: Store, top: Path, path: str, outer: Snapshot) -> Entry:
    hidden = [] if path in declared_in(top) else _ignored_from_outside(top, path)
    inner = take(store, top / path, without=hidden)
    outer.ignored += [f"{path}/{one}" for one in inner.ignored]
    outer.large += [f"{path}/{one}" for one in inner.large]
    outer.inner += [path, *(f"{path}/{one}" for one in inner.inner)]
    return _folder(store, store.edited(inner.tree, dict.fromkeys(hidden, "")))


def _ignored_from_outside(top: Path, folder: str) -> list[str]:
    """An inner repository that is no submodule lands as plain files, so the outer one's rules hold in it."""
    paths = fields_of(git(top / folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))
    feed = as_fields(f"./{folder}/{path}" for path in paths)
    found = run(top, "git", "check-ignore", "--no-index", "-z", "--stdin", feed=feed).stdout
    return [path.removeprefix(f"./{folder}/") for path in fields_of(found)]


def _folder(store: Store, tree: str) -> Entry:
    return f"{FOLDER_MODE} {tree}" if tree and store.git("ls-tree", tree) else ""


def _files_under(top: Path, folder: str) -> Iterator[str]:
    found = [] if (top / folder).is_symlink() else (top / folder).rglob("*")
    paths = (file.relative_to(top) for file in found)
    return (str(path) for path in paths if ".git" not in path.parts and is_file(top, str(path)))


def _stored(store: Store, top: Path, paths: list[str], status: Status) -> dict[str, Entry]:
    """As `git add` would store them, which goes by the index for modes and line ends."""
    if not paths:
        return {}
    with store.index_of(top, {path: status.differing.get(path, "") for path in paths}) as index:
        store.git_in(top, "update-index", "--add", "--remove", "-z", "--stdin", feed=as_fields(paths), index=index)
        lines = fields_of(store.git_in(top, "ls-files", "--stage", "-z", index=index))
    listed = (line.partition("\t") for line in lines)
    entries = {path: about.removesuffix(" 0") for about, _, path in listed}
    store.adopt(entries.values())
    return entries
