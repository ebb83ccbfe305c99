"""Local and remote agents stream and ask while their processes are killed: `python -m bench.chaos [--faults N]`."""

import argparse
import random
import signal
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from itertools import count

from websockets.exceptions import WebSocketException

from bench.measuring import report, scratch_stack
from tests.support.client import prompts, script
from tests.support.clients.remote import Remote
from tests.support.waiting import is_gone, until

FAULTS = ("web", "broker", "agents", "tasks", "runner", "stall")
FAULTS_PER_PAUSE = 50
TRUE_WITHIN = 30
WHOLE = "".join(f"{n} " for n in range(1, 21)) + "Got o-allow_once." + "".join(f"{n} " for n in range(21, 41))
TURNS = """
def text(turn):
    return "".join(row.text for row in Message.objects.filter(turn_id=turn.id, kind="assistant").order_by("position"))
result = [
    dict(task=t.task, state=t.state, began=t.started_at.timestamp(), ended=t.ended_at.timestamp(), text=text(t))
    for t in Turn.objects.filter(agent="%s", message__isnull=False).order_by("created_at")
]"""


class Person(threading.Thread):
    """Keeps one agent busy, approves what it asks, and sends again what was not acknowledged, as the page does."""

    def __init__(self, user, project, machine):
        super().__init__(daemon=True)
        self.user, self.project, self.machine = user, project, machine
        self.agent = user.spawn(project, machine=machine)
        self.socket = user.socket()
        self.socket.subscribe(self.agent)
        self.acknowledged, self.unsent, self.numbers, self.resting = [], None, count(), False

    def run(self):
        while True:
            with suppress(OSError, WebSocketException, AssertionError):
                if not self.socket.reader.is_alive():
                    self.socket = self.user.stack.socket(self.user.headers).resume(self.socket, self.agent)
                self.step()
            time.sleep(0.1)

    def step(self):
        pending = [row for row in self.socket.rows(self.agent) if row["status"] == "pending"]
        for request in (row for row in pending if row["kind"] == "permission"):
            self.socket.request("answer_permission", messageId=request["messageId"], choice="allow_once")
        if not (self.unsent or self.resting or any(row["kind"] == "user" for row in pending)):
            steps = script(["count", 1, 20, 0.02], ["ask", "make"], ["count", 21, 40, 0.02])
            self.unsent = f"{self.agent} {next(self.numbers)}\n{steps}"
        if text := self.unsent:
            answer = self.socket.request(
                "send_agent_message", id=text.partition("\n")[0], agentId=self.agent, text=text
            )
            if answer["type"] == "ack":
                self.acknowledged.append(text)
                self.unsent = None

    def turns_done(self):
        return sum(row["data"].get("stats", {}).get("outcome") == "done" for row in self.socket.rows(self.agent))


