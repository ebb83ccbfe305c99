"""Getting a machine's attention: waking an agent's driver, sending it errands, and asking about folders.

An errand is an object from `protocol.errands`, or the name of one with its arguments in the context.
"""

import time
from contextlib import suppress
from typing import Any
from uuid import uuid4

from django.db import close_old_connections

from agents.access import check_not_revoked
from agents.models import Agent, Errand, Machine
from agents.runner.protocol import Context, Work
from agents.runner.protocol.errands import AnyErrand, Arguments, DriverErrand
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


def tell(agent: Agent, type: DriverErrand | str, context: Context | None = None, prompt: str = "") -> None:
    """A plain client takes no errands. It learns that work has ended when its events are refused."""
    if agent.machine.offers.full:
        _create_errand(agent.machine, type, context or Context(), agent=agent, prompt=prompt)
        ring(agent)


def order(machine: Machine, type: AnyErrand | str, context: Context, *, awaited: bool = False) -> Errand:
    """For the machine itself. It waits there for as long as the machine is offline."""
    errand = _create_errand(machine, type, context, awaited=awaited)
    if machine.dials_in:
        WORK.publish(machine.name)
    else:
        enqueue("run_errand", errand.work_id, queue=queue_of(machine))
    return errand


def ask(machine: Machine, type: AnyErrand | str, *, timeout: float = 15, **context: Any) -> dict[str, Any]:
    """Blocks until the machine answers, so it cannot be called inside a transaction."""
    check_not_revoked(machine)
    if machine.dials_in and not machine.offers.full:
        raise Refused(f"{machine} only takes prompts, and cannot answer that.")
    if not machine.pk or (machine.dials_in and not machine.online):
        raise Refused(f"{machine} is offline.", code="offline", status=409)
    errand = order(machine, type, Context(**context), awaited=True)
    result = _wait_for_result(errand, timeout)
    if "error" in result:
        raise Refused(str(result["error"]))
    return result


def ask_each(machines: list[Machine], type: AnyErrand, *, timeout: float) -> dict[Machine, dict[str, Any]]:
    """They work side by side. One that fails, or is not done in time, is left out."""
    deadline = time.monotonic() + timeout
    asked = [order(machine, type, Context(), awaited=True) for machine in machines]
    results = {}
    for errand in asked:
        with suppress(Refused):
            results[errand.machine] = _wait_for_result(errand, deadline - time.monotonic())
    return {machine: result for machine, result in results.items() if "error" not in result}


def _wait_for_result(errand: Errand, timeout: float) -> dict[str, Any]:
    row = Errand.objects.filter(pk=errand.pk)
    began = time.monotonic()
    try:
        while True:
            result = row.values_list("result", flat=True).first()
            if result is not None:
                return result
            close_old_connections()
            waited = time.monotonic() - began
            if waited > timeout:
                message = f"The machine “{errand.machine}” did not answer in time, and may still do it."
                raise Refused(message, code="offline", status=409)
            time.sleep(min(0.1, 0.005 + waited / 10))
    finally:
        row.delete()


def _create_errand(
    machine: Machine,
    errand: AnyErrand | str,
    context: Context,
    *,
    agent: Agent | None = None,
    prompt: str = "",
    awaited: bool = False,
) -> Errand:
    if isinstance(errand, Arguments):
        context = context.model_copy(update={"arguments": errand.dump()})
        errand = errand.type
    work_id = uuid4()
    session_id = str(agent.id) if agent else ""
    work = Work(work_id=str(work_id), type=errand, session_id=session_id, prompt=prompt, context=context)
    return Errand.objects.create(
        work_id=work_id,
        machine=machine,
        agent=agent,
        work=work.dump(),
        awaited=awaited,
    )
