"""Writing stored files back into a folder, and moving files out of one without losing them."""

import re
import shutil
import stat
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from uuid import uuid4

from agents.runner.git.checkpoints.snapshots import is_file
from agents.runner.git.checkpoints.store import PLAIN_MODES, Entry, Store, mode_in

ASIDE = "set-aside"


def put_back(
    store: Store,
    top: Path,
    entries: Mapping[str, Entry],
    private: Collection[str] = (),
    line_ends: Mapping[str, bytes] | None = None,
) -> list[str]:
    """Each file changes whole or not at all. Returns the paths where some other file or folder is in the way."""
    with _checked_out(store, top, entries) as made:
        for path, end in (line_ends or {}).items():
            if mode_in(entries[path]) in PLAIN_MODES and b"\0" not in (text := (made / path).read_bytes()):
                (made / path).write_bytes(re.sub(rb"\r?\n", end, text))
        for path, entry in entries.items():
            if not entry and is_file(top, path):
                (top / path).unlink()
                _remove_empty_folders(top, path)
        blocked = []
        for path in filter(entries.get, entries):
            if _make_room(top, path):
                _replace(top / path, made / path, is_private=path in private)
            else:
                blocked.append(path)
        return blocked


def unrecorded(store: Store, top: Path, entries: Mapping[str, Entry]) -> tuple[list[str], dict[str, bytes]]:
    """What git's filters leave out of these files' entries.

    First the files that hold more, such as a notebook's output. Then the line ends of those that git would convert.
    """
    plain = {path: entry for path, entry in entries.items() if mode_in(entry) in PLAIN_MODES}
    fuller = []
    line_ends = {}
    with _checked_out(store, top, plain) as made:
        for path in plain:
            real, recorded = (top / path).read_bytes(), (made / path).read_bytes()
            if real.splitlines() != recorded.splitlines():
                fuller.append(path)
            elif real != recorded:
                line_ends[path] = b"\r\n" if b"\r\n" in real else b"\n"
    return fuller, line_ends


def set_aside(store: Store, top: Path, paths: Iterable[str], *, as_copies: bool = False) -> Path:
    """Returns the folder that they are moved to, which is kept as long as checkpoints are."""
    folder = store.path / ASIDE / str(time.time_ns())
    for path in paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        if as_copies:
            shutil.copy2(top / path, folder / path, follow_symlinks=False)
        else:
            shutil.move(top / path, folder / path)
            _remove_empty_folders(top, path)
    return folder


@contextmanager
def _checked_out(store: Store, top: Path, entries: Mapping[str, Entry]) -> Iterator[Path]:
    with store.index_of(top, entries) as index, store.scratch() as made:
        store.git_in(top, "checkout-index", "--all", f"--prefix={made}/", index=index)
        yield made


def _make_room(top: Path, path: str) -> bool:
    parents = [top / parent for parent in PurePosixPath(path).parents[:-1]]
    if any(parent.is_symlink() or parent.is_file() for parent in parents):
        return False
    file = top / path
    if file.is_dir() and not file.is_symlink():
        inside = list(file.rglob("*"))
        if not all(one.is_dir() and not one.is_symlink() for one in inside):
            return False
        shutil.rmtree(file)
    file.parent.mkdir(parents=True, exist_ok=True)
    return True


def _replace(file: Path, new: Path, *, is_private: bool) -> None:
    if file.is_file() and not (file.is_symlink() or new.is_symlink()):
        # Git knows only whether a file is a program, and a private file must stay private.
        access = stat.S_IMODE(file.stat().st_mode) & 0o666
        is_program = new.stat().st_mode & stat.S_IXUSR
        new.chmod(access | (access & 0o444) >> 2 if is_program else access)
    if is_private and not new.is_symlink():
        new.chmod(new.stat().st_mode & stat.S_IRWXU)
    beside = file.with_name(f".voicedev-{uuid4().hex}")  # the store may be on another disk
    shutil.move(new, beside)
    beside.replace(file)


def _remove_empty_folders(top: Path, path: str) -> None:
    with suppress(OSError):
        for parent in PurePosixPath(path).parents[:-1]:
            (top / parent).rmdir()
