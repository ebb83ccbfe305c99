"""The real orchestrator in one process, over a workspace whose agents exist only as rows. Needs Django set up."""

import asyncio
import inspect
import time
from dataclasses import replace
from functools import wraps
from pathlib import PurePath
from typing import NamedTuple
from uuid import uuid4

from django.contrib.auth.models import User

from agents.access import agent_for
from agents.actions.spawn import task_key
from agents.models import Agent, Machine
from agents.policy.names import AGENT_NAMES
from agents.policy.roles import install_roles
from agents.runner.protocol import Capabilities, ProviderInfo
from agents.runner.providers.registry import BUILT_IN
from bench.orchestration.scoring import Call
from chat import timeline
from chat.actions import post_notice
from chat.errors import Refused
from chat.models import Conversation, Kind, Mode, Preferences, Status
from chat.runtime.background import in_thread
from routing.actions import exchanges
from routing.context import Origin, situation_of
from routing.orchestrator.dispatch import Plan, answer
from routing.router import Decision
from routing.tools import TOOLS, Outcome
from voicedev.ops import migrate

PROJECTS = {name: f"/home/dev/code/{name}" for name in ("shop", "blog", "api")}
AGENTS = [
    ("claude", "shop", "Fix the login bug", "working", ""),
    ("codex", "blog", "Add dark mode", "idle", "Dark mode is in. I changed theme.css and base.html."),
    ("claude", "api", "Upgrade to Django 5", "waiting", "I need permission to run `rm -rf build`."),
]
# These would need a machine. The other tools run for real.
PRETENDED = {
    "spawn_agent": "Starting {agent} in {project}.",
    "steer_agent": "Sent to {agent}.",
    "stop_agent": "Stopped {agent}.",
    "close_agent": "Closed {agent}.",
    "wait_agent": "{agent} is still {state}.",
    "review_changes": "{agent} changed 2 files, with 62 lines added and 4 removed. It ran no tests.",
    "merge_changes": "The user is asked to confirm the merge of {agent}'s work.",
    "open_pull_request": "The user is asked to confirm the pull request for {agent}'s work.",
    "schedule_task": "Scheduled in {project}.",
    "list_projects": "Your projects: shop, blog and api.",
}


class Played(NamedTuple):
    calls: list
    invalid: int  # calls that no tool would take
    reply: str
    failed: bool
    seconds: float


class Workspace:
    def __init__(self, *, small):
        migrate.migrate()
        install_roles()
        providers = [ProviderInfo(name=one.name, label=one.label) for one in BUILT_IN]
        offers = Capabilities(providers=providers, projects=list(PROJECTS.values()))
        self.machine = Machine.objects.create(name="local", open_to_all=True, capabilities=offers.dump())
        self.small = small
        self.loop = asyncio.new_event_loop()
        TOOLS.update({name: replace(tool, function=self._recorded(name, tool)) for name, tool in TOOLS.items()})

    def begin(self, conversation):
        """Each conversation has a user of its own."""
        self.user = User.objects.create_user(uuid4().hex)
        Preferences.objects.create(owner=self.user, model_is_small=self.small)
        self.chat = Conversation.objects.create(owner=self.user)
        for agent in AGENTS:
            self.add_agent(*agent)
        self.focus = conversation.get("focus") and agent_for(self.user, conversation["focus"])
        for notice in conversation.get("notices", []):
            post_notice(self.chat, notice, event="finished")

    def add_agent(self, provider, project, task, state="working", said="", name=""):
        name = name or AGENT_NAMES[self.user.agents.count()]
        own = Conversation.objects.create(owner=self.user, title=name, is_agents=True)
        timeline.add(own.id, Kind.USER, task)
        if said:
            timeline.add(own.id, Kind.ASSISTANT, said)
        return Agent.objects.create(
            id=own.id,
            conversation=own,
            owner=self.user,
            parent=self.chat,
            machine=self.machine,
            role_id="general",
            name=name,
            provider=provider,
            directory=PROJECTS[project],
            workplace=PROJECTS[project],
            task_key=task_key(task),
            state=state,
            activity=said if state == "waiting" else "",
        )

    def play(self, turn):
        """The model gets every message, also one that an instant command would have taken."""
        self.turn, self.calls, self.refused = turn, [], 0
        exchange = exchanges.open_exchange(self.chat, turn["say"], Origin(), at_once=True)
        situation = replace(situation_of(self.user, self.chat.id, answering=exchange), focus=self.focus)
        decision = Decision(turn["say"], Mode.AUTO, "orchestrator", 1, "Benchmark", situation.keywords)
        began = time.monotonic()
        self.loop.run_until_complete(answer(exchange, Plan(situation, decision)))
        seconds = time.monotonic() - began
        exchange.refresh_from_db()
        self.focus = exchange.about or self.focus
        rows = self.chat.messages.filter(turn_id=exchange.id).order_by("position")
        invalid = rows.filter(kind=Kind.TOOL, status=Status.FAILED).count() - self.refused
        last = rows.exclude(kind=Kind.TOOL).last()
        return Played(self.calls, invalid, last.text, last.kind == Kind.ERROR, seconds)

    def _recorded(self, name, tool):
        def run(caller, arguments):
            call = Call(name, dict(arguments), has_effect=not tool.read_only)
            try:
                if arguments.get("agent"):
                    call.arguments["agent"] = agent_for(self.user, arguments["agent"]).name
                self.calls.append(call)
                return self._outcome(name, tool, caller, arguments)
            except Refused:
                self.refused += 1
                raise

        @wraps(tool.function)
        async def recorded(caller, **arguments):
            return await in_thread(run, caller, arguments)

        return recorded

    def _outcome(self, name, tool, caller, arguments):
        if error := self.turn.get("errors", {}).get(name):
            raise Refused(error)
        if result := self.turn.get("results", {}).get(name):
            return Outcome(result)
        if name not in PRETENDED:
            assert not inspect.iscoroutinefunction(tool.function), name
            return tool.function(caller, **arguments)
        project = PurePath(arguments.get("directory", "shop")).name.lower()
        if project not in PROJECTS:
            raise Refused(f"There is no project “{project}”.")
        agent = arguments.get("agent") and agent_for(self.user, arguments["agent"])
        if name == "spawn_agent":
            provider = arguments["provider"].lower() or "claude"
            agent = self.add_agent(provider, project, arguments["task"], name=arguments["name"][:40])
        if state := {"stop_agent": "idle", "close_agent": "closed"}.get(name):
            Agent.objects.filter(pk=agent.pk).update(state=state)
        say = PRETENDED[name].format(agent=agent, project=project, state=agent and agent.state)
        return Outcome(say, {"agentId": str(agent.id)} if agent else {})
