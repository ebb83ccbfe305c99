"""Getting a machine's attention: waking an agent's driver, sending it word, and asking about folders."""

import time
from typing import Any
from uuid import uuid4

from django.db import close_old_connections

from agents.access import check_not_revoked
from agents.models import Agent, Errand, Machine
from agents.runner.protocol import Context, Work
from chat.errors import Refused
from chat.runtime.background import enqueue
from chat.runtime.broadcast import Channel

WORK = Channel("work")  # keyed by agent, or by the name of a machine that dials in


def queue_of(machine: Machine) -> str:
    return f"machine.{machine.name}"


def wake(agent: Agent) -> None:
    ring(agent)
    if not (agent.live or agent.machine.dials_in):
        enqueue("drive_agent", agent.id, queue=queue_of(agent.machine))


def ring(agent: Agent) -> None:
    WORK.publish(agent.machine.name if agent.machine.dials_in else agent.id)


def tell(agent: Agent, type: str, context: Context | None = None, prompt: str = "") -> None:
    """A plain client takes no errands. It learns that work has ended when its events are refused."""
    if agent.machine.offers.full:
        _file(agent.machine, type, context or Context(), agent=agent, prompt=prompt)
        ring(agent)


def order(machine: Machine, type: str, context: Context, *, awaited: bool = False) -> Errand:
    """For the machine itself. It waits there for as long as the machine is offline."""
    errand = _file(machine, type, context, awaited=awaited)
    if machine.dials_in:
        WORK.publish(machine.name)
    else:
        enqueue("run_errand", errand.work_id, queue=queue_of(machine))
    return errand


def ask(machine: Machine, type: str, *, timeout: float = 15, **context: Any) -> dict[str, Any]:
    """Blocks until the machine answers, so it cannot be called inside a transaction."""
    check_not_revoked(machine)
    if machine.dials_in and not machine.offers.full:
        raise Refused(f"{machine} only takes prompts, and cannot answer that.")
    if not machine.pk or (machine.dials_in and not machine.online):
        raise Refused(f"{machine} is offline.", code="offline", status=409)
    row = Errand.objects.filter(pk=order(machine, type, Context(**context), awaited=True).pk)
    began = time.monotonic()
    try:
        while (result := row.values_list("result", flat=True).first()) is None:
            close_old_connections()
            if (waited := time.monotonic() - began) > timeout:
                raise Refused(
                    f"The machine “{machine}” did not answer in time, and may still do it.", code="offline", status=409
                )
            time.sleep(min(0.1, 0.005 + waited / 10))
    finally:
        row.delete()
    if "error" in result:
        raise Refused(str(result["error"]))
    return result


def _file(
    machine: Machine,
    type: str,
    context: Context,
    *,
    agent: Agent | None = None,
    prompt: str = "",
    awaited: bool = False,
) -> Errand:
    work_id = uuid4()
    work = Work(
        work_id=str(work_id), type=type, session_id=str(agent.id) if agent else "", prompt=prompt, context=context
    )
    return Errand.objects.create(work_id=work_id, machine=machine, agent=agent, work=work.dump(), awaited=awaited)
