import resource
import sqlite3
import zipfile
from contextlib import closing

import psutil

from tests.support.client import prompts, script
from tests.support.waiting import until
from voicedev.server.supervisor import LOG_BYTES


def test_a_backup_taken_while_running_is_restored_whole(own_stack):
    user = own_stack.start().user()
    socket = user.socket()
    socket.say("remember that we back up on Mondays")
    own_stack.django(f"User.objects.get(username={user.name!r}).examples.create(said='how goes it', intent='status')")
    socket.note("user_audio_note", b"a recording")
    note = socket.await_row(kind="user", status="failed")

    backup = own_stack.run("backup").stdout.strip()
    socket.say("remember that we came too late")

    assert "Stop it" in own_stack.run("restore", backup).stderr
    own_stack.stop()
    assert "nothing was changed" in own_stack.run("restore", str(own_stack.home / "providers.toml")).stderr
    (own_stack.home / "voicedev.sqlite3").write_bytes(b"ruined")
    assert own_stack.run("restore", backup).returncode == 0
    own_stack.start()
    assert user.tool("recall")["memories"] == ["we back up on Mondays"]
    assert "how goes it" in user.http.get("/memory").text
    assert user.http.get(f"/attachments/{note['data']['voice']}").content == b"a recording"


def test_a_backup_is_taken_before_a_migration_and_only_then(own_stack):
    own_stack.run("token")
    own_stack.run("token")
    assert not list(own_stack.home.glob("backups/*"))
    own_stack.run("migrate", "routing", "zero")

    own_stack.run("token")

    [backup] = own_stack.home.glob("backups/*before-upgrade.zip")
    assert "voicedev.sqlite3" in zipfile.ZipFile(backup).namelist()
    assert own_stack.django("result = Exchange.objects.count()") == 0


def test_grants_of_format_1_keep_their_meaning_in_their_own_project(own_stack):
    user, project = own_stack.start().user(), own_stack.project()
    own_stack.stop()
    assert own_stack.run("migrate", "agents", "0001").returncode == 0
    with closing(sqlite3.connect(own_stack.home / "voicedev.sqlite3")) as database, database:
        database.executemany(
            "INSERT INTO agents_grant (owner_id, machine_id, directory, kind, subject, created_at) "
            "SELECT u.id, m.id, ?, ?, ?, '2026-01-01' FROM auth_user u, agents_machine m WHERE u.username = ?",
            [
                (str(project), kind, subject, user.name)
                for kind, subject in (("execute", "pytest"), ("execute", "npm install"), ("edit", ""))
            ],
        )
    own_stack.start()
    edit = ["ask", "Edit", None, {"kind": "edit", "locations": [{"path": "a.py"}]}]
    elsewhere = {"kind": "execute", "rawInput": {"command": "npm install", "cwd": str(project.parent)}}

    assert user.wait(user.spawn(project, script(["ask", "pytest"], ["ask", "npm install"], edit)))["state"] == "idle"
    for step in (["ask", "pytest -x"], ["ask", "cat a.py"], ["ask", "npm install", None, elsewhere]):
        assert user.wait(user.spawn(project, script(step)))["state"] == "waiting"


def test_a_disk_that_takes_no_more_gives_an_error_and_no_corruption_and_logs_rotate(own_stack):
    user, project = own_stack.start().user(), own_stack.project()
    socket = user.socket()
    user.wait(agent := user.spawn(project))
    web, unlimited = own_stack.part("web"), resource.RLIM_INFINITY

    web.rlimit(psutil.RLIMIT_FSIZE, (4096, unlimited))  # every write beyond this place in a file fails
    refusal = socket.request("send_agent_message", id="once", agentId=agent, text="Hello")
    web.rlimit(psutil.RLIMIT_FSIZE, (unlimited, unlimited))

    assert (refusal["code"], "disk is full" in refusal["message"]) == ("disk_full", True)
    assert socket.request("send_agent_message", id="once", agentId=agent, text="Hello")["type"] == "ack"
    assert user.wait(agent)["reply"] == "Echo: Hello" and prompts(project) == ["Hello"]
    with closing(sqlite3.connect(own_stack.home / "voicedev.sqlite3")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]

    with (log := own_stack.home / "logs/web.log").open("ab") as file:
        file.write(b"." * LOG_BYTES + b"\n")
    until(lambda: log.stat().st_size < 1000 and log.with_suffix(".log.1").stat().st_size > LOG_BYTES)
