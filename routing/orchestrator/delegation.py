"""Handing a whole message to an agent, and giving a quick answer as the reply."""

from agents.actions.news import headline, notice_id, report
from agents.actions.waiting import wait_for_turn
from agents.models import Turn
from chat import timeline
from chat.models import Kind
from chat.payloads import NoticeData
from chat.runtime.background import in_thread
from chat.timeline.writer import write
from routing.context import Situation
from routing.instant import find_project
from routing.meaning.commands import for_an_agent
from routing.meaning.sentence import Sentence
from routing.orchestrator import calls
from routing.orchestrator.reply import Reply
from routing.tools.phrases import answer_of, speaker_of
from routing.tools.quoting import Quote, quote_of

SHORT_WAIT = 3.0
ANSWER_KEY = "finished, and its answer for the user is"


async def forward(reply: Reply, *, because: str = "") -> None:
    reply.credit_agent()
    if because:
        reply.reason = f"{reply.reason}. It went to an agent, as {because}"
    situation = reply.situation
    command = await in_thread(for_an_agent, Sentence(reply.decision.text, situation.scene), situation)
    outcomes = await calls.make(reply, command)
    turn = outcomes[0].turn if len(outcomes) == 1 else None
    answer = await quick_answer(turn)
    quote = await in_thread(_in_part, turn) if turn and answer and situation.origin.spoken else None
    if quote:
        reply.passage = quote.passage
        answer = quote.text
    await reply.finish(answer or calls.told(command, outcomes))


async def quick_answer(turn: Turn | None, seconds: float = SHORT_WAIT) -> str:
    """What the agent said, with its name, if it ends in time. Its notice is then not told again."""
    if not turn:
        return ""
    asked = turn
    turn = await wait_for_turn(asked, seconds)
    if turn.state not in (Turn.State.DONE, Turn.State.FAILED):
        return ""
    await write(_mark_answered, asked)
    if turn.state == Turn.State.DONE and turn.reply.strip() and not turn.agent.jobs_of(turn):
        return await in_thread(answer_of, turn, turn.reply.strip())
    return await in_thread(report, turn.agent, turn)


def folder_for(text: str, situation: Situation) -> str:
    """The project that the text names, else that of the agent in focus, else the last one."""
    named = situation.projects.get(find_project(text, situation.scene.projects) or "")
    if named:
        return named
    return situation.focus.directory if situation.focus else situation.last_folder


def _in_part(asked: Turn) -> Quote | None:
    """Its answer as a call tells it, if that is too long to say or ends on a question."""
    turn = Turn.objects.get(pk=asked.pk)
    turn = turn.joined or turn
    row = timeline.last_row(turn.id, Kind.ASSISTANT) if turn.state == Turn.State.DONE else None
    if not row:
        return None
    lead = headline(turn.agent, turn) if turn.agent.jobs_of(turn) else f"{speaker_of(turn)} said"
    quote = quote_of(row, lead)
    return quote if quote.passage else None


def _mark_answered(turn: Turn) -> None:
    turn = Turn.objects.get(pk=turn.pk)  # it may have joined another
    timeline.retire_notice(notice_id(turn), NoticeData(answered=True))
