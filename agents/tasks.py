"""The Celery tasks of the hub's own machine."""

from functools import cache
from uuid import UUID

from celery import shared_task

from agents.hub.celery_transport import LocalMachine


@cache
def this_machine() -> LocalMachine:
    return LocalMachine()


@shared_task(name="drive_agent")
def drive_agent(agent_id: str) -> None:
    this_machine().drive(UUID(agent_id))


@shared_task(name="run_errand")
def run_errand(work_id: str) -> None:
    this_machine().answer(work_id)
