"""What Voice Dev adds to a warm turn, and what an instant reply saves: `python -m bench.turns`."""

import json
import queue
import subprocess
import sys
import time
from itertools import count
from statistics import median

from bench.measuring import report, scratch_stack
from tests.support.programs import real_agents
from tests.support.stand_ins.model import Step

ROUNDS = 30
WARM_UP = 3
REST_SECONDS = 0.4


class Pipe:
    """The baseline: the same agent, with nothing between it and us."""

    def __init__(self, stack, provider, project):
        recipe, pipes = stack.providers[provider], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        env = {"PATH": stack.env["PATH"], "HOME": stack.env["HOME"], **recipe.get("env", {})}
        self.process = subprocess.Popen(recipe["command"], cwd=project, env=env, text=True, **pipes)
        self.ids = count()
        self.call("initialize", protocolVersion=1, clientCapabilities={})
        self.session = self.call("session/new", cwd=str(project), mcpServers=[])["sessionId"]

    def call(self, method, **params):
        id, began, self.first_ms = next(self.ids), time.monotonic(), None
        print(
            json.dumps({"jsonrpc": "2.0", "id": id, "method": method, "params": params}),
            file=self.process.stdin,
            flush=True,
        )
        for line in self.process.stdout:
            if '"agent_message_chunk"' in line and self.first_ms is None:
                self.first_ms = (time.monotonic() - began) * 1000
            if (message := json.loads(line)).get("id") == id and "method" not in message:
                return message["result"]
        raise EOFError(method)

    def first_output(self, text):
        self.call("session/prompt", sessionId=self.session, prompt=[{"type": "text", "text": text}])
        return self.first_ms


def first_words(socket, answer_type, frame_type, **fields):
    """Milliseconds from sending the frame to the first words of its answer."""
    times = queue.Queue()
    socket.on_frame = lambda f: f["type"] == answer_type and f["kind"] == "assistant" and times.put(time.monotonic())
    began = time.monotonic()
    socket.send(frame_type, **fields)
    return (times.get(timeout=60) - began) * 1000


def medians(*sides):
    """The sides take turns, so that a slow spell of the machine falls on all of them."""
    rounds = [[(time.sleep(REST_SECONDS), side())[1] for side in sides] for _ in range(WARM_UP + ROUNDS)]
    return [median(side) for side in zip(*rounds[WARM_UP:], strict=True)]


def warm_turn(stack, provider):
    user, project = stack.user(), stack.project()
    user.wait(agent := user.spawn(project, provider=provider))
    socket, pipe = user.socket(), Pipe(stack, provider, project)

    def through_us():
        ms = first_words(socket, "agent_update", "send_agent_message", agentId=agent, text="Hello")
        user.wait(agent)
        return ms

    direct, ours = medians(lambda: pipe.first_output("Hello"), through_us)
    pipe.process.kill()
    user.leave()
    figure = f"{ours:.0f} ms against {direct:.0f} ms: {ours - direct:+.0f} ms"
    return (
        f"First output of a warm turn against a direct pipe, {provider}",
        figure,
        "at most +50 ms",
        ours - direct <= 50,
    )


def instant_reply(stack):
    stack.model.on("12 times 12", Step("144.", delay=0.5))
    sockets = {}
    for mode in ("auto", "full"):
        user = stack.user()
        user.post("/settings/mode", mode=mode)
        user.wait(user.spawn(stack.project(), provider="opencode" if mode == "full" else "scripted"))
        sockets[mode] = user.socket()

    def ask(mode):
        return lambda: first_words(sockets[mode], "assistant_chunk", "user_text", text="What is 12 times 12?")

    instant, full = medians(ask("auto"), ask("full"))
    assert [socket.endings()[-1]["text"] for socket in sockets.values()] == ["That's 144.", "Atlas said: 144."]
    figure = f"{instant:.0f} ms against {full:.0f} ms: {instant / full:.3f} ×"
    return "An instant reply against full mode with warm OpenCode", figure, "at most 0.1 ×", instant <= full / 10


def main():
    real_agents.install()
    with scratch_stack() as stack:
        stack.start().await_speech()
        return report([warm_turn(stack, "scripted"), warm_turn(stack, "opencode"), instant_reply(stack)])


if __name__ == "__main__":
    sys.exit(main())