class Chaos:
    def __init__(self, stack, pause_seconds):
        self.stack, self.pause_seconds, self.user = stack, pause_seconds, stack.user()
        self.remote = Remote(self.user).start()
        places = [(stack, ""), (self.remote, self.remote.name)] * 2
        self.people = [Person(self.user, place.project(), machine) for place, machine in places]
        self.kills, self.seen, self.recoveries = {"": [], self.remote.name: []}, set(), []

    def strike(self, fault, chance):
        everything = [*self.stack.descendants(), *self.remote.descendants()]
        self.seen |= set(everything)
        if fault == "runner":
            self.remote.kill()
            self.kills[self.remote.name].append(time.time())
            self.remote.start()
        elif fault == "stall":
            self.remote.line.stall()
        elif fault == "pause":
            sleeper = chance.choice([self.remote.process, self.stack.part("agents"), self.stack.part("web")])
            sleeper.send_signal(signal.SIGSTOP)
            time.sleep(self.pause_seconds)
            sleeper.send_signal(signal.SIGCONT)
        else:
            self.stack.kill(fault)
            if fault == "agents":
                self.kills[""].append(time.time())

    def recover(self):
        """An agent that is shown as working, waiting or offline, and is not, cannot finish another turn."""
        began, before = time.monotonic(), [person.turns_done() for person in self.people]
        until(lambda: all(p.turns_done() > n for p, n in zip(self.people, before, strict=True)), 120, self.stack.logs)
        self.recoveries.append(time.monotonic() - began)

    def run(self, faults, seed):
        chance = random.Random(seed)
        plan = ["pause"] * -(-faults // FAULTS_PER_PAUSE)
        plan += [FAULTS[number % len(FAULTS)] for number in range(faults - len(plan))]
        chance.shuffle(plan)
        for person in self.people:
            person.start()
        for number, fault in enumerate(plan, 1):
            time.sleep(chance.uniform(0, 1))
            self.strike(fault, chance)
            self.recover()
            print(f"{number} {fault}: {self.recoveries[-1]:.1f} s", file=sys.stderr)
        return self.verdicts(faults)

    def verdicts(self, faults):
        wrong, turns = Counter(), Counter()
        for person in self.people:
            person.resting = True
        self.stack.await_health()
        for person in self.people:
            time.sleep(0.3)
            until(lambda: not person.unsent)  # noqa: B023
            until(lambda: self.user.wait(person.agent)["state"] == "idle")  # noqa: B023
            wrong += self.check(person, turns)
        self.remote.__exit__()
        self.stack.stop()
        wrong["Processes left"] = sum(process.is_running() and not is_gone(process.pid) for process in self.seen)
        rows = [
            ("Faults", f"{faults}, in {turns['done']} whole and {turns['interrupted']} interrupted turns", "", None)
        ]
        rows += [(name, wrong[name], "0", not wrong[name]) for name in (*CHECKS, "Processes left")]
        slowest = max(self.recoveries)
        return [
            *rows,
            (
                "Longest until every agent had finished another turn",
                f"{slowest:.1f} s",
                f"{TRUE_WITHIN} s",
                slowest <= TRUE_WITHIN,
            ),
        ]

    def check(self, person, states):
        turns, run = self.stack.django(TURNS % person.agent), Counter(prompts(person.project))
        states.update(turn["state"] for turn in turns)
        fresh = self.user.rows(person.agent)
        with suppress(AssertionError):
            until(lambda: person.socket.rows(person.agent) == fresh, 10)

        def was_killed(turn):
            # A worker that is dying may still take a turn, and its end may be stored a moment after the kill.
            return any(turn["began"] - 1 < kill < turn["ended"] + 1 for kill in self.kills[person.machine])

        found = (
            [turn["task"] for turn in turns] != person.acknowledged,
            sum(turn["text"] != (WHOLE if turn["state"] == "done" else WHOLE[: len(turn["text"])]) for turn in turns),
            sum(times > 1 for times in run.values()),
            sum(
                turn["state"] != "done" and not (turn["state"] == "interrupted" and was_killed(turn)) for turn in turns
            ),
            person.socket.rows(person.agent) != fresh,
        )
        return Counter(dict(zip(CHECKS, map(int, found), strict=True)))


CHECKS = (
    "Agents whose acknowledged messages were lost, doubled or reordered",
    "Turns with a chunk lost, repeated or reordered",
    "Prompts that ran twice",
    "Turns that did not finish though their worker or runner lived",
    "Followers that differ from a fresh load",
)


def run(faults, seed, pause_seconds):
    with scratch_stack(speech=False) as stack:
        chaos = Chaos(stack.start(), pause_seconds)
        try:
            return chaos.run(faults, seed)
        finally:
            chaos.remote.kill()


def main():
    parser = argparse.ArgumentParser("python -m bench.chaos", description=__doc__)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--pause", type=float, default=55, metavar="SECONDS", help="the longest timeout on the path is 50"
    )
    options = parser.parse_args()
    return report(run(options.faults, options.seed, options.pause))


if __name__ == "__main__":
    sys.exit(main())
