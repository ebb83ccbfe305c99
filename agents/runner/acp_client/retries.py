"""Why an agent waits, while it retries its model service by itself."""

import math
import re
import time

from agents.runner.acp_client.failures import AT_A_LIMIT, LONGEST_DETAIL
from agents.runner.acp_client.process import Json, nested
from agents.runner.acp_client.resets import reset_in
from agents.runner.acp_client.signals import from_claude, text_in
from agents.runner.providers.opencode_server import Retry

GEMINI_RETRY = re.compile(r"\[Retry \d+/\d+\]")
SOON_SECONDS = 10


def retry_in(update: Json) -> Retry | None:
    message = from_claude(update)
    if message.get("subtype") == "api_retry":
        cause = f"{message.get('error')}, status {message.get('error_status')}"
        delay = message.get("retry_delay_ms")
        return Retry(cause, time.time() + delay / 1000 if isinstance(delay, int | float) else None)
    error = nested(update, "_meta", "codex", "error")
    if nested(error, "willRetry"):
        return _from_words(f"{error.get('message')} {error.get('additionalDetails')}")
    thought = text_in(update, "agent_thought_chunk")
    return _from_words(thought) if GEMINI_RETRY.match(thought) else None


def why_it_waits(label: str, retry: Retry) -> str:
    cause = "is at a rate limit" if AT_A_LIMIT.search(retry.cause) else "could not use its model service"
    seconds = math.ceil(retry.at - time.time()) if retry.at else 0
    when = f"in {seconds} seconds" if seconds > SOON_SECONDS else "by itself"
    return f"{label} {cause}, and will try again {when}."


def _from_words(words: str) -> Retry:
    cause = words[:LONGEST_DETAIL]
    return Retry(cause, reset_in(cause))
