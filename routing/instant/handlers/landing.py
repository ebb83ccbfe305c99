from typing import Any

from routing.instant.command import Command
from routing.instant.matching.sentences import Match

QUOTES = "\"'“”‘’"


def merge(match: Match) -> Command | None:
    squash = bool(match.get("squashing") or match.get("squash_first")) or None
    skip_check = bool(match.get("unchecked")) or None
    return _about_one(match, "merge_changes", message=_message(match), squash=squash, skip_check=skip_check)


def commit(match: Match) -> Command | None:
    return _about_one(match, "commit_changes", message=_message(match))


def pull_request(match: Match) -> Command | None:
    return _about_one(match, "open_pull_request", message=_message(match))


def undo(match: Match) -> Command | None:
    return _about_one(match, "undo_turn", path=match.get("file"))


def redo(match: Match) -> Command | None:
    return _about_one(match, "redo_turn")


def check(match: Match) -> Command | None:
    return _about_one(match, "run_check")


def check_result(match: Match) -> Command | None:
    return _about_one(match, "review_changes")


def pull_request_status(match: Match) -> Command | None:
    return _about_one(match, "pull_request_status")


def _about_one(match: Match, tool: str, **arguments: Any) -> Command | None:
    """The agent that is named, or else the one in focus."""
    agent = match.get("agent")
    agent_id = agent.id if agent else match.scene.focus
    return match.call(tool, {"agent": agent_id, **arguments}) if agent_id else None


def _message(match: Match) -> str | None:
    """Dictation ends with a full stop, and a commit's subject does not."""
    said = match.get("text", "").strip(QUOTES).rstrip(".").strip(QUOTES)
    first, space, rest = said.partition(" ")
    return f"{first.capitalize() if first.isalpha() and first.islower() else first}{space}{rest}" or None
