"""What a request really touches. `footprint_of` is the one place that works it out."""

from dataclasses import replace
from pathlib import PurePath
from typing import Literal

from agents.runner.footprints.places import Places
from agents.runner.footprints.programs import Use, use_of
from agents.runner.footprints.syntax import Simple, Unreadable, parse
from agents.runner.protocol import Footprint, Part, ToolCall

MOST_FOLDERS = 16
CHANGES_FILES = ("edit", "move", "delete")


def footprint_of(call: ToolCall, project: str, *, on_disk: bool = True) -> Footprint:
    """Without `on_disk`, as on a hub whose machine sent no footprint, links and wildcards are not followed."""
    places = Places(project, on_disk=on_disk)
    folder = str(PurePath(places.project, call.folder))
    footprint = Footprint(kinds=_kinds(call), folder=places.name(places.real(folder)))
    try:
        if call.command:
            _add_command(footprint, call.command, places, places.meanings(folder))
        _add_files(footprint, call, places, folder)
    except Unreadable as error:
        footprint.doubt = str(error)
    footprint.links = places.links
    for names in (footprint.reads, footprint.writes, footprint.removes):
        names[:] = dict.fromkeys(names)
    return footprint


def _kinds(call: ToolCall) -> list[str]:
    """One patch may delete, move and edit."""
    if call.kind not in CHANGES_FILES:
        return [call.kind]
    kinds = [call.kind]
    if call.deletes:
        kinds.append("delete")
    if call.moves:
        kinds.append("move")
    deleted_or_moved = {*call.deletes, *call.moves, *call.moves.values()}
    if deleted_or_moved and set(call.paths) - deleted_or_moved:
        kinds.append("edit")
    return list(dict.fromkeys(kinds))


def _add_files(footprint: Footprint, call: ToolCall, places: Places, folder: str) -> None:
    deletes_all = call.kind == "delete" and not call.deletes
    for path in call.paths:
        names = places.names(path, [folder])
        if deletes_all or path in call.deletes or path in call.moves:
            footprint.removes += names
        elif call.kind in CHANGES_FILES:
            footprint.writes += names
        else:
            footprint.reads += names


def _add_command(footprint: Footprint, command: str, places: Places, folders: list[str]) -> None:
    visited = list(folders)
    for simple in parse(command):
        # Only `&&` promises that a `cd` before it took place.
        if simple.follows not in ("&&", "|"):
            folders = list(visited)
        if simple.words[0].text != "cd":
            _add_part(footprint, simple, places, folders)
            continue
        targets = _change_folder(footprint, simple, places, folders)
        possible = targets + folders if simple.follows == "||" else targets
        folders = list(dict.fromkeys(possible))
        visited = list(dict.fromkeys(visited + targets))
        if len(visited) > MOST_FOLDERS:
            raise Unreadable("changes folder too often to follow")


def _change_folder(footprint: Footprint, simple: Simple, places: Places, folders: list[str]) -> list[str]:
    target = simple.words[-1]
    is_plain = simple == replace(simple, is_piped=False, settings=[], inputs=[], outputs=[])
    names_a_folder = not target.is_pattern and target.text[:1] not in ("", "-", "+")
    if not (is_plain and len(simple.words) == 2 and names_a_folder):
        raise Unreadable("changes folder in a way that cannot be followed")
    footprint.reads += places.names(target.text, folders)
    footprint.parts.append(Part(text=simple.text, effect="none"))
    return places.entered(target.text, folders)


def _add_part(footprint: Footprint, simple: Simple, places: Places, folders: list[str]) -> None:
    use = use_of(simple.settings, places.expanded(simple.words, folders))
    use.reads += places.expanded(simple.inputs, folders)
    if simple.outputs:
        use.writes += places.expanded(simple.outputs, folders)
        use.concern = use.concern or "writes its output into a file"
    for moved_to in use.folders:
        if any(word.is_pattern for word in simple.words):
            raise Unreadable("uses a wildcard together with another folder")
        footprint.reads += places.names(moved_to, folders)
        # Some of its paths are the shell's, and some the program's.
        folders = list(dict.fromkeys(folders + places.entered(moved_to, folders)))
        if len(folders) > MOST_FOLDERS:
            raise Unreadable("changes folder too often to follow")
    for word in use.reads:
        footprint.reads += places.names_in(word, folders)
    for word in use.writes:
        footprint.writes += places.names_in(word, folders)
    for word in use.removes:
        footprint.removes += places.names_in(word, folders)
    for path in use.from_the_top:
        footprint.reads += places.names(path, [places.repository_of(folder) for folder in folders])
    part = Part(text=simple.text, prefix=use.prefix, effect=_effect(use), concern=use.concern)
    footprint.parts.append(part)


def _effect(use: Use) -> Literal["reads", "creates", "works"]:
    if use.runs_own_code or use.concern:
        return "works"
    if use.only_creates:
        return "creates"
    return "reads" if use.only_reads and not use.writes else "works"
