"""Asking the user, once for each project, whether Gemini CLI may trust it."""

import asyncio
from uuid import uuid4

from agents.runner.protocol import Ending, Option, Request, ToolCall
from agents.runner.providers.gemini import Trust
from agents.runner.turn import RunningTurn

# A request with choices of its own is never allowed by a role, a rule or a grant.
CHOICES = [
    Option(id="distrust", label="Don't trust", description="reject_always"),
    Option(id="trust", label="Trust this project", description="allow_always"),
]
WHAT_IT_MEANS = (
    "If you trust it, the project's own Gemini settings, hooks and MCP servers apply, and **can run commands "
    "without asking you**. If not, Gemini still works there, but has no connections and only the modes that ask.\n\n"
    "Your answer is kept for this project and its worktrees."
)


async def ask_for_trust(trust: Trust, turn: RunningTurn) -> None:
    if await asyncio.to_thread(trust.verdict) is not None:
        return
    title = f"Trust {trust.project} in Gemini CLI?"
    call = ToolCall(id=uuid4().hex, title=title, kind="switch_mode", output=WHAT_IT_MEANS)
    answer = await turn.ask(Request(id=call.id, call=call, inside_project=True, choices=CHOICES))
    if not answer:
        return
    # A role or a schedule rejects without choosing, and that is not the user's answer.
    if answer.get("option"):
        await asyncio.to_thread(trust.remember, is_trusted=answer["allowed"])
    if answer.get("endsTurn"):
        turn.stop(Ending(outcome="stopped"))
