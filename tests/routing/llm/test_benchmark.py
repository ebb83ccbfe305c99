"""`bench.orchestrator` can be passed in full, and is not passed by doing nothing or too much."""

import subprocess
import sys

import pytest

from bench.orchestration.scoring import Call, mistakes
from bench.orchestrator import load_conversations
from tests.support.install import CHECKOUT
from tests.support.stand_ins.model import Step
from tests.support.stand_ins.services import SERVICES

FREE = {"at": "2035-01-01T09:00", "text": "Go on", "topic": "backup", "agent": "Atlas", "directory": "shop"}
FREE |= {"cron": "0 9 * * 1", "task": "Go on"}


def right_call(entry):
    tool, expected = next(iter(entry.items()))
    arguments = dict(FREE)
    for name, value in expected.items():
        match value:
            case {"has": words}:
                value = " * ".join(words)
            case {"any": [first, *_]}:
                value = first
            case {"absent": True}:
                value = ""
        arguments[name] = value
    wanted = {"remind": ["at", "text"], "steer_agent": ["agent", "text"], "cancel_schedule": ["topic"]}.get(tool, [])
    wanted += {"spawn_agent": ["directory"], "schedule_task": ["task", "directory", "cron"]}.get(tool, [])
    return {tool: {name: arguments[name] for name in (*expected, *wanted)}}


@pytest.fixture
def service():
    with SERVICES["vllm"]() as started:
        yield started


def run(service, *arguments):
    command = [sys.executable, "-m", "bench.orchestrator", "--url", service.base_url, "--model", service.model]
    env = {"VOICEDEV_MODEL": "none", "VOICEDEV_PROVIDER": "shell"}
    return subprocess.run([*command, *arguments], cwd=CHECKOUT, env=env, capture_output=True, text=True)


@pytest.mark.real
def test_a_model_that_makes_every_expected_call_gets_full_marks(service):
    conversations = load_conversations()
    turns = [turn for conversation in conversations for turn in conversation["turns"]]
    scripts = iter([Step(calls=list(map(right_call, turn["calls"]))) if turn["calls"] else None for turn in turns])
    service.step_for = lambda said: (said[-1] and next(scripts)) or Step("Done.")

    result = run(service)

    assert len(conversations) >= 60
    totals = f"| all | {len(conversations)} of {len(conversations)} | {len(turns)} of {len(turns)} | 0 | 0 | 0 |"
    assert totals in result.stdout, result.stdout + result.stderr


@pytest.mark.real
def test_missing_unwanted_and_invalid_calls_are_counted(service):
    service.on("can you hear me", Step(calls=[{"close_agent": {"agent": "juno"}}, {"stop_agent": {}}]), Step("Yes."))

    printed = run(service, "--only", "greeting", "--only", "stop and steer").stdout

    assert "unwanted close_agent(agent='Juno')" in printed and "missing stop_agent; missing steer_agent" in printed
    assert "| all | 0 of 2 | 0 of 2 | 1 | 1 | 0 |" in printed


@pytest.mark.real
def test_an_endpoint_that_does_not_work_gets_no_score(service):
    result = run(service, "--model", "another")

    assert result.returncode == 1 and "does not exist" in result.stdout and "| all |" not in result.stdout


def test_one_call_does_not_meet_two_expectations():
    turn = {"calls": [{"steer_agent": {}}, {"steer_agent": {"agent": "Juno"}}]}
    juno, atlas = (Call("steer_agent", {"agent": name}) for name in ("Juno", "Atlas"))

    assert mistakes(turn, [juno]) == ["missing steer_agent"]
    assert mistakes(turn, [juno, atlas]) == []
