"""Getting a machine's attention: waking an agent's driver, sending it word, and asking about folders."""

import time
from typing import Any
from uuid import uuid4

from agents.models import Agent, Errand, Machine
from agents.runner.protocol import Context, Work
from chat.background import enqueue
from chat.broadcast import Channel
from chat.errors import Refused

WORK = Channel("work")  # keyed by agent


def queue_of(machine: Machine) -> str:
    return f"machine.{machine.name}"


def wake(agent: Agent) -> None:
    WORK.publish(agent.id)
    if not agent.live:
        enqueue("drive_agent", agent.id, queue=queue_of(agent.machine))


def tell(agent: Agent, type: str, context: Context | None = None, prompt: str = "") -> None:
    _file(agent.machine, agent, type, context or Context(), prompt)
    WORK.publish(agent.id)


def ask(machine: Machine, type: str, *, timeout: float = 15, **context: Any) -> dict[str, Any]:
    """Blocks until the machine answers, so it cannot be called inside a transaction."""
    errand = _file(machine, None, type, Context(**context), "")
    row = Errand.objects.filter(pk=errand.pk)
    enqueue("run_errand", errand.work_id, queue=queue_of(machine))
    began = time.monotonic()
    try:
        while (result := row.values_list("result", flat=True).first()) is None:
            if (waited := time.monotonic() - began) > timeout:
                raise Refused(
                    f"The machine “{machine}” did not answer. Is its worker running?", code="offline", status=409
                )
            time.sleep(min(0.1, 0.005 + waited / 10))
    finally:
        row.delete()
    if "error" in result:
        raise Refused(result["error"])
    return result


def _file(machine: Machine, agent: Agent | None, type: str, context: Context, prompt: str) -> Errand:
    work_id = uuid4()
    work = Work(
        work_id=str(work_id), type=type, session_id=str(agent.id) if agent else "", prompt=prompt, context=context
    )
    return Errand.objects.create(work_id=work_id, machine=machine, agent=agent, work=work.dump())
