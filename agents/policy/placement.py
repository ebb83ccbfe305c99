"""Which machine an order goes to, and what that machine says of its folder and provider."""

from pathlib import PurePath
from typing import NamedTuple

from django.contrib.auth.models import User

from agents import rpc
from agents.access import agents_of, check_not_revoked, machine_for, machines_of
from agents.models import Machine
from agents.runner.protocol import ProviderInfo, Site, errands
from chat.errors import Refused


class Place(NamedTuple):
    provider: ProviderInfo
    site: Site


def machine_with(user: User, directory: str, named: str = "") -> Machine:
    """The named one, else the first that has the project, else the default."""
    if named:
        machine = machine_for(user, named)
        check_not_revoked(machine)
        return machine
    machines = machines_of(user)
    if not machines:
        message = "You are not allowed on any machine that takes work. Add one on the Machines page."
        raise Refused(message, code="no_machine", status=403)
    agents_there = agents_of(user).filter(directory=directory).order_by("-addressed_at")
    last_used = agents_there.values_list("machine", flat=True).first()
    having = [machine for machine in machines if machine.pk == last_used]
    if not having:
        having = [machine for machine in machines if _project(machine, directory, exact=True)]
    return min(having, key=lambda machine: not machine.online, default=machines[0])


def inspect(machine: Machine, provider: str, directory: str, base: str = "") -> Place:
    """Asks the machine if it can be asked. Otherwise what it last declared must do, and it checks when it starts."""
    if machine.dials_in and directory not in machine.offers.projects:
        directory = _project(machine, directory) or directory
    if not machine.dials_in or (machine.online and machine.offers.full):
        answer = rpc.ask(
            machine, errands.Check(base=base) if base else errands.Check(), provider=provider, directory=directory
        )
        info = ProviderInfo.model_validate(answer["provider"])
        return Place(info, Site.model_validate(answer["site"]))
    if not machine.last_seen:
        raise Refused(f"{machine} has not dialled in yet.", code="offline", status=409)
    if not machine.provider(provider).found:
        found = ", ".join(one.name for one in machine.offers.providers if one.found)
        raise Refused(f"{machine} has no provider “{provider}”. It has: {found or 'none'}.")
    return Place(machine.provider(provider), Site(directory=directory))


def _project(machine: Machine, directory: str, *, exact: bool = False) -> str:
    """The machine's project at this path or of this name. Unless `exact`, another machine's path counts as a name."""
    name = directory
    others = Machine.objects.exclude(pk=machine.pk)
    if not exact and any(directory in other.offers.projects for other in others):
        name = PurePath(directory).name
    name = name.strip().casefold()
    paths = machine.offers.projects
    found = [path for path in paths if path == directory or PurePath(path).name.casefold() == name]
    return found[0] if len(found) == 1 else ""
