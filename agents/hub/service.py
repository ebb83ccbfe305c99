"""The four things that a machine can do: register, take work, post events, and send a heartbeat."""

from datetime import timedelta
from itertools import groupby, zip_longest
from uuid import UUID, uuid4

from django.db import transaction
from django.utils import timezone

from agents.access import lockable, locked
from agents.actions import queue
from agents.actions.turns import end_turn
from agents.hub import ingest
from agents.hub.streaming import Report, append
from agents.models import Agent, Errand, Machine, Turn
from agents.runner.protocol import STREAMED, Capabilities, Ending, Event, Work
from agents.status import refresh
from agents.work import work_for
from chat import timeline
from chat.access import as_uuid
from chat.models import Kind, Status
from chat.timeline import sql
from chat.timeline.writer import write_in_bulk

OFFLINE_AFTER = timedelta(seconds=15)
AGENT_AT_WORK = """SELECT a.* FROM agents_agent a JOIN agents_turn t ON t.agent_id = a.id
    WHERE t.work_id = %s AND a.machine_id = %s"""
ANY_WORK = """SELECT 1 FROM agents_agent a WHERE id = %s AND machine_id = %s AND (
    EXISTS (SELECT 1 FROM agents_turn WHERE agent_id = a.id AND state = 'queued')
    OR EXISTS (SELECT 1 FROM agents_errand WHERE agent_id = a.id AND NOT taken))"""


def register(name: str, capabilities: Capabilities) -> Machine:
    declared = {"capabilities": timeline.storable(capabilities.dump())}
    # One that dials in was added beforehand. A new one is a worker of the hub's own, which every user may use.
    machine, _ = Machine.objects.update_or_create(
        name=name, defaults=declared, create_defaults=declared | {"open_to_all": True}
    )
    heartbeat(machine)
    return machine


def heartbeat(machine: Machine) -> None:
    Machine.objects.filter(pk=machine.pk).update(last_seen=timezone.now())
    set_online(machine, True)


def awaited(machine: Machine) -> set[UUID]:
    """The agents that have an errand or a turn waiting."""
    errands = machine.errands.filter(taken=False, agent__isnull=False).values_list("agent", flat=True)
    return {
        *errands,
        *Turn.objects.filter(agent__machine=machine, state=Turn.State.QUEUED).values_list("agent", flat=True),
    }


def take_work(machine: Machine, agent_id: UUID) -> list[Work]:
    """The agent's errands, and its next turn unless one is out."""
    if not sql.rows(ANY_WORK, agent_id, machine.pk):
        return []
    errands = Errand.objects.filter(machine=machine, agent_id=agent_id, taken=False).order_by("id")
    with transaction.atomic():
        agent = locked(agent_id)
        work = [Work.model_validate(errand.work) for errand in errands]
        errands.update(taken=True)
        return [*work, *filter(None, [take_turn(agent)])]


def take_turn(agent: Agent) -> Work | None:
    """The locked agent's next turn, unless one is out."""
    turns = list(agent.turns.filter(state__in=Turn.OPEN).select_related("message").order_by("-urgent", "created_at"))
    return _begin(agent, turns[0]) if turns and turns[0].state == Turn.State.QUEUED and not _any_out(turns) else None


def take_errand(machine: Machine, **which: str) -> Work | None:
    for errand in machine.errands.filter(taken=False, **which).order_by("id"):
        if machine.errands.filter(pk=errand.pk, taken=False).update(taken=True):
            return Work.model_validate(errand.work)
    return None


async def post(machine: Machine, batch: list[Event]) -> set[str]:
    """Returns the ids of work that has ended, whose events were refused."""
    return await write_in_bulk(store, (machine, batch), light=all(event.type in STREAMED for event in batch))


@transaction.atomic(savepoint=False)
def store(posts: list[tuple[Machine, list[Event]]]) -> list[set[str]]:
    """Each post keeps its order, and they advance side by side so that their text shares statements."""
    reports = [
        [Report(machine, work_id, list(group)) for work_id, group in groupby(batch, lambda event: event.work_id)]
        for machine, batch in posts
    ]
    for step in zip_longest(*reports):
        append(due := list(filter(None, step)))
        for report in due:
            report.refused = bool(report.events) and not _apply(report)
    return [{report.work_id for report in own if report.refused} for own in reports]


