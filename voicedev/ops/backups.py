"""A backup is a zip file with the SQLite database and the files that the user wrote. Worktrees are not in it."""

import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from contextlib import closing
from datetime import datetime
from pathlib import Path

from django.db import connection

from voicedev.environment import SetupError, home
from voicedev.server import instance

DATABASE = "voicedev.sqlite3"
RESTORED = "restored"  # a file that is there until the restored work has been put on hold
FILES = ("secret_key", ".env", "providers.toml", "connections.toml")


def named(reason: str) -> Path:
    folder = home() / "backups"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder / f"{datetime.now():%Y%m%d-%H%M%S-%f}-{reason}.zip"


def write(target: Path) -> None:
    """Safe while Voice Dev runs."""
    source = _database()
    if not source.exists():  # SQLite would make it readable by other users
        connection.ensure_connection()
    if target.exists():
        raise SetupError(f"{target} already exists.")
    try:
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            snapshot = Path(scratch, DATABASE)
            _copy(source, snapshot)
            partial = Path(scratch, "backup")
            _zip(partial, [snapshot, *(home() / name for name in FILES)])
            partial.chmod(0o600)
            partial.rename(target)
    except (OSError, sqlite3.Error) as error:
        raise SetupError(f"The backup could not be written to {target}: {error}") from error


def restore(source: Path) -> Path:
    """Returns where what it replaced was put."""
    database = _database()
    if instance.supervisor():
        raise SetupError("Voice Dev is running. Stop it with `voicedev down` first.")
    with instance.claim_home(), tempfile.TemporaryDirectory(dir=home()) as scratch:
        try:
            _unpack(source, Path(scratch))
        except (OSError, KeyError, zipfile.BadZipFile, zlib.error, sqlite3.Error) as error:
            raise SetupError(f"{source} is not a usable backup, so nothing was changed: {error}") from error
        # Moved, not backed up: what is being replaced may be too damaged to read.
        aside = named("before-restore").with_suffix("")
        aside.mkdir()
        (home() / RESTORED).touch()
        places = {DATABASE: database} | {name: home() / name for name in FILES}
        journals = [Path(f"{database}-wal"), Path(f"{database}-shm")]
        for old in [*places.values(), *journals]:
            if old.exists():
                shutil.move(old, aside / old.name)
        for file in Path(scratch).iterdir():
            if file.name in places:
                file.chmod(0o600)
                shutil.move(file, places[file.name])
        return aside


def _database() -> Path:
    if connection.vendor != "sqlite":
        raise SetupError("This works only with the embedded database. For PostgreSQL, use pg_dump and pg_restore.")
    return Path(connection.settings_dict["NAME"])


def _zip(target: Path, files: list[Path]) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in files:
            if file.exists():
                archive.write(file, file.name)


def _unpack(source: Path, folder: Path) -> None:
    """Takes only the files that a backup should hold, and checks the database."""
    with zipfile.ZipFile(source) as archive:
        included = set(FILES).intersection(archive.namelist())
        archive.extractall(folder, [DATABASE, *included])
    with closing(sqlite3.connect(folder / DATABASE)) as database:
        database.execute("SELECT count(*) FROM django_migrations")
        if database.execute("PRAGMA quick_check").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("its database is damaged")


def _copy(source: Path, target: Path) -> None:
    with closing(sqlite3.connect(source, timeout=20)) as original, closing(sqlite3.connect(target)) as copy:
        original.backup(copy)
