"""Where a user can start an agent, and with what."""

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Max

from agents import rpc
from agents.access import agents_of, machines_of
from agents.models import Machine
from agents.runner.protocol import errands

RECENT = 10
LOOK_SECONDS = 3.0


def known_projects(user: User, machines: list[Machine]) -> dict[str, Machine]:
    """Recent folders first, then what the scans found. A name that several machines have belongs to the first."""
    by_id = {machine.pk: machine for machine in machines}
    used = (
        agents_of(user)
        .filter(machine__in=machines)
        .values_list("directory", "machine")
        .annotate(last=Max("addressed_at"))
    )
    recent = [(folder, by_id[id]) for folder, id, _ in used.order_by("-last")[:RECENT]]
    scanned = [(folder, machine) for machine in machines for folder in machine.offers.projects]
    owners: dict[str, Machine] = {}
    projects = {}
    for folder, machine in recent + scanned:
        name = folder.rpartition("/")[2]  # a path object for each of thousands would slow every message
        owner = owners.setdefault(name, machine)
        if owner == machine:
            projects[folder] = machine
    return projects


def rescan(machine: Machine) -> None:
    if machine.online and machine.offers.full:
        machine.capabilities = rpc.ask(machine, errands.Scan())
        machine.save(update_fields=["capabilities"])


def look_again(user: User) -> None:
    """Has the user's machines scan for projects. Machines that were read before this call do not show the result."""
    able = [machine for machine in machines_of(user) if machine.online and machine.offers.full]
    for machine, capabilities in rpc.ask_each(able, errands.Scan(), timeout=LOOK_SECONDS).items():
        machine.capabilities = capabilities
        machine.save(update_fields=["capabilities"])


def default_provider(machine: Machine) -> str:
    if settings.PROVIDER and (not machine.dials_in or machine.provider(settings.PROVIDER).found):
        return settings.PROVIDER
    return next((provider.name for provider in machine.offers.coding_agents), "shell")


def how_to_install(machine: Machine) -> str:
    missing = [provider for provider in machine.offers.providers if provider.install and not provider.found]
    commands = "".join(f"\n- {provider.label}: `{provider.install}`" for provider in missing)
    return (
        "That needs a coding agent, and none is set up. I can still run commands, as in “run git status in” a project. "
        f"To add an agent, install one and sign in to it:\n{commands}"
    )
