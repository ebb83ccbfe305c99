"""What some agents say about being at work. ACP itself has no word for it outside a prompt."""

from agents.runner.acp_client.process import CLAUDE_MESSAGE, Json, nested


def says_at_work(update: Json) -> bool | None:
    """None if the update does not say."""
    message = from_claude(update)
    if message.get("subtype") == "session_state_changed":
        return message.get("state") != "idle"
    status = codex_status(update)
    return status == "active" if status else None


def failure_in(update: Json) -> str:
    """Why the model gave out, in a turn that has no prompt to carry an error."""
    message = from_claude(update)
    if message.get("type") != "result" or not message.get("is_error"):
        return ""
    return str(message.get("result") or message.get("errors") or message.get("subtype"))[:2000]


class Repeats:
    """Claude Code's adapter sends the output of a command such as /context again with the turn's result."""

    def __init__(self) -> None:
        self._last_text = ""
        self._expected = ""

    def is_repeat(self, update: Json) -> bool:
        message = from_claude(update)
        if message.get("type") == "result":
            # A model may well say the same thing twice, and a command uses none.
            self._expected = "" if nested(message, "usage", "output_tokens") else self._last_text
        elif says_at_work(update) is not None:
            self._last_text = self._expected = ""
        text = text_in(update).strip()
        if not text:
            return False
        is_repeat = text == self._expected
        self._last_text = text
        self._expected = ""
        return is_repeat


def text_in(update: Json, kind: str = "agent_message_chunk") -> str:
    return str(nested(update, "content", "text") or "") if update.get("sessionUpdate") == kind else ""


def codex_status(update: Json) -> str:
    return str(nested(update, "_meta", "codex", "threadStatus", "type") or "")


def from_claude(update: Json) -> Json:
    return update["message"] if update.get("sessionUpdate") == CLAUDE_MESSAGE else {}
