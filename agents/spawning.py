"""Giving a task to an agent: one that is already on it, or a new one."""

import hashlib
import re
from dataclasses import dataclass
from typing import Literal

from django.contrib.auth.models import User
from django.db import transaction

from agents import errands
from agents.access import machine_named, open_agents, role_named
from agents.actions import check_mode, checked_name, free_name
from agents.models import Agent, Machine, Role, Turn
from agents.projects import default_provider, how_to_install
from agents.queue import message_agent, queue_turn
from agents.runner.protocol import ProviderInfo
from chat.actions import check_text
from chat.errors import Refused
from chat.models import Conversation

FILLER = {"a", "an", "the", "please", "can", "could", "would", "you", "now", "just"}


@dataclass
class Order:
    directory: str
    task: str = ""
    provider: str = ""
    name: str = ""
    mode: str = ""
    model: str = ""
    role: str = ""
    machine: str = ""
    task_key: str = ""
    fresh: bool = False
    context: str = ""
    session_id: str = ""  # a session from a terminal, to continue with its history
    read_only: bool = False
    unattended: bool = False
    by_person: bool = False
    in_words: bool = False  # the task is a description, which `shell` cannot run
    own_turn: bool = False  # never joined to a turn that is running


@dataclass
class Spawned:
    agent: Agent
    turn: Turn | None
    outcome: Literal["created", "steered", "resumed"]


@dataclass
class Checked:
    order: Order
    machine: Machine
    role: Role
    provider: ProviderInfo
    directory: str


def spawn_agent(user: User, parent: Conversation, order: Order) -> Spawned:
    return place_order(user, parent, check_order(order))


def check_order(order: Order) -> Checked:
    """Asks the machine, so it cannot be called inside a transaction."""
    machine, role = machine_named(order.machine), role_named(order.role)
    provider_name = order.provider.strip() or default_provider(machine)
    if provider_name == "shell" and order.in_words and not order.provider:
        raise Refused(how_to_install(machine), code="no_agent")
    if order.task:
        check_text(order.task)
    answer = errands.ask(machine, "check", provider=provider_name, directory=order.directory)
    provider = ProviderInfo.model_validate(answer["provider"])
    if order.mode or order.read_only or role.denies_anything:
        check_mode(provider, role, order.mode or provider.mode, read_only=order.read_only)
    if not order.by_person and not provider.asks(order.mode):
        message = (
            f"Only a person can start an agent in “{order.mode or provider.mode}”, which does not ask. Use New Agent."
        )
        raise Refused(message, status=403)
    return Checked(order, machine, role, provider, answer["directory"])


@transaction.atomic
def place_order(user: User, parent: Conversation, checked: Checked) -> Spawned:
    order, provider = checked.order, checked.provider
    mode = order.mode or provider.mode
    traits = {
        "parent": parent,
        "machine": checked.machine,
        "role": checked.role,
        "provider": provider.name,
        "directory": checked.directory,
        "model": order.model,
        "read_only": order.read_only,
        "task_key": task_key(order.task_key or ("shell" if provider.name == "shell" else order.task)),
    }
    User.objects.select_for_update().get(pk=user.pk)  # two spawns that race must find each other
    if not order.fresh and (agent := _reusable(user, traits, mode, order)):
        outcome: Literal["steered", "resumed"] = "steered" if agent.busy else "resumed"
        return Spawned(agent, _give_task(agent, order, parent, first=False), outcome)
    name = checked_name(user, order.name) if order.name else free_name(user)
    conversation = Conversation.objects.create(owner=user, title=name, is_agents=True)
    agent = Agent.objects.create(
        id=conversation.id,
        conversation=conversation,
        owner=user,
        name=name,
        mode=mode,
        session_id=order.session_id,
        **traits,
    )
    if order.session_id or not order.task:
        queue_turn(agent, None, imports_history=bool(order.session_id))
    turn = _give_task(agent, order, parent, first=True)
    agent.refresh_from_db()
    return Spawned(agent, turn, "created")


def task_key(task: str) -> str:
    key = "-".join(word for word in re.findall(r"\w+", task.casefold()) if word not in FILLER)
    return key if len(key) <= 80 else f"{key[:71]}-{hashlib.sha256(key.encode()).hexdigest()[:8]}"


def _reusable(user: User, traits: dict[str, object], mode: str, order: Order) -> Agent | None:
    # With neither a task nor a key, nothing says that this is the same work: “start an agent” means a new one.
    if not (order.task or order.task_key):
        return None
    for agent in open_agents(user).filter(**traits).order_by("-addressed_at"):
        same_mode = agent.mode == mode or (not mode and not agent.provider_info.modes and agent.asks)
        if same_mode and (not order.name or agent.name.casefold() == order.name.strip().casefold()):
            return agent
    return None


def _give_task(agent: Agent, order: Order, parent: Conversation, *, first: bool) -> Turn | None:
    if not order.task:
        return None
    parts = [agent.role.prompt if first else "", order.context] if agent.provider != "shell" else []
    preamble = "\n\n".join(filter(None, parts))
    return message_agent(
        agent,
        order.task,
        steer=not (order.unattended or order.own_turn),
        preamble=preamble and f"{preamble}\n\nYour task:",
        asked_in=parent,
        unattended=order.unattended,
    )
