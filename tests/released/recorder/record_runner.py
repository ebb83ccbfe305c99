"""What a real `voicedev runner` and its hub say to each other, and what the user does meanwhile."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
from scrubbing import dump, new_stack, scrubbed

from tests.support.client import script
from tests.support.clients.remote import Remote
from tests.support.waiting import until


class Tap(ThreadingHTTPServer):
    """Stands between the runner and the hub, and writes down each call."""

    def __init__(self, hub):
        super().__init__(("127.0.0.1", 0), Forwarder)
        self.hub = hub
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.steps = []
        self.is_up = True
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def has_seen(self, text):
        return any(text in json.dumps(step.get("sent")) and "status" in step for step in list(self.steps))


class Forwarder(BaseHTTPRequestHandler):
    def do_POST(self):
        if not self.server.is_up:
            self.send_error(502)
            return
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        step = {"method": self.command, "path": self.path, "sent": json.loads(body) if body else None}
        # So that a cause comes before its effect, a post counts from its arrival and a poll from its answer.
        if self.command == "POST":
            self.server.steps.append(step)
        headers = {name: self.headers[name] for name in ("Authorization", "Content-Type")}
        url = self.server.hub + self.path
        with suppress(httpx.TransportError, ConnectionError):
            answer = httpx.request(self.command, url, content=body, headers=headers, timeout=30, trust_env=False)
            step |= {"status": answer.status_code, "received": answer.json() if answer.content else None}
            if self.command == "GET":
                self.server.steps.append(step)
            self.send_response(answer.status_code)
            self.send_header("Content-Type", answer.headers.get("Content-Type", ""))
            self.end_headers()
            self.wfile.write(answer.content)

    def do_GET(self):
        self.do_POST()

    def log_message(self, *arguments):
        pass


class RecordedUser:
    def __init__(self, user, steps):
        self.user = user
        self.steps = steps

    def tool(self, name, /, **arguments):
        self.steps.append({"user": "tool", "name": name, "arguments": arguments})
        return self.user.tool(name, **arguments)

    def visit(self, agent, method, page, **form):
        self.steps.append({"user": "page", "method": method, "page": page, "form": form})
        response = self.user.http.request(method, f"/agents/{agent}/{page}", data=form)
        assert response.status_code < 400, response.text

    def answer(self, agent, choice):
        request = self.user.request_of(agent)
        self.steps.append({"user": "answer", "choice": choice})
        self.user.answer(request, choice)


def record(folder, target):
    with new_stack(folder) as stack:
        user = stack.user("owner")
        remote = Remote(user, "desk")
        remote.line.close()
        remote.line = tap = Tap(stack.url)
        project = remote.project("shop", files={"a.py": "old\n", ".gitignore": ".agent-log\n"}, commit=True)
        remote.start()
        try:
            spool = work(RecordedUser(user, tap.steps), tap, project, remote.home / "runner-desk.sqlite3")
            steps = [json.dumps(step) for step in tap.steps]
        finally:
            remote.kill()
            tap.shutdown()
    (target / "calls.jsonl").write_text(scrubbed("\n".join(steps) + "\n", stack))
    (target / "spool.sql").write_text(scrubbed(spool, stack))


def work(recorded, tap, project, spool):
    user = recorded.user
    steps = [["think", "Where to begin?"], ["count", 1, 5, 0.1], ["write", "a.py", "new\n"], ["ask", "pytest"]]
    order = {"directory": str(project), "machine": "desk", "name": "Atlas", "worktree": True}
    agent = recorded.tool("spawn_agent", task=script(*steps), **order)["agentId"]
    recorded.answer(agent, "allow_once")
    assert user.wait(agent)["state"] == "idle"
    recorded.visit(agent, "GET", "completions?q=@a")
    recorded.visit(agent, "POST", "configure", model="large")
    recorded.tool("review_changes", agent="Atlas")
    assert recorded.tool("merge_changes", agent="Atlas")["merged"]

    recorded.tool("steer_agent", agent="Atlas", text=script(["say", "Waiting."], ["wait", "never"]))
    until(lambda: tap.has_seen('"Waiting."') and tap.has_seen('"busy"'))
    recorded.tool("stop_agent", agent="Atlas")
    until(lambda: tap.has_seen('"stopped"'))

    # The line goes down in the middle of the last turn, whose end then waits in the spool.
    go = project.parent / "go"
    steps = [["say", "Before. "], ["wait", str(go)], ["say", "After."], ["tool", "Build", "completed", "ok"]]
    recorded.tool("steer_agent", agent="Atlas", text=script(*steps, ["say", "All done."]))
    until(lambda: tap.has_seen('"Before. "'))
    tap.is_up = False
    go.touch()
    until(lambda: '"type": "done"' in dump(spool))
    return dump(spool)
