"""The last test that an agent ran itself, and how far its result can be believed."""

import re
from enum import StrEnum

from agents.models import Agent
from agents.runner.protocol.changes import Changes
from chat.models import Kind, Message, Status
from chat.payloads import ToolData

WRAPPER = r"""(?: \w+=\S* | (?:\S*/)?(?:env|time|nice|exec|npx|bunx|uvx|xvfb-run|(?:ba|z)?sh) | timeout \s+ \w+
                | (?:uv|poetry|pipenv|pdm|hatch|coverage) \s+ run | (?:bundle|pnpm|npm|yarn) \s+ exec
                | (?:\S*/)?(?:python[\d.]*|node|ruby|php) | --with \s+ \S+ | -[\w=-]+ )"""
TEST_COMMAND = re.compile(
    rf"""\s* (?:{WRAPPER} \s+)* (?:
        (?:\S*/)? (?:pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|bats)
      | (?:\S*/)? (?:npm|pnpm|yarn|bun|deno|cargo|go|make|just|mvnw?|gradlew?|dotnet|mix|swift|rake|rails|composer|hatch
                    |flutter|dart|playwright|manage\.py|django-admin)
        (?:\s+\S+){{0,4}}? \s+ (?:(?:nex)?test|check)[\w:-]*
      | (?:\S*[/_-])? (?:run)?(?:tests?|check) (?:[_-]\w+)? \.\w+
      | \S*/ (?:tests?|check)
      | --test
    ) (?:\s|$)""",
    re.VERBOSE,
)
RUNS_NOTHING = re.compile(
    r"\s(?:-h|--(?:help|version|collect-only|co|list|listTests|no-run|dry-run|fixtures)|install|add)(?:\s|$)"
)
FOUND_NOTHING = re.compile(r"\bRan 0 tests\b|\bno tests (?:ran|found)\b", re.IGNORECASE)
SEPARATOR = re.compile(r"(&&|\|\|?|[;\n]|(?<![<>])&(?!>))")
WRITING = ("edit", "move", "delete")


class TestResult(StrEnum):
    """Each value follows “Its last test”."""

    PASSED = "passed"
    FAILED = "failed"
    STOPPED = "was stopped"
    RUNNING = "has not ended"
    UNKNOWN = "ended, but Gemini does not say how"
    HIDDEN = "ended, but the rest of the command hides how"
    EMPTY = "found no tests"
    STALE = "is stale, as files have changed since"

    @property
    def is_success(self) -> bool:
        return self is TestResult.PASSED


def last_test(agent: Agent, changes: Changes | None = None) -> dict[str, str] | None:
    """With `changes`, it is also stale after a change that was not one of the agent's edits."""
    messages = agent.conversation.messages
    calls = messages.filter(kind=Kind.TOOL, data__kind="execute").order_by("-position")
    refused = messages.filter(kind=Kind.PERMISSION, data__allowed=False)
    never_run = set(refused.values_list("data__call__id", flat=True))
    for call in calls[:200]:
        data = ToolData.of(call)
        after = what_follows_the_test(data.command)
        if after is not None and data.id not in never_run:
            result = _result_of(agent, call, is_hidden=bool(after - {"&&"}))
            is_stale = result.is_success and _is_stale(agent, call, changes)
            return {"command": data.command, "ending": TestResult.STALE if is_stale else result}
    return None


def what_follows_the_test(command: str) -> set[str] | None:
    """The shell's operators after the last test in a command line. None if it runs no test."""
    pieces = SEPARATOR.split(re.sub(r"""["'()]|\\\n""", " ", command[:2000]).rstrip("; \n"))
    for place in reversed(range(0, len(pieces), 2)):
        if TEST_COMMAND.match(pieces[place]) and not RUNS_NOTHING.search(pieces[place]):
            return set(pieces[place + 1 :: 2]) - ({"|"} if "pipefail" in command else set())
    return None


def _result_of(agent: Agent, call: Message, *, is_hidden: bool) -> TestResult:
    data = ToolData.of(call)
    # Some agents report a command as completed whatever its exit code.
    if data.exit_code or call.status == Status.FAILED:
        return TestResult.FAILED
    if call.status != Status.DONE:
        return TestResult.STOPPED if call.status == Status.CANCELLED else TestResult.RUNNING
    if agent.provider == "gemini":
        return TestResult.UNKNOWN
    if is_hidden:
        return TestResult.HIDDEN
    return TestResult.EMPTY if FOUND_NOTHING.search(data.output) else TestResult.PASSED


def _is_stale(agent: Agent, call: Message, changes: Changes | None) -> bool:
    later = agent.conversation.messages.filter(kind=Kind.TOOL, status=Status.DONE, position__gt=call.position)
    if later.filter(data__kind__in=WRITING).exists():
        return True
    turn = agent.turns.filter(pk=str(call.turn_id)).first() if call.turn_id else None
    if not (turn and changes and changes.folder_tree):
        return False
    own = next((one for one in changes.turns if one.work_id == str(turn.work_id)), None)
    return not own or own.tree != changes.folder_tree or ToolData.of(call).id in own.outdated
