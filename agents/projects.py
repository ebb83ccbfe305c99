"""Where a user can start an agent, and with what."""

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Max

from agents import errands
from agents.models import Machine

RECENT = 10


def recent_folders(user: User) -> list[str]:
    folders = user.agents.values("directory").annotate(last=Max("addressed_at")).order_by("-last")
    return [row["directory"] for row in folders[:RECENT]]


def known_projects(user: User, machine: Machine) -> list[str]:
    """Recent folders first, then what the machine's last scan found."""
    return list(dict.fromkeys([*recent_folders(user), *machine.offers.projects]))


def rescan(machine: Machine) -> None:
    machine.capabilities = errands.ask(machine, "scan")
    machine.save(update_fields=["capabilities"])


def default_provider(machine: Machine) -> str:
    found = (provider.name for provider in machine.offers.providers if provider.found and provider.name != "shell")
    return settings.PROVIDER or next(found, "shell")


def how_to_install(machine: Machine) -> str:
    missing = [provider for provider in machine.offers.providers if provider.install and not provider.found]
    commands = "".join(f"\n- {provider.label}: `{provider.install}`" for provider in missing)
    return (
        "That needs a coding agent, and none is set up. I can still run commands, as in “run git status in” a project. "
        f"To add an agent, install one and sign in to it:\n{commands}"
    )
