"""The only ways from an outside name or id to an agent, a machine or a role."""

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet

from agents.models import Agent, Machine, Permission, Role
from chat.access import as_uuid
from chat.errors import NotFound


def open_agents(user: User) -> QuerySet[Agent]:
    return user.agents.exclude(state=Agent.State.CLOSED).select_related("machine").order_by("created_at")


def neediest_first(user: User) -> list[Agent]:
    """Those that need a person come first; the rest keep their places, so that the strip does not shuffle."""
    needy = (Agent.State.WAITING, Agent.State.FAILED, Agent.State.INTERRUPTED)
    return sorted(open_agents(user), key=lambda a: needy.index(a.state) if a.state in needy else len(needy))


def open_requests(user: User) -> QuerySet[Permission]:
    waiting = Permission.objects.filter(turn__agent__owner=user, answer="")
    return waiting.select_related("message", "turn__agent").order_by("created_at")


def agent_for(user: User, name_or_id: object) -> Agent:
    mine = user.agents.select_related("machine", "role")
    if id := as_uuid(name_or_id):
        found = mine.filter(pk=id).first()
    else:
        name = str(name_or_id).strip().casefold()
        named = [agent for agent in mine.order_by("-created_at") if agent.name.casefold() == name]
        found = min(named, key=lambda agent: agent.closed, default=None)
    if not found:
        names = ", ".join(agent.name for agent in open_agents(user))
        raise NotFound(f"There is no agent “{str(name_or_id)[:60]}”. Open agents: {names or 'none'}.")
    return found


def locked(agent_id: object) -> Agent:
    """The agent as it is now. Every change to an agent or its turns starts here, inside a transaction."""
    return Agent.objects.select_for_update(of=["self"]).select_related("machine").get(pk=str(agent_id))


def machine_named(name: str = "") -> Machine:
    if not name or name == settings.MACHINE:
        return Machine.objects.get_or_create(name=settings.MACHINE)[0]
    if machine := Machine.objects.filter(name=name).first():
        return machine
    raise NotFound(f"There is no machine “{name}”.")


def role_named(name: str = "") -> Role:
    if role := Role.objects.filter(name=name.strip().lower() or "general").first():
        return role
    raise NotFound(f"There is no role “{name}”. Roles: {', '.join(Role.objects.values_list('name', flat=True))}.")
