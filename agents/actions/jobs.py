"""Background jobs: the commands that outlive their turns. Each function is for a locked agent."""

from typing import Any
from uuid import UUID, uuid5

from agents import rpc
from agents.actions.news import about, asker_of
from agents.models import Agent, Turn
from agents.runner.protocol import Job, JobEnd, errands
from agents.status import as_activity, refresh
from chat import timeline
from chat.actions import post_notice
from chat.models import Kind, Message, Status
from chat.payloads import News, ToolData
from chat.utils.words import as_code

MOST_JOBS = 50
MOST_UNTOLD = 10_000  # characters; an agent that is not addressed must not pile them up


def row_of_call(turn: Turn, call_id: str) -> UUID:
    return uuid5(turn.id, timeline.storable(f"tool {call_id}"))


def open_rows(agent: Agent) -> set[UUID]:
    """The rows of calls that go on as jobs."""
    return {UUID(job["row"]) for job in agent.jobs if job["row"]}


def note_job(agent: Agent, turn: Turn, job: Job) -> None:
    if len(agent.jobs) < MOST_JOBS and all(known["id"] != job.id for known in agent.jobs):
        row = str(row_of_call(turn, job.call_id)) if job.call_id else ""
        agent.jobs.append({"id": job.id, "command": as_activity(job.command), "turn": str(turn.id), "row": row})
        refresh(agent)


def note_job_ended(agent: Agent, end: JobEnd) -> None:
    job = next((job for job in agent.jobs if job["id"] == end.id), None)
    if not job:
        return
    agent.jobs.remove(job)
    row = Message.objects.filter(pk=job["row"]).first() if job["row"] else None
    if row and row.status in (Status.PENDING, Status.STREAMING):
        timeline.update(row, status=Status.DONE if end.how == "ended" else Status.CANCELLED)
    what = f"{as_code(job['command'])} {_fate(end, row)}"
    timeline.add(agent.id, Kind.NOTICE, what)
    if not end.noticed:
        _tell(agent, job, end, what)
    refresh(agent)


def lose_jobs(agent: Agent, turn: Turn | None = None) -> None:
    """Those of one turn, or all. The machine no longer has the processes."""
    for job in agent.jobs_of(turn) if turn else list(agent.jobs):
        note_job_ended(agent, JobEnd(id=job["id"], how="lost"))


def stop_jobs(agent: Agent, job_id: str = "") -> bool:
    """One, or all. They stay listed until the machine has ended them. False if there was none."""
    found = any(job_id in ("", job["id"]) for job in agent.jobs)
    if found:
        rpc.tell(agent, errands.StopJob(job_id=job_id))
    return found


def _fate(end: JobEnd, row: Message | None) -> str:
    if end.how == "stopped":
        return "was stopped."
    if end.how == "lost":
        return "was cut off, as the agent's process ended."
    code = ToolData.of(row).exit_code if row else None
    return f"has failed, with exit code {code}." if code else "has ended."


def _tell(agent: Agent, job: dict[str, Any], end: JobEnd, what: str) -> None:
    if agent.provider != "shell" and len(agent.untold) < MOST_UNTOLD:
        agent.untold = f"{agent.untold}\nYour background command {what}".strip()
    turn = agent.turns.filter(pk=job["turn"]).first()
    if turn and end.how != "stopped" and not agent.hidden:
        post_notice(asker_of(turn), f"{agent.name}'s {what}", event=News.JOB_ENDED, **about(agent))
