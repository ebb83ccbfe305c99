"""A scratch PostgreSQL server. With TEST_DATABASE=postgres, every stack gets a database on it."""

import atexit
import os
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from uuid import uuid4

from tests.support.waiting import free_port


def is_wanted():
    return os.environ.get("TEST_DATABASE") == "postgres"


def programs():
    found = shutil.which("initdb") or next(iter(Path("/usr/lib/postgresql").glob("*/bin/initdb")), None)
    return found and Path(found).parent


@cache
def _server():
    folder, port = tempfile.mkdtemp(), free_port()
    as_user = {"user": "nobody"} if os.geteuid() == 0 else {}  # it refuses to run as root
    if as_user:
        shutil.chown(folder, "nobody")

    def run(program, *arguments):
        subprocess.run(
            [programs() / program, "-D", folder, *arguments], check=True, cwd="/", stdout=subprocess.DEVNULL, **as_user
        )

    run("initdb", "--auth=trust", "--username=voicedev", "--encoding=UTF8", "--no-sync")
    run("pg_ctl", "start", "-l", f"{folder}/log", "-o", f"-p {port} -k {folder} -h 127.0.0.1 -N 200")
    atexit.register(lambda: (run("pg_ctl", "stop", "-m", "immediate"), shutil.rmtree(folder)))
    return f"postgres://voicedev@127.0.0.1:{port}"


def new_database():
    import psycopg

    with psycopg.connect(f"{_server()}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {(name := f'd{uuid4().hex}')}")
    return f"{_server()}/{name}"
