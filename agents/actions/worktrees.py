"""Deciding whether an agent works in place or in a worktree of its own."""

from pathlib import PurePath
from typing import Any

from django.utils.text import slugify

from agents import rpc
from agents.models import Agent
from agents.runner.protocol import Checkout, Context, Site, WorkType, errands
from chat.errors import Refused


def settle(agent: Agent, site: Site, wanted: bool | None) -> None:
    """Sets a new agent's checkout. With `wanted` None, it gets a worktree only if another agent is there."""
    agent.workplace = site.directory
    if not agent.writes:
        return
    if wanted and not site.branch:
        cause = "has no branch with a commit checked out" if site.repository else "is not a git repository"
        raise Refused(f"{agent.project} {cause}, so it cannot have a worktree.")
    if not site.repository:
        return
    agent.repository = site.repository
    checkout = Checkout(id=str(agent.id), repository=site.repository)
    # A session from a terminal can be continued only in the folder where it began.
    can_move = site.branch and not agent.session_id
    if wanted or (wanted is None and can_move and neighbours(agent)):
        label = f"{slugify(agent.name) or 'agent'}-{agent.id.hex[:6]}"
        top = PurePath(agent.machine.offers.worktrees, label, PurePath(site.repository).name)
        checkout.worktree = str(top)
        checkout.branch = f"voicedev/{label}"
        checkout.target = site.branch
        agent.workplace = str(top / PurePath(site.directory).relative_to(site.repository))
    agent.checkout = checkout.dump()


def neighbours(agent: Agent) -> list[Agent]:
    """The other open agents that may write in the same repository."""
    if not agent.repository:
        return []
    same = Agent.objects.filter(machine=agent.machine, repository=agent.repository)
    return list(same.exclude(state=Agent.State.CLOSED).exclude(pk=agent.pk))


def ask_about(agent: Agent, type: errands.CheckoutErrand | str, **arguments: Any) -> dict[str, Any]:
    if not agent.checkout:
        cause = "does not change files" if not agent.writes else "is not in a git repository that we can read"
        raise Refused(
            f"{agent.name} {cause}, so git has nothing to say about it.",
            code="no_repository",
            status=409,
        )
    return rpc.ask(agent.machine, type, timeout=120, checkout=agent.checkout, arguments=arguments)


def tidy_up(agent: Agent) -> None:
    """After closing. The machine keeps a worktree that holds unmerged work."""
    if agent.checkout:
        checkout = Checkout.model_validate(agent.checkout)
        rpc.order(agent.machine, errands.Tidy(), Context(checkout=checkout))


def call_off_tidying(agent: Agent) -> None:
    tidying = agent.machine.errands.filter(work__type=WorkType.TIDY)
    tidying.filter(work__context__checkout__id=str(agent.id)).delete()
