"""Intents that need more than a fixed reply or a plain tool call. A handler returns None to pass the message on."""

from collections.abc import Callable

from routing.instant.command import Command
from routing.instant.handlers import answers, control, going_on, landing, memory, schedules, work
from routing.instant.matching.sentences import Match

HANDLERS: dict[str, Callable[[Match], Command | None]] = {
    "how_are_you": answers.how_are_you,
    "time": answers.time,
    "date": answers.date,
    "sum": answers.a_sum,
    "stop": control.stop,
    "read_on": going_on.read_on,
    "continue": going_on.resume,
    "close": control.close,
    "open": control.open_page,
    "yes": control.consent,
    "approve": control.consent,
    "approve_all": control.consent,
    "always": control.always,
    "to_a_request": control.to_a_request,
    "reject": control.reject,
    "no_because": control.no_because,
    "mixed_answer": control.mixed_answer,
    "merge": landing.merge,
    "commit": landing.commit,
    "pull_request": landing.pull_request,
    "undo": landing.undo,
    "redo": landing.redo,
    "check": landing.check,
    "check_result": landing.check_result,
    "pull_request_status": landing.pull_request_status,
    "issue": work.issue,
    "start": work.start,
    "run": work.run,
    "tell": work.tell,
    "remember": memory.remember,
    "forget": memory.forget,
    "remind": schedules.remind,
    "schedule": schedules.schedule,
}
