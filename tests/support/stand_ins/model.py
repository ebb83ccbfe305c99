"""A scripted language model on loopback. It is the only stand-in when a real agent is tested.

A script is chosen by the last of its cues in the conversation, and the step by the tool results since then.
"""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from time import sleep

from tests.support.stand_ins import dialects, model_errors


@dataclass
class Step:
    text: str = ""
    calls: list = field(default_factory=list)  # each {tool name: arguments}; the first name on offer is used
    delay: float = 0  # before the first word
    pace: float = 0  # between words
    gate: threading.Event | None = None  # waited for before the first word
    status: int = 200
    resets_in: int = 1  # seconds, with a status of 429
    used_up: bool = False  # that 429 is a plan's usage limit, and no rate limit

    def words(self):
        for index, word in enumerate(self.text.split(" ") if self.text else []):
            sleep(self.pace * bool(index))
            yield f" {word}" if index else word

    def error(self, dialect):
        if self.status != 429:
            return model_errors.refusal(dialect, self.status)
        limit = model_errors.usage_limit if self.used_up else model_errors.rate_limit
        return limit(dialect, self.resets_in)


def call(tool, /, **arguments):
    return {tool: arguments}


def mcp(server, tool, /, **arguments):
    """A connection's tool, under the name that each agent gives it."""
    return dict.fromkeys(
        (f"{server}_{tool}", f"mcp__{server}__{tool}", f"mcp_{server}_{tool}", f"mcp__{server}/{tool}"), arguments
    )


def read(file):
    file = str(file)
    return {
        "read": {"filePath": file},
        "Read": {"file_path": file},
        "read_file": {"file_path": file},
        "exec_command": {"cmd": f"cat {file}"},
    }


def patch(*lines):
    text = "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])
    return {"apply_patch": text, "exec_command": {"cmd": f"apply_patch <<'PATCH'\n{text}PATCH"}}


def edit(file, old, new):
    change = {"file_path": str(file), "old_string": old, "new_string": new}
    return {
        "edit": {"filePath": str(file), "oldString": old, "newString": new},
        "Edit": change,
        "replace": change | {"instruction": "Change the line"},
    } | patch(f"*** Update File: {file}", "@@", f"-{old}", f"+{new}")


def shell(command, folder=None):
    """Claude Code's tool takes no folder."""
    plain = {"command": command, "description": "Run it"}
    workdir, dir_path = ({name: str(folder)} if folder else {} for name in ("workdir", "dir_path"))
    escalated = {"cmd": command, "sandbox_permissions": "require_escalated", "justification": "Run it?"}
    return {
        "bash": plain | workdir,
        "Bash": plain,
        "run_shell_command": plain | dir_path,
        "exec_command": escalated | workdir,
    }


class ScriptedModel(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.scripts, self.requests, self.hang_ups = {}, [], []
        self.otherwise = Step("OK.")
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def on(self, cue, *steps):
        self.scripts[cue.lower()] = steps

    def pass_the_trial(self):
        """What the Test button and `doctor` ask for."""
        self.on("use the calculate tool", Step(calls=[call("calculate", expression="4817 * 7919")]), Step("38145823."))

    def asked(self, cue):
        """The requests whose conversation holds the cue."""
        return [body for body in self.requests if cue.lower() in json.dumps(body).lower()]

    def step_for(self, turns):
        results = 0
        for turn in reversed(turns):
            if turn is None:
                results += 1
            elif cues := [(turn.lower().rfind(cue), cue) for cue in self.scripts if cue in turn.lower()]:
                steps = self.scripts[max(cues)[1]]
                for step in steps[:-1]:
                    if (results := results - max(1, len(step.calls))) < 0:
                        return step
                return steps[-1]
        return self.otherwise

    def handle_error(self, request, address):
        pass  # clients that are killed drop their connections


class Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def do_GET(self):
        self.refuse(Step(status=404))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        if not (dialect := dialects.at(self.path)):
            return self.refuse(Step(status=404))
        self.server.requests.append(body | {"authorization": self.headers.get("Authorization")})
        tools = dialects.tools_offered(body)
        # An agent asks for titles and summaries without offering tools.
        step = self.server.step_for(dialects.turns(body)) if tools else Step("OK")
        if step.gate:
            step.gate.wait(120)
        sleep(step.delay)
        if step.status != 200:
            return self.refuse(step)
        calls = [
            next((pair for pair in one.items() if pair[0] in tools), next(iter(one.items()))) for one in step.calls
        ]
        try:
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in dialect(step.words(), calls):
                named = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
                self.wfile.write(f"{named}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode())
        except OSError:
            self.server.hang_ups.append(step)
        return None

    def refuse(self, step):
        headers, error = step.error(dialects.at(self.path))
        body = json.dumps(error).encode()
        self.send_response(step.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
