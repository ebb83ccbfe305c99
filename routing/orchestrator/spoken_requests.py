"""An agent's permission request, in the words that a call reads out."""

from pathlib import PurePath

from agents.actions.permissions import request_of
from agents.models import Permission
from agents.policy.descriptions import file_work
from agents.policy.footprints import footprint_in, shortened
from agents.policy.risks import too_long, why_care
from agents.runner.footprints.places import is_outside
from chat.speech.reading import speakable, speakable_command

LONGEST_TITLE = 300


def spoken_request(permission: Permission) -> str:
    request = request_of(permission.message)
    agent = permission.turn.agent
    if request.choices or request.call.kind == "question":
        title = speakable(request.call.title)[:LONGEST_TITLE]
        return f"{agent.name} needs a decision from you: {title}. The choices are on its card."
    # Neither ending is an answer, so an echo of our last words approves nothing.
    ending = "Shall I let it?"
    why = why_care(request, agent.workplace)
    if why:
        ending = f"{speakable(why)} If you are sure, say: approve {agent.name}. Or look at its card first."
    return f"{agent.name} wants to {spoken_wish(permission)}. {ending}"


def spoken_wish(permission: Permission) -> str:
    """To follow “wants to”."""
    request = request_of(permission.message)
    project = permission.turn.agent.workplace
    call = request.call
    is_long = too_long(request, project)
    if call.command:
        command = shortened(call.command, project)
        folder = footprint_in(request, project).folder
        where = "" if folder == "." else f", in the folder {_path(folder)}"
        if is_long:
            return f"run a long command{where}, which begins with: {speakable_command(command[:40])}"
        return f"run{where}: {speakable_command(command)}"
    if call.paths and not is_long:
        return file_work(call, project, _path)
    return speakable(permission.wish)


def _path(path: str) -> str:
    parts = PurePath(path).parts
    if len(parts) <= 2 and is_outside(path):
        return speakable_command(path)
    return speakable_command("/".join(parts[-2:]))
