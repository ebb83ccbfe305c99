"""runner/ holds what 2bab6e9's `voicedev runner` sent and received, and its spool. recorder/ made it.

Each line of calls.jsonl is one call of the runner, or something that the user did meanwhile.
"""

import json
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.client import User
from tests.support.clients.remote import Remote

RECORDING = Path(__file__).with_name("runner")
ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def check_shape(old, new, place="answer"):
    """Every key that the old runner got is still there, with its type. Keys may be added."""
    assert type(new) is type(old), f"{place} was {old!r}, and is {new!r}"
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in new, f"{place} has lost {key}"
            check_shape(value, new[key], f"{place}.{key}")
    elif isinstance(old, list) and old:
        for item in new:
            check_shape(old[0], item, f"{place}[]")


class Replay:
    """Plays both the runner and the user. Today's hub makes other ids, which replace the recorded ones."""

    def __init__(self, user, token):
        self.user = user
        self.machine = User(user.stack, "desk", token).http
        self.agent = ""
        self.ids = {}
        self.early_work = []

    def translated(self, text):
        return ID.sub(lambda match: self.ids.get(match[0], match[0]), text)

    def play(self, lines):
        actions = []
        # The user has a thread, as some of their actions wait for the runner.
        with ThreadPoolExecutor(1) as users_thread:
            for line in lines:
                step = json.loads(self.translated(line))
                if "user" in step:
                    actions.append(users_thread.submit(self.act, step))
                elif step["method"] == "POST":
                    self.post(step)
                elif step["status"] == 200:
                    self.take_work(step)
        for action in actions:
            action.result()

    def act(self, step):
        if step["user"] == "tool":
            self.user.tool(step["name"], **step["arguments"])
        elif step["user"] == "answer":
            assert self.user.answer(self.user.request_of(self.agent), step["choice"])["type"] == "ack"
        else:
            page = f"/agents/{self.agent}/{step['page']}"
            assert self.user.http.request(step["method"], page, data=step["form"]).status_code < 400

    def post(self, step):
        received = self.call("POST", step["path"], step["sent"], step["status"])
        check_shape(step["received"], received)
        if step["status"] == 409:
            assert received["ended"] == step["received"]["ended"]

    def take_work(self, step):
        old = step["received"]
        # Two pieces of work that were ready together may come in either order.
        while not any(work["type"] == old["type"] for work in self.early_work):
            self.early_work.append(self.call("GET", step["path"].replace("wait=10", "wait=45"), None, 200))
        new = next(work for work in self.early_work if work["type"] == old["type"])
        self.early_work.remove(new)
        check_shape(old, new, old["type"])
        assert new["prompt"] == old["prompt"]
        # The old runner passes some errands' arguments on as keywords, so those can take no new key.
        if old["type"] == "merge":
            assert new["context"]["arguments"].keys() == old["context"]["arguments"].keys()
        else:
            assert new["context"]["arguments"].items() >= old["context"]["arguments"].items()
        self.ids[old["workId"]] = new["workId"]
        if old["sessionId"]:
            self.agent = self.ids.setdefault(old["sessionId"], new["sessionId"])

    def call(self, method, path, body, status):
        response = self.machine.request(method, path, json=body)
        assert response.status_code == status, response.text
        assert response.headers["Content-Type"] == "application/json"  # or it is taken for a proxy's page
        return response.json()


@pytest.mark.journey
def test_the_old_runner_works_with_todays_hub_and_its_spool_with_todays_runner(own_stack):
    user = own_stack.start().user()
    remote = Remote(user, "desk")
    replay = Replay(user, remote.token)

    replay.play((RECORDING / "calls.jsonl").read_text().splitlines())

    assert replay.early_work == [] and replay.machine.get("/api/agents/desk/work").status_code == 204
    rows = user.rows(replay.agent)
    assert [(row["kind"], row["status"], row["text"]) for row in rows if row["kind"] != "user"] == [
        ("thought", "done", "Where to begin?"),
        ("assistant", "done", "1 2 3 4 5 "),
        ("tool", "done", "Edit a.py"),
        ("permission", "done", "pytest"),
        ("assistant", "done", "Got o-allow_once."),
        ("notice", "done", "Merged into main."),
        ("assistant", "cancelled", "Waiting."),
        ("assistant", "streaming", "Before. "),
    ]

    with closing(sqlite3.connect(remote.home / "runner-desk.sqlite3")) as spool:
        spool.executescript(replay.translated((RECORDING / "spool.sql").read_text()))
    with remote:
        assert user.wait(replay.agent)["reply"] == "All done."

    assert [row["text"] for row in user.rows(replay.agent)[-3:]] == ["Before. After.", "Build", "All done."]
    own_stack.assert_no_crash()


def test_a_lost_key_or_a_changed_type_is_noticed():
    old = {"ended": ["a"], "context": {"mode": ""}}
    check_shape(old, {"ended": [], "context": {"mode": "ask", "added": 1}})
    for changed in ({"context": {}}, {"context": {"mode": None}}, {"ended": [7]}):
        with pytest.raises(AssertionError):
            check_shape(old, old | changed)
