"""A request in words, for its card and for the voice."""

from collections.abc import Callable

from agents.models import Agent
from agents.policy.risks import MOST_FILES, as_code, paths_in
from agents.runner.footprints import footprint_of
from agents.runner.protocol import Footprint, ToolCall


def wish(call: ToolCall, agent: Agent, footprint: Footprint | None = None) -> str:
    """What is asked, to follow “wants to”."""
    if call.kind == "question":
        return f"ask {as_code(call.title)}"
    if call.command:
        footprint = footprint or footprint_of(call, agent.workplace, on_disk=False)
        place = "" if footprint.folder == "." else f" in {as_code(footprint.folder)}"
        return f"run {as_code(call.command)}{place}"
    if call.paths and call.kind in ("read", "edit", "move", "delete"):
        return file_work(call, agent.workplace, as_code)
    verb = "get your decision on" if call.kind == "switch_mode" else "use"
    return f"{verb} {as_code(call.title or call.kind)}"


def file_work(call: ToolCall, project: str, spell: Callable[[str], str]) -> str:
    """As in “delete a, move b to c and edit d”. The gravest comes first, as a long list is cut."""

    def name(path: str) -> str:
        return spell(paths_in(project, [path])[0])

    told = {*call.deletes, *call.moves, *call.moves.values()}
    work = {
        "delete": [name(path) for path in call.deletes],
        "move": [f"{name(source)} to {name(target)}" for source, target in call.moves.items()],
    }
    others = [name(path) for path in call.paths if path not in told]
    verb_for_others = "edit" if told else call.kind
    work.setdefault(verb_for_others, []).extend(others)
    return " and ".join(f"{verb} {_first_few(names)}" for verb, names in work.items() if names)


def _first_few(names: list[str]) -> str:
    listed = ", ".join(names[:MOST_FILES])
    more = len(names) - MOST_FILES
    return f"{listed} and {more} more" if more > 0 else listed
