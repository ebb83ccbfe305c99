"""What some agents say about being at work. ACP itself has no word for it outside a prompt."""

from agents.runner.acp_client.process import CLAUDE_MESSAGE, Json, nested


def says_at_work(update: Json) -> bool | None:
    """None if the update does not say."""
    message = _from_claude(update)
    if message.get("subtype") == "session_state_changed":
        return message.get("state") != "idle"
    status = nested(update, "_meta", "codex", "threadStatus", "type")
    return status == "active" if status else None


def failure_in(update: Json) -> str:
    """Why the model gave out, in a turn that has no prompt to carry an error."""
    message = _from_claude(update)
    if message.get("type") != "result" or not message.get("is_error"):
        return ""
    return str(message.get("result") or message.get("errors") or message.get("subtype"))[:2000]


def _from_claude(update: Json) -> Json:
    return update["message"] if update.get("sessionUpdate") == CLAUDE_MESSAGE else {}