@transaction.atomic
def driver_gone(agent_id: UUID) -> None:
    """The machine has proof that nothing drives this agent. Silence is no such proof."""
    if not (agent := lockable().filter(pk=agent_id).first()):  # it was deleted
        return
    was_live, agent.live = agent.live, False
    agent.errands.all().delete()
    for turn in agent.turns.filter(state__in=(Turn.State.RUNNING, Turn.State.STEERING)).order_by("created_at"):
        if turn.state == Turn.State.STEERING and turn.message:
            timeline.update(turn.message, status=Status.DONE)
        end_turn(agent, turn, Ending(outcome="interrupted", message="The worker stopped during this turn."))
    if was_live:
        refresh(agent)


@transaction.atomic
def explain_wait(agent_id: UUID, reason: str) -> None:
    for agent in lockable().filter(pk=agent_id, state=Agent.State.STARTING).exclude(activity=reason):
        refresh(agent, activity=reason)


def mark_silent_machines_offline() -> None:
    for machine in Machine.objects.filter(online=True, last_seen__lt=timezone.now() - OFFLINE_AFTER):
        set_online(machine, False)


def _apply(report: Report) -> bool:
    if not (work_id := as_uuid(report.work_id)):
        return False
    if report.events[0].type != "result":
        return _for_turn(report.machine, work_id, report.events)
    _result(report.machine, work_id, report.events[0])
    return True


def _any_out(turns: list[Turn]) -> bool:
    return any(turn.state in (Turn.State.RUNNING, Turn.State.STEERING) for turn in turns)


def _begin(agent: Agent, turn: Turn) -> Work:
    turn.state, turn.work_id, turn.started_at = Turn.State.RUNNING, uuid4(), timezone.now()
    turn.confirmed, turn.misses, turn.last_seq = False, 0, None
    turn.save(update_fields=["state", "work_id", "started_at", "confirmed", "misses", "last_seq"])
    if turn.message:
        timeline.update(turn.message, status=Status.DONE, data={"turnId": str(turn.id)})
    return work_for(agent, turn)


def _for_turn(machine: Machine, work_id: UUID, reports: list[Event]) -> bool:
    # The agent is locked before its turn is read, as everywhere.
    agent = sql.one(Agent, AGENT_AT_WORK + sql.locking("a"), work_id, machine.pk)
    if not agent or not (turn := sql.one(Turn, "SELECT * FROM agents_turn WHERE work_id = %s", work_id)):
        return False
    turn.agent, accepted, stored_seq = agent, True, turn.last_seq
    for event in reports:
        if event.seq is None or turn.last_seq is None or event.seq > turn.last_seq:
            accepted &= ingest.apply(agent, turn, event)
            turn.last_seq = event.seq if accepted and event.seq is not None else turn.last_seq
    if turn.last_seq != stored_seq:
        sql.rows("UPDATE agents_turn SET last_seq = %s WHERE work_id = %s", turn.last_seq, work_id)
    return accepted


def _result(machine: Machine, work_id: UUID, event: Event) -> None:
    if not (errand := machine.errands.filter(work_id=work_id).first()):
        return
    if not errand.agent_id:
        row = machine.errands.filter(pk=errand.pk)
        if errand.awaited:
            row.update(result=timeline.storable(event.content))
        else:
            row.delete()
        return
    agent, work = locked(errand.agent_id), Work.model_validate(errand.work)
    errand.delete()
    arguments = work.context.arguments
    if work.type == "steer" and (turn := agent.turns.filter(pk=arguments["turnId"], state=Turn.State.STEERING).first()):
        queue.steered(
            agent, turn, into=agent.turns.get(work_id=arguments["workId"]) if event.content.get("steered") else None
        )
    elif error := event.content.get("error"):
        timeline.add(agent.id, Kind.ERROR, error, status=Status.FAILED)
        agent.mode, agent.model = agent.offers.mode, agent.model and agent.offers.model
        refresh(agent)


@transaction.atomic
def set_online(machine: Machine, online: bool) -> None:
    if Machine.objects.filter(pk=machine.pk, online=not online).update(online=online):
        for agent_id in machine.agents.exclude(state=Agent.State.CLOSED).values_list("id", flat=True):
            refresh(locked(agent_id))
