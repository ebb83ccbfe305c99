"""Events that wait on disk for the hub. Each keeps its number, so that sending it twice does no harm."""

import json
import sqlite3
from pathlib import Path
from typing import Any

from agents.runner.protocol import Event

BATCH_EVENTS = 200
BATCH_BYTES = 2**20


class Spool:
    def __init__(self, file: Path) -> None:
        file.touch(mode=0o600)
        self._db = sqlite3.connect(file)
        self._db.executescript(
            """PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;
            CREATE TABLE IF NOT EXISTS events (seq INTEGER PRIMARY KEY AUTOINCREMENT, work_id TEXT, event TEXT)"""
        )

    def add(self, events: list[Event]) -> None:
        with self._db:
            rows = [(event.work_id, json.dumps(event.dump())) for event in events]
            self._db.executemany("INSERT INTO events (work_id, event) VALUES (?, ?)", rows)

    def oldest(self) -> list[dict[str, Any]]:
        rows = self._db.execute("SELECT seq, event FROM events ORDER BY seq LIMIT ?", [BATCH_EVENTS])
        batch = []
        size = 0
        for seq, event in rows.fetchall():
            if size > BATCH_BYTES:
                break
            batch.append(json.loads(event) | {"seq": seq})
            size += len(event)
        return batch

    def delivered(self, seq: int) -> None:
        with self._db:
            self._db.execute("DELETE FROM events WHERE seq <= ?", [seq])

    def work_ids(self) -> set[str]:
        return {work_id for (work_id,) in self._db.execute("SELECT DISTINCT work_id FROM events")}
