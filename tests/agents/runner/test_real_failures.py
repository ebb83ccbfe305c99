"""Each real agent has its own way to say that its model service refused it."""

import time

import pytest

from tests.support.stand_ins.model import Step
from tests.support.stand_ins.model_errors import REFUSAL
from tests.support.waiting import until

pytestmark = pytest.mark.usefixtures("npm_packages")
HOURS = 3 * 3600
USED_UP = Step(status=429, used_up=True, resets_in=HOURS)
TOO_FAST = Step(status=429, resets_in=HOURS)


def failure_of(user, agent, step):
    user.stack.model.on("tidy the shelves", step)
    assert user.ask(agent, "Tidy the shelves")["state"] == "failed", user.rows(agent)
    return user.rows(agent, "error")[-1]


def news(user):
    return [row["data"]["event"] for row in user.rows(kind="notice")]


@pytest.fixture
def on_a_plan(stack):
    """Claude Code hears when a limit resets only on a plan, and not with an API key."""
    keyed = stack.providers["claude"]
    env = keyed["env"] | {"ANTHROPIC_API_KEY": "", "CLAUDE_CODE_OAUTH_TOKEN": "dummy"}
    stack.add_providers(claude=keyed | {"env": env})
    yield
    stack.add_providers(claude=keyed)


@pytest.mark.parametrize(
    ("provider", "limit", "cause"),
    [
        ("opencode", USED_UP, "5 hour usage limit reached"),
        ("claude", USED_UP, "hit your 5-hour limit"),
        ("codex", USED_UP, "hit your usage limit"),
        ("gemini", TOO_FAST, "exceeded your current quota"),  # of a daily quota, it does not pass on the end
    ],
    ids=["opencode", "claude", "codex", "gemini"],
)
def test_a_refusal_offers_retry_a_long_limit_offers_to_continue_then_and_a_short_one_is_sat_out(
    stack, user, project, on_a_plan, provider, limit, cause
):
    agent = user.spawn(project, provider=provider)

    refused = failure_of(user, agent, Step(status=400))
    assert REFUSAL in refused["text"] and refused["data"]["action"] == "retry"
    assert "finished" not in news(user) and not user.summary(agent)["held"]

    stack.model.on("tidy the shelves", Step("Tidied."))
    user.post(f"/messages/{refused['messageId']}/retry")
    assert user.wait(agent)["reply"].endswith("Tidied.")

    limited = failure_of(user, agent, limit)
    assert "has reached a limit" in limited["text"] and cause in limited["text"]
    assert limited["data"]["resetsAt"] == pytest.approx(time.time() + HOURS, abs=90)
    assert user.tool("continue_agent", agent=agent, at_reset=True)["continuesAt"]

    stack.model.on("tidy the shelves", Step("Tidied again."))
    assert user.tool("continue_agent", agent=agent)["continued"]
    assert user.wait(agent)["reply"].endswith("Tidied again.")

    known = len(user.texts(agent, "notice"))
    stack.model.on("tidy the shelves", Step(status=429, resets_in=30))
    user.tool("steer_agent", agent=agent, text="Tidy the shelves")
    [why] = until(lambda: user.texts(agent, "notice")[known:], explain=lambda: user.rows(agent))
    assert "is at a rate limit, and will try again" in why and user.state(agent) == "working"


def test_codex_says_that_it_retries_at_a_rate_limit_and_fails_when_it_gives_up(user, project):
    agent = user.spawn(project, provider="codex")

    limited = failure_of(user, agent, Step(status=429, resets_in=0))

    assert user.texts(agent, "notice") == ["Codex is at a rate limit, and will try again by itself."]
    assert "has reached a limit" in limited["text"] and "429" in limited["text"]
    assert limited["data"]["action"] == "retry" and "resetsAt" not in limited["data"]
    assert "finished" not in news(user) and user.summary(agent)["held"]
