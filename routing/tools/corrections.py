"""Taking back what was sent to an agent."""

from agents.access import turn_for
from agents.actions import queue
from agents.actions.queue import TakenBack
from agents.actions.undoing import files_to_undo
from agents.models import Turn
from chat.utils.words import counted
from routing.tools.phrases import gist, quoted_list
from routing.tools.registry import Caller, Name, Outcome, confirmation, tool

ENDINGS: dict[str, str] = {
    Turn.State.DONE: "had already finished that",
    Turn.State.FAILED: "had already failed at that",
    Turn.State.STOPPED: "had already been stopped",
    Turn.State.INTERRUPTED: "had already been interrupted",
    Turn.State.WITHDRAWN: "no longer had that",
}


@tool("coordination", tier=4, offer="never")
def take_back(caller: Caller, turn: Name) -> Outcome:
    """Withdraw a message that is still queued, or stop the turn that it began."""
    found = turn_for(caller.user, turn)
    outcome = queue.take_back(found)
    say = _what_happened(turn_for(caller.user, turn), outcome)
    result = {"agentId": str(found.agent_id), "text": found.task, "outcome": outcome.value}
    count = files_to_undo(found) if outcome == TakenBack.ENDED and caller.kind != "api" else 0
    if not count:
        return Outcome(say, result)
    question = confirmation("undo_turn", "files", agent=str(found.agent_id), turn=str(found.id))
    return Outcome(f"{say} Shall I undo its changes to {counted(count, 'file')}?", result, question=question)


def _what_happened(turn: Turn, outcome: TakenBack) -> str:
    name = turn.agent.name
    if outcome == TakenBack.WITHDRAWN:
        return f"Took that back before {name} got it."
    if outcome == TakenBack.RETRACTED:
        return f"{name} already had that, in the middle of other work. It goes on, and I told it to ignore that."
    worked_in = turn.joined or turn
    if outcome == TakenBack.STOPPED:
        sentences = [f"Stopped {name}, which had begun on that."]
        joined = [gist(other.task, 60) for other in turn.agent.turns.filter(joined=turn)]
        if joined:
            sentences.append(f"That also stopped {quoted_list(joined)}, which had joined the same turn.")
    else:
        sentences = [f"{name} {ENDINGS[worked_in.state]}, so there was nothing to take back."]
    if worked_in.tool_spans:
        sentences.append("Whatever it changed is not undone.")
    return " ".join(sentences)
