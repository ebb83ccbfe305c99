"""How a turn ends. Whatever the cause, its rows are closed and whoever asked is told."""

from datetime import timedelta
from uuid import UUID, uuid5

from django.utils import timezone

from agents import rpc
from agents.actions.permissions import withdraw_request
from agents.actions.worktrees import recount_later
from agents.models import Agent, Turn
from agents.policy.replies import abridged
from agents.runner.protocol import Ending, errands
from agents.status import refresh
from chat import timeline
from chat.actions import post_notice
from chat.models import Kind, Status
from chat.payloads import Data, ErrorData, News, Recovery, Stats
from chat.timeline import sql


def end_turn(agent: Agent, turn: Turn, ending: Ending) -> None:
    if ending.outcome == "failed" and _falls_back(agent, turn, ending):
        return
    turn.state = ending.outcome
    turn.ended_at = timezone.now()
    for permission in turn.permissions.filter(answer=""):
        withdraw_request(permission)
    for row in timeline.unfinished(turn.id):
        is_complete = ending.outcome == "done" and row.kind != Kind.TOOL
        timeline.update(row, status=Status.DONE if is_complete else Status.CANCELLED)
    reply = timeline.last_row(turn.id, Kind.ASSISTANT)
    turn.reply = reply.text if reply else ""
    sql.save(turn, "state", "ended_at", "reply")
    if ending.outcome in ("failed", "interrupted"):
        action = Recovery.RETRY if ending.outcome == "failed" else Recovery.CONTINUE
        data = ErrorData(detail=ending.detail, remedy=ending.remedy, action=action)
        timeline.add(
            agent.id,
            Kind.ERROR,
            ending.message,
            status=Status.FAILED,
            data=data,
            turn_id=turn.id,
        )
    if turn.message_id and turn.started_at:
        last = timeline.last_row(turn.id) or turn.message
        if last:
            timeline.update(last, data=Data(stats=_stats(turn)))
    if ending.outcome == "interrupted":  # the machine may not have lived to say what had changed
        recount_later(agent)
    _notify(agent, turn, ending)
    refresh(agent, activity="")
    if agent.busy:
        rpc.ring(agent)


def stop_turn(agent: Agent, turn: Turn) -> None:
    """The turn ends here and now; the machine catches up."""
    if turn.state == Turn.State.RUNNING:
        rpc.tell(agent, errands.Cancel(work_id=str(turn.work_id)))
        end_turn(agent, turn, Ending(outcome="stopped"))
        return
    turn.state = Turn.State.WITHDRAWN
    turn.save()
    if turn.message:
        timeline.update(turn.message, status=Status.CANCELLED)


def notice_id(turn: Turn) -> UUID:
    return uuid5(turn.id, "ended")


def report(agent: Agent, turn: Turn) -> str:
    """How an ended turn went, in a sentence or two."""
    if turn.state == Turn.State.DONE:
        reply = abridged(turn.reply)
        return f"{agent.name} finished: {reply}" if reply else f"{agent.name} finished."
    outcome = "failed" if turn.state == Turn.State.FAILED else f"was {turn.state}"
    error = timeline.last_row(turn.id, Kind.ERROR)
    if not error:
        return f"{agent.name} {outcome}."
    remedy = ErrorData.of(error).remedy
    return f"{agent.name} {outcome}. {error.text} {remedy}".rstrip()


def _falls_back(agent: Agent, turn: Turn, ending: Ending) -> bool:
    """A provider that has done nothing yet can be swapped for its lane's backup, with no risk of work done twice."""
    if not agent.backups or agent.turns.filter(first_output_at__isnull=False).exists():
        return False
    failed = agent.provider_info
    agent.provider, agent.model = agent.backups[0]
    agent.backups = agent.backups[1:]
    agent.mode = agent.provider_info.mode
    agent.session_id = ""
    agent.session = {}
    text = f"{failed.label} could not start, so {agent.provider_info.label} takes over. {ending.message}"
    timeline.add(agent.id, Kind.NOTICE, text)
    Turn.objects.filter(pk=turn.pk).update(state=Turn.State.QUEUED, work_id=None)
    turn.state = Turn.State.QUEUED
    refresh(agent, activity="")
    rpc.wake(agent)
    return True


def _notify(agent: Agent, turn: Turn, ending: Ending) -> None:
    is_news = turn.message_id or ending.outcome == "failed"
    if agent.hidden or ending.outcome == "stopped" or not is_news:
        return
    post_notice(
        turn.asked_in or agent.parent,
        report(agent, turn),
        id=notice_id(turn),
        event=News.FINISHED if ending.outcome == "done" else News(ending.outcome),
        agent_id=str(agent.id),
        agent_name=agent.name,
        turn_id=str(turn.id),
    )


def _stats(turn: Turn) -> Stats:
    assert turn.started_at and turn.ended_at
    # Calls may run side by side, so overlapping spans count once.
    tool_seconds = covered = 0.0
    for began, ended in sorted(turn.tool_spans.values(), key=lambda span: span[0]):
        ended = ended or turn.ended_at.timestamp()
        tool_seconds += max(0, ended - max(began, covered))
        covered = max(covered, ended)
    first = turn.first_output_at
    return Stats(
        outcome=turn.state,
        total_ms=_ms(turn.ended_at - turn.started_at),
        first_output_ms=_ms(first - turn.started_at) if first else None,
        tool_ms=round(tool_seconds * 1000),
        tool_calls=len(turn.tool_spans),
    )


def _ms(duration: timedelta) -> int:
    return round(duration.total_seconds() * 1000)
