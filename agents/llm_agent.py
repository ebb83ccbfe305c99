"""A coding agent as the orchestrator's model: hidden, in an empty folder, and with no tools but ours."""

import re
from uuid import UUID

from django.core import signing
from django.db import transaction

from agents.access import default_machine, role_named
from agents.models import TOOL_KINDS, Agent, Lane, Machine
from agents.policy.lanes import Binding, resolve
from agents.policy.projects import default_provider, how_to_install
from agents.runner.protocol import Request
from agents.runner.providers.mcp_servers import OUR_SERVER
from chat.errors import Refused
from chat.models import Conversation

SALT = "stand-in"
# Claude and Codex name the server in a call's title, and Gemini in its id. OpenCode is told not to
# ask.
OUR_TOOL = re.compile(rf"mcp_+{OUR_SERVER}_+[\w-]+|{OUR_SERVER}: \w+")


@transaction.atomic
def stand_in_for(conversation: Conversation, choice: str) -> Agent:
    """`choice` is a provider, with `:MODEL` if wanted, or a lane."""
    machine = default_machine(conversation.owner)
    if not machine.pk or machine.dials_in:
        raise Refused("An agent can stand in for the model only on the hub's own machine.")
    provider, model = _binding(choice, machine)
    if provider == "shell":
        raise Refused(how_to_install(machine))
    Conversation.objects.select_for_update(no_key=True).get(pk=conversation.pk)
    traits = {
        "parent": conversation,
        "hidden": True,
        "machine": machine,
        "provider": provider,
        "model": model,
    }
    agent = Agent.objects.filter(**traits).exclude(state=Agent.State.CLOSED).first()
    if agent:
        return agent
    own = Conversation.objects.create(
        owner=conversation.owner,
        title="Orchestrator",
        is_agents=True,
        hidden=True,
    )
    mode = machine.provider(provider).mode
    return Agent.objects.create(
        id=own.id,
        conversation=own,
        owner=own.owner,
        name=own.title,
        role=role_named(),
        mode=mode,
        **traits,
    )


def _binding(choice: str, machine: Machine) -> Binding:
    provider, _, model = choice.partition(":")
    lane = Lane.objects.filter(name=choice).first()
    if lane:
        try:
            provider, model = resolve(lane, machine, planned=False)[0]
        except Refused:  # only the orchestrator may fall back to the default
            return Binding(default_provider(machine))
    if provider in ("", "default"):
        provider = default_provider(machine)
    return Binding(provider, model)


def token_of(agent: Agent) -> str:
    return signing.Signer(salt=SALT).sign(str(agent.id))


def holder_of(token: str) -> Agent | None:
    try:
        id = UUID(signing.Signer(salt=SALT).unsign(token))
    except (signing.BadSignature, ValueError):
        return None
    stand_ins = Agent.objects.filter(hidden=True, owner__is_active=True)
    return stand_ins.filter(pk=id).select_related("parent__owner").first()


def is_for_our_tool(request: Request) -> bool:
    call = request.call
    # A command or a file could be given any title, so the title counts only when there is neither.
    acts_itself = call.diffs or call.paths or call.kind in TOOL_KINDS
    if acts_itself or request.choices:
        return False
    return bool(OUR_TOOL.fullmatch(call.title) or OUR_TOOL.fullmatch(call.id))
