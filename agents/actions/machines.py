"""Removing a revoked machine. Its agents' chats stay, so its row does too, out of everyone's sight."""

from itertools import count

from django.db import transaction

from agents.access import is_revoked, locked
from agents.actions.lifecycle import close_agent
from agents.models import Agent, Grant, Machine, ProjectChoices
from agents.status import refresh
from chat import timeline
from chat.errors import Conflict
from chat.models import Kind


@transaction.atomic
def remove_machine(machine: Machine) -> None:
    """Its name is free afterwards, and whatever machine takes it inherits no agent and no grant."""
    machines = Machine.objects.select_for_update(no_key=True)
    current = machines.filter(pk=machine.pk, name=machine.name).first()
    if not current:
        return
    if not is_revoked(current):
        raise Conflict(f"Revoke {machine} first.")
    agent_ids = list(machine.agents.values_list("id", flat=True))
    if not agent_ids:
        current.delete()
        return
    for agent_id in agent_ids:
        _retire(locked(agent_id))
    machine.errands.all().delete()
    machine.users.clear()
    Grant.objects.filter(machine=machine).delete()
    ProjectChoices.objects.filter(machine=machine).delete()
    Machine.objects.filter(pk=machine.pk).update(name=_name_in_history(machine), open_to_all=False)


def _retire(agent: Agent) -> None:
    has_unmerged_work = bool(agent.branch and agent.changed)
    if agent.closed and not has_unmerged_work:
        return
    note = f"The machine {agent.machine} was removed."
    if has_unmerged_work:
        note += f" The unmerged work is still there, in the worktree of `{agent.branch}` at `{agent.workplace}`."
    timeline.add(agent.id, Kind.NOTICE, note)
    # Nothing here can merge or discard that work any more, so it must not wait in the Inbox for
    # ever.
    agent.changed = []
    refresh(agent)
    close_agent(agent)


def _name_in_history(machine: Machine) -> str:
    """No machine can be added under a name with a space in it."""
    marks = ("removed" if number == 1 else f"removed {number}" for number in count(1))
    names = (f"{machine.name[:34]} ({mark})" for mark in marks)
    return next(name for name in names if not Machine.objects.filter(name=name).exists())
