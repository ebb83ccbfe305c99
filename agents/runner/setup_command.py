"""A project's set-up command, run once in each new worktree. It comes from the repository, so it needs permission."""

import asyncio
from uuid import uuid4

from agents.runner.footprints import footprint_of
from agents.runner.git.cli import own_file
from agents.runner.git.worktrees import settings_of, top_of
from agents.runner.processes import Tree
from agents.runner.protocol import Checkout, Request, ToolCall
from agents.runner.providers.launch import users_environment
from agents.runner.truncation import Clip
from agents.runner.turn import RunningTurn


async def set_up(checkout: Checkout, turn: RunningTurn, machine: Tree) -> None:
    top = top_of(checkout)
    done = await asyncio.to_thread(own_file, top, "voicedev-set-up")
    if done.exists() or not (command := settings_of(checkout).setup):
        return
    call = ToolCall(id=uuid4().hex, title=f"Set up the worktree: {command}"[:500], kind="execute", command=command)
    footprint = await asyncio.to_thread(footprint_of, call, str(top))
    answer = await turn.ask(Request(id=call.id, call=call, inside_project=True, footprint=footprint))
    if answer and answer["allowed"]:
        turn.emit("tool_call", call.dump())
        tree, output = Tree(), Clip()
        process = await asyncio.create_subprocess_exec(
            *("/bin/sh", "-c", command),
            cwd=top,
            env=users_environment() | machine.env | tree.env,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        assert process.stdout
        try:
            while data := await process.stdout.read(65536):
                output.add(data.decode(errors="replace"))
                turn.emit("tool_call", call.dump() | {"output": str(output)})
            call.output, call.status = str(output), "failed" if await process.wait() else "completed"
        finally:
            await asyncio.to_thread(tree.end)
        turn.emit("tool_call", call.dump())
    if answer:
        done.touch()
