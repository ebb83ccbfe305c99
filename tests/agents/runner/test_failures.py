"""Reading an agent's errors, waits and repeats. The shapes are those that the real agents send."""

import time
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from acp.exceptions import RequestError

from agents.runner.acp_client.failures import Failures, Refusal
from agents.runner.acp_client.process import CLAUDE_MESSAGE
from agents.runner.acp_client.resets import reset_in
from agents.runner.acp_client.retries import retry_in, why_it_waits
from agents.runner.acp_client.signals import Repeats
from agents.runner.protocol import LimitReached, RunnerError
from agents.runner.providers.registry import BUILT_IN

PROVIDERS = {provider.name: provider for provider in BUILT_IN}


def said(text, kind="agent_message_chunk", **more):
    return {"sessionUpdate": kind, "content": {"type": "text", "text": text}, **more}


def claude(**message):
    return {"sessionUpdate": CLAUDE_MESSAGE, "message": message}


def codex(**meta):
    return {"sessionUpdate": "session_info_update", "_meta": {"codex": meta}}


@pytest.mark.parametrize(
    ("words", "seconds"),
    [
        ("Please try again in 20s.", 20),
        ("Please try again in 1m30.5s. Visit the site.", 90.5),
        ("Please try again in 820ms.", 0.82),
        ("Please retry in 600s. Suggested retry after 600s.", 600),
        ("Resets in 2hr 15min.", 8100),
        ("It will reset in 1 day, 3 hours.", 97_200),
        ("Your quota will reset after 13h19m1s.", 47_941),
    ],
)
def test_a_reset_is_read_from_a_span(words, seconds):
    assert reset_in(words) - time.time() == pytest.approx(seconds, abs=2)


def test_a_reset_on_the_clock_is_in_this_machines_time_and_never_early():
    dated = datetime.fromtimestamp(reset_in("or try again at Jan 2nd, 2031 3:04 PM.")).astimezone()
    undated = datetime.fromtimestamp(reset_in("Try again at 8:43 AM.")).astimezone()

    assert f"{dated:%F %T}" == "2031-01-02 15:04:59"
    assert f"{undated:%F %T}" == time.strftime("%F 08:43:59")


@pytest.mark.parametrize(
    ("hours", "form"), [(2, "%-I:%M%P"), (23, "%-I%P"), (100, "%b %-d, %-I%P"), (100, "%b %-d at %-I:%M%P")]
)
def test_a_reset_in_a_named_zone_is_the_next_such_time(hours, form):
    moment = (datetime.now(ZoneInfo("Asia/Tokyo")) + timedelta(hours=hours)).replace(minute=0, second=0, microsecond=0)
    written = moment.strftime(form.replace("%P", f"{moment:%p}".lower()))

    assert reset_in(f"You've hit your limit · resets {written} (Asia/Tokyo)") == moment.timestamp() + 59


@pytest.mark.parametrize(
    "words", ["resets 9am (Mars/Base)", "Try again later.", "Retry in 3 months.", "Try again at 19:99 PM", "Limit: 30s"]
)
def test_other_words_give_no_reset(words):
    assert reset_in(words) is None


@pytest.mark.parametrize(
    ("code", "message", "data", "kind"),
    [
        (-32603, "Internal error: Slow down", {"errorKind": "rate_limit"}, LimitReached),
        (-32603, "Internal error", {"message": "No more", "codexErrorInfo": "usageLimitExceeded"}, LimitReached),
        (429, "Slow down", None, LimitReached),
        (-32603, "Rate limit reached for this API key", None, LimitReached),
        (-32603, "Invalid API key", None, RunnerError),
        (-32000, "This client is no longer supported for Gemini Code Assist for individuals.", None, RunnerError),
        (-32603, "Disk quota exceeded", None, Refusal),
        (-32603, "Bad JSON in line 429", ["not", "a", "table"], Refusal),
    ],
)
def test_an_error_is_a_limit_a_missing_sign_in_or_a_refusal(code, message, data, kind):
    failure = Failures(PROVIDERS["gemini"]).from_error(RequestError(code, message, data))

    assert type(failure) is kind
    assert ("Use Gemini API Key" in failure.remedy) == (kind is RunnerError)


def test_codexs_error_is_taken_out_of_its_reply_and_fails_only_that_turn():
    failures = Failures(PROVIDERS["codex"])
    assert not failures.takes(said("Warning: no metadata"))

    failures.takes(codex(threadStatus={"type": "systemError"}))

    assert failures.takes(said('{"error": {"message": "No such model"}}\n\n'))
    with pytest.raises(Refusal, match=r"^Codex reported: No such model$"):
        failures.check_turn()
    failures.begin_turn()
    assert not failures.takes(said("Warning: no metadata"))
    failures.check_turn()


def test_claudes_reset_holds_over_turns_until_it_is_lifted():
    failures = Failures(PROVIDERS["claude"])
    resets_at = time.time() + 3600

    failures.takes(claude(type="rate_limit_event", rate_limit_info={"status": "rejected", "resetsAt": resets_at}))
    failures.begin_turn()
    assert failures.from_words("You've hit your limit").resets_at == resets_at

    failures.takes(claude(type="rate_limit_event", rate_limit_info={"status": "allowed", "resetsAt": resets_at}))
    assert failures.from_words("You've hit your limit").resets_at is None


@pytest.mark.parametrize(
    ("update", "why"),
    [
        (
            claude(subtype="api_retry", error="rate_limit", error_status=429, retry_delay_ms=30_000),
            "It is at a rate limit, and will try again in 30 seconds.",
        ),
        (
            claude(subtype="api_retry", error="server_error", error_status=500, retry_delay_ms=600),
            "It could not use its model service, and will try again by itself.",
        ),
        (
            codex(error={"message": "Reconnecting", "additionalDetails": "last status: 429", "willRetry": True}),
            "It is at a rate limit, and will try again by itself.",
        ),
        (
            said("[Retry 1/3] You exceeded your current quota. Please retry in 25s.", "agent_thought_chunk"),
            "It is at a rate limit, and will try again in 25 seconds.",
        ),
        (said("I will retry in 25s, at the rate limit.", "agent_thought_chunk"), None),
        (codex(error={"message": "last status: 429", "willRetry": False}), None),
    ],
)
def test_a_wait_is_told_with_its_cause_and_its_length(update, why):
    retry = retry_in(update)

    assert (retry and why_it_waits("It", retry)) == why


@pytest.mark.parametrize(("tokens", "is_repeat"), [(0, True), (10, False)])
def test_a_commands_output_is_a_repeat_after_the_result_and_a_models_words_are_not(tokens, is_repeat):
    repeats = Repeats()
    assert not repeats.is_repeat(said("Context", messageId="one"))

    repeats.is_repeat(claude(type="result", usage={"output_tokens": tokens}))

    assert repeats.is_repeat(said("Context\n\n", messageId="two")) == is_repeat
