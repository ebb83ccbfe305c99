"""A home folder in full use, as a power cut would leave it."""

import base64
import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime, timedelta

import httpx
from scrubbing import dump, new_stack, scrubbed

from chat.tokens import digest
from tests.support.client import script
from tests.support.clients.remote import Remote
from tests.support.stand_ins.model import Step, call
from tests.support.waiting import until

FILES = {
    "secret_key": "a-key-for-this-fixture-and-nothing-else-0123456789abcdef",
    ".env": "# Reached under this name too\nVOICEDEV_HOSTS=desk.example\n",
    "connections.toml": '[knowledge]\ncommand = ["cat"]\nenv = { WIKI = "handbook" }\n',
}
SIGN_INS = {
    "owner": "vd_fixture-owner",
    "guest": "vd_fixture-guest",
    "machine": "vdm_fixture-desk",
    "session": "fixturesessionfixturesession0000",
}
PROJECT = {"a.py": "old\n", ".gitignore": ".agent-log\n"}
PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(20)).decode()
PLAN = {"entries": [{"content": "Read the code", "status": "completed", "priority": "high"}]}
EMPTY_MODELS = """
from django.apps import apps
result = [model.__name__ for model in apps.get_models() if not model.objects.exists()]
"""


def record(folder, target):
    stack = new_stack(folder)
    for name, text in FILES.items():
        (stack.home / name).write_text(text)
    shop = stack.project("shop", PROJECT, commit=True)
    blog = stack.project("blog", PROJECT, commit=True)
    with stack:
        owner, guest = stack.user("owner"), stack.user("guest")
        chats = {"choice": ask_which_project(owner)}
        chats["main"] = new_conversation(owner)
        session = use_the_browser(owner)
        use_the_model(guest, stack.model)
        use_memory(owner, chats["main"], shop)
        use_agents(owner, shop)
        machine = use_a_remote_machine(owner)
        owner.request_of(owner.spawn(blog, script(["ask", "make"]), name="Hazel", worktree=False))
        chats["merge"] = ask_to_merge(owner, shop)
        chats["note"] = new_conversation(owner)
        sql = dump_with_a_waiting_note(owner)
    tokens = {"owner": owner.token, "guest": guest.token, "machine": machine}
    replacements = {digest(token): digest(SIGN_INS[name]) for name, token in tokens.items()}
    sql = scrubbed(sql, stack, replacements | {session: SIGN_INS["session"]})
    files = FILES | {"providers.toml": scrubbed((stack.home / "providers.toml").read_text(), stack) + "\n"}
    manifest = {"at": datetime.now(UTC).isoformat(), "signIns": SIGN_INS, "chats": chats, "project": PROJECT}
    for name, text in (files | {"voicedev.sql": sql, "manifest.json": json.dumps(manifest, indent=2) + "\n"}).items():
        (target / name).write_text(text)
    shutil.copyfile(back_up(stack, files, sql), target / "backup.zip")


def new_conversation(user):
    return user.post("/conversations/new").headers["Location"].rpartition("/")[2]


def ask_which_project(user):
    with user.socket() as socket:
        assert socket.say("The signup form loses its values")["text"].startswith("Which project?")
        return socket.conversation


def use_the_browser(user):
    with httpx.Client(base_url=user.stack.url, trust_env=False) as browser:
        browser.get(user.link(), follow_redirects=True, headers={"User-Agent": "Firefox Linux"})
        browser.headers["X-CSRFToken"] = browser.cookies["voicedev_csrf"]
        lane = {"name": "cheap", "description": "Added in the admin", "primary": "scripted:small"}
        assert browser.post("/admin/agents/lane/add/", data=lane).status_code == 302
        role = {"name": "scribe", "description": "Keeps notes", "lane": "cheap", "policy": '{"read": "allow"}'}
        role |= {"keywords": '["minutes"]', "connections": '["knowledge"]'}
        assert browser.post("/admin/agents/role/add/", data=role).status_code == 302
        assert browser.post("/admin/auth/group/add/", data={"name": "Team"}).status_code == 302
        user.post("/settings/time-zone", time_zone="Europe/Lisbon")
        return browser.cookies["voicedev_session"]


def use_the_model(user, model):
    user.use_model()
    model.on("a poem", Step("Roses are **red**."))
    model.on("my editor", Step(calls=[call("remember", text="The editor is Vim")]), Step(status=401))
    with user.socket() as socket:
        assert socket.say("Write me a poem")["kind"] == "assistant"
        assert socket.say("My editor matters to me, as you may want to know")["kind"] == "error"


def use_memory(user, chat, project):
    with user.socket() as socket:
        socket.say("remember that we deploy on Fridays")
        socket.say("what is 6 times 7")
    user.post(f"/conversations/{chat}/rename", title="Everyday work")
    user.tool("remind", text="Water the plants", at=datetime.now(UTC) + timedelta(hours=1))
    cron = f"0 {(datetime.now(UTC).hour + 6) % 24} * * *"
    user.tool("schedule_task", task=script(["ask", "pytest"]), directory=project, cron=cron)


def use_agents(user, project):
    steps = [["think", "Where to begin?"], ["update", "plan", PLAN], ["tool", "Read a.py", "completed", "old"]]
    atlas = user.spawn(project, script(*steps, ["ask", "pytest"], ["ask", "rm a.py"]), name="Atlas")
    user.answer(user.request_of(atlas), "allow_always")
    user.answer(user.request_of(atlas), "reject_once")
    user.wait(atlas)
    with user.socket() as socket:
        socket.request("send_agent_message", agentId=atlas, text="Look at **this**", images=[PNG])
    user.wait(atlas)
    felix = user.spawn(project, script(["say", "Starting."], ["exit", 3]), name="Felix", worktree=False)
    assert user.wait(felix)["state"] == "failed"
    user.tool("close_agent", agent=felix)


def use_a_remote_machine(user):
    """Oscar's request waits, with a message queued behind it, and so does an errand."""
    remote = Remote(user, "desk").start()
    oscar = user.spawn(remote.project("site"), script(["ask", "npm test"]), name="Oscar", machine="desk")
    user.request_of(oscar)
    user.tool("steer_agent", agent=oscar, text="Then tidy up")
    remote.kill()
    remote.line.close()
    user.await_state(oscar, "offline")
    user.post(f"/agents/{oscar}/configure", model="large")
    return remote.token


def ask_to_merge(user, project):
    chat = new_conversation(user)
    user.wait(user.spawn(project, script(["write", "a.py", "new\n"]), name="Juno", worktree=True))
    with user.socket() as socket:
        assert socket.say("Merge Juno")["text"].endswith("?")
    return chat


def dump_with_a_waiting_note(user):
    """A voice note has its row only until the worker gets to it."""
    stack = user.stack
    worker = stack.part("tasks")
    worker.suspend()
    try:
        with user.socket() as socket:
            socket.note("user_audio_note", b"a recording")
        until(lambda: not stack.django(EMPTY_MODELS), 5, explain=lambda: stack.django(EMPTY_MODELS))
        return dump(stack.home / "voicedev.sqlite3")
    finally:
        worker.resume()


def back_up(stack, files, sql):
    """By the release's `backup`, from the scrubbed files, so the zip holds nothing that they do not."""
    home = stack.folder / "scrubbed"
    home.mkdir()
    for name, text in files.items():
        (home / name).write_text(text)
    with closing(sqlite3.connect(home / "voicedev.sqlite3")) as database:
        database.executescript(sql)
    env = stack.env | {"VOICEDEV_HOME": str(home)}
    return subprocess.check_output([*stack.program, "backup"], env=env, text=True).strip()
