"""A request's footprint, as the hub reads it."""

import json
import re
from contextlib import suppress

from agents.runner.footprints import footprint_of
from agents.runner.protocol import Footprint, Request


def footprint_in(request: Request, project: str) -> Footprint:
    """An older runner sends none. The hub cannot see that machine's disk, so it goes by the words alone."""
    if request.footprint:
        return request.footprint
    call = request.call.model_copy()
    call.paths = list(dict.fromkeys([*call.paths, *(diff.path for diff in call.diffs)]))
    with suppress(ValueError, AttributeError):
        given = json.loads(call.input)
        call.folder = str(given.get("workdir") or given.get("cwd") or call.folder)
    footprint = footprint_of(call, project, on_disk=False)
    if not request.inside_project:
        footprint.doubt = "reaches outside the project"
    return footprint


def shortened(command: str, project: str) -> str:
    """For reading out: agents spell the project's whole path again and again."""
    if not project:
        return command
    return re.sub(rf"(?<![^\s\"'=]){re.escape(project)}(?![^\s\"'/])", ".", command)
