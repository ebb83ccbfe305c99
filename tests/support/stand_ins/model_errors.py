"""An error as each model service sends it: its headers and its body.

The Responses API stands for Codex's plans too, and Chat Completions for OpenCode's.
"""

import time

from tests.support.stand_ins import dialects

REFUSAL = "Scripted refusal"
ANTHROPIC_TYPES = {400: "invalid_request_error", 401: "authentication_error", 404: "not_found_error"}
GOOGLE_STATUSES = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 404: "NOT_FOUND", 503: "UNAVAILABLE"}


def refusal(dialect, status):
    if dialect is dialects.messages:
        return {}, _anthropic(ANTHROPIC_TYPES.get(status, "api_error"), REFUSAL)
    if dialect is dialects.gemini:
        return {}, {"error": {"code": status, "message": REFUSAL, "status": GOOGLE_STATUSES.get(status, "INTERNAL")}}
    return {}, _openai("server_error" if status >= 500 else "invalid_request_error", REFUSAL)


def rate_limit(dialect, seconds):
    headers = {"retry-after": str(seconds)}
    if dialect is dialects.messages:
        message = (
            "This request would exceed the rate limit for your organization of 30,000 input tokens per minute. "
            "Reduce the prompt length or the maximum tokens requested, or try again later."
        )
        return headers | {"x-should-retry": "true"}, _anthropic("rate_limit_error", message)
    if dialect is dialects.gemini:
        return {}, _google_quota("GenerateRequestsPerMinutePerProjectPerModel", seconds)
    message = (
        "Rate limit reached for scripted in organization org-scripted on tokens per min (TPM): "
        f"Limit 30000, Used 29000, Requested 9000. Please try again in {seconds}s."
    )
    return headers, _openai("tokens", message, "rate_limit_exceeded")


def usage_limit(dialect, seconds):
    resets_at = int(time.time()) + seconds
    if dialect is dialects.messages:
        unified = {"status": "rejected", "reset": str(resets_at), "representative-claim": "five_hour"}
        headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in unified.items()}
        message = "This request would exceed your account's rate limit. Please try again later."
        return headers | {"retry-after": str(seconds)}, _anthropic("rate_limit_error", message)
    if dialect is dialects.gemini:
        return {}, _google_quota("GenerateRequestsPerDayPerProjectPerModel", seconds)
    if dialect is dialects.responses:
        error = {"type": "usage_limit_reached", "message": "The usage limit has been reached", "plan_type": "plus"}
        return {}, {"error": error | {"resets_at": resets_at, "resets_in_seconds": seconds}}
    message = f"5-hour usage limit reached. Resets in {seconds // 3600}hr {seconds % 3600 // 60}min."
    body = {"type": "error", "error": {"type": "GoUsageLimitError", "message": message}}
    return {"retry-after": str(seconds)}, body | {"metadata": {"workspace": "wrk_scripted", "limitName": "5 hour"}}


def _anthropic(type, message):
    return {"type": "error", "error": {"type": type, "message": message}, "request_id": "req_scripted"}


def _openai(type, message, code=None):
    return {"error": {"message": message, "type": type, "param": None, "code": code}}


def _google_quota(quota, seconds):
    metric = "generativelanguage.googleapis.com/generate_requests_per_model"
    message = (
        "You exceeded your current quota, please check your plan and billing details.\n"
        f"* Quota exceeded for metric: {metric}, limit: 150\nPlease retry in {seconds}s."
    )
    violation = {"quotaMetric": metric, "quotaId": quota, "quotaValue": "150"}
    details = [
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{seconds}s"},
    ]
    return {"error": {"code": 429, "message": message, "status": "RESOURCE_EXHAUSTED", "details": details}}
