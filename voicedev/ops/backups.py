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
FILES = ("secret_key", ".env", "providers.toml", "connections.toml")


def named(reason: str) -> Path:
    (folder := home() / "backups").mkdir(mode=0o700, exist_ok=True)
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
            _copy(source, Path(scratch, DATABASE))
            with zipfile.ZipFile(
                partial := Path(scratch, "backup"), "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
            ) as archive:
                for file in filter(Path.exists, [Path(scratch, DATABASE), *(home() / name for name in FILES)]):
                    archive.write(file, file.name)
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
            with zipfile.ZipFile(source) as archive:
                archive.extractall(scratch, [DATABASE, *set(FILES).intersection(archive.namelist())])
            with closing(sqlite3.connect(Path(scratch, DATABASE))) as copy:
                copy.execute("SELECT count(*) FROM django_migrations")
                if copy.execute("PRAGMA quick_check").fetchone() != ("ok",):
                    raise sqlite3.DatabaseError("its database is damaged")
        except (OSError, KeyError, zipfile.BadZipFile, zlib.error, sqlite3.Error) as error:
            raise SetupError(f"{source} is not a usable backup, so nothing was changed: {error}") from error
        # Moved, not backed up: what is being replaced may be too damaged to read.
        (aside := named("before-restore").with_suffix("")).mkdir()
        places = {DATABASE: database} | {name: home() / name for name in FILES}
        for old in filter(Path.exists, [*places.values(), Path(f"{database}-wal"), Path(f"{database}-shm")]):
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


def _copy(source: Path, target: Path) -> None:
    with closing(sqlite3.connect(source, timeout=20)) as original, closing(sqlite3.connect(target)) as copy:
        original.backup(copy)
