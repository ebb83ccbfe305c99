"""A project's set-up command, run once in each new worktree. It comes from the repository, so it needs permission."""

import asyncio
from pathlib import Path
from uuid import uuid4

from agents.runner.footprints import footprint_of
from agents.runner.git.cli import own_file
from agents.runner.git.project import settings_of, top_of
from agents.runner.processes import Tree
from agents.runner.protocol import Checkout, Request, ToolCall, events
from agents.runner.providers.launch import users_environment
from agents.runner.truncation import Clip
from agents.runner.turn import RunningTurn


async def set_up(checkout: Checkout, turn: RunningTurn, machine: Tree) -> None:
    top = top_of(checkout)
    done = await asyncio.to_thread(own_file, top, "voicedev-set-up")
    if done.exists():
        return
    command = settings_of(checkout).setup
    if not command:
        return
    title = f"Set up the worktree: {command}"[:500]
    call = ToolCall(id=uuid4().hex, title=title, kind="execute", command=command)
    footprint = await asyncio.to_thread(footprint_of, call, str(top))
    answer = await turn.ask(Request(id=call.id, call=call, inside_project=True, footprint=footprint))
    if not answer:
        return
    if answer["allowed"]:
        await _run(call, top, turn, machine)
    done.touch()


async def _run(call: ToolCall, folder: Path, turn: RunningTurn, machine: Tree) -> None:
    turn.report(events.ToolUse(call))
    tree = Tree()
    output = Clip()
    process = await asyncio.create_subprocess_exec(
        *("/bin/sh", "-c", call.command),
        cwd=folder,
        env=users_environment() | machine.env | tree.env,
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    assert process.stdout
    try:
        while data := await process.stdout.read(65536):
            output.add(data.decode(errors="replace"))
            call.output = str(output)
            turn.report(events.ToolUse(call))
        exit_code = await process.wait()
    finally:
        await asyncio.to_thread(tree.end)
    call.status = "failed" if exit_code else "completed"
    turn.report(events.ToolUse(call))
