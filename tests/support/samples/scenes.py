"""Two workspaces whose agents exist only as rows, and the real router over them. Needs Django set up."""

import time
from contextlib import contextmanager
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from agents.actions.queue import message_agent
from agents.models import Agent, Machine, Turn
from agents.policy.roles import install_roles
from agents.policy.titles import title_for
from agents.runner.protocol import Capabilities, ProviderInfo
from agents.runner.providers.registry import BUILT_IN
from chat.models import Conversation, Preferences
from routing.actions import exchanges
from routing.context import Origin, situation_of
from routing.meaning.commands import for_an_agent
from routing.meaning.sentence import Sentence
from routing.models import Exchange
from routing.router import decide

# The last agent of each was given its task a moment ago, and the one before it just before that.
SCENES = {
    "A": (
        ["shop", "blog", "api", "dotfiles"],
        [
            ("Felix", "gemini", "api", "idle", "Add rate limiting to the public endpoints"),
            ("Hazel", "claude", "blog", "idle", "Write an RSS feed"),
            ("Oscar", "opencode", "api", "waiting", "Upgrade the database driver to psycopg 3"),
            ("Atlas", "claude", "shop", "working", "Fix the login bug: wrong passwords are accepted"),
            ("Juno", "codex", "blog", "working", "Add dark mode to the site"),
        ],
    ),
    "B": (
        ["billing", "mobile-app", "handbook", "terraform"],
        [
            ("Nadia", "gemini", "handbook", "idle", "Translate the onboarding guide to Spanish"),
            ("Rufus", "claude", "billing", "idle", "Speed up the monthly tax report"),
            ("Greta", "claude", "billing", "working", "Move invoices to Stripe webhooks"),
            ("Monty", "codex", "mobile-app", "working", "Fix the crash at startup on Android"),
        ],
    ),
}


class Scene:
    def __init__(self, name):
        install_roles()
        projects, agents = SCENES[name]
        self.user = User.objects.create_user(name)
        # It is morning there, so that "at eight tonight" is still to come.
        Preferences.objects.create(owner=self.user, time_zone=f"Etc/GMT{(timezone.now().hour + 4) % 24 - 14:+d}")
        providers = [ProviderInfo(name=one.name, label=one.label) for one in BUILT_IN]
        offers = Capabilities(providers=providers, projects=[f"/code/{project}" for project in projects])
        self.machine = Machine.objects.create(name=name, capabilities=offers.dump())
        self.machine.users.add(self.user)
        self.chat = Conversation.objects.create(owner=self.user)
        for agent_name, provider, project, state, task in agents:
            Exchange.objects.filter(conversation=self.chat).update(created_at=F("created_at") - timedelta(minutes=4))
            Turn.objects.filter(asked_in=self.chat).update(created_at=F("created_at") - timedelta(minutes=4))
            exchange = self._open(task, Origin())
            agent = self._start(agent_name, provider, project, task)
            Agent.objects.filter(pk=agent.pk).update(state=state)
            if state == Agent.State.IDLE:
                agent.turns.update(state=Turn.State.DONE)
            exchanges.end(exchange, Exchange.State.DONE, intent="start", about=agent)

    @contextmanager
    def undone_afterwards(self):
        with transaction.atomic():
            yield
            transaction.set_rollback(True)

    def hints(self):
        return situation_of(self.user, self.chat.id).hints

    def say(self, text, *, spoken):
        """The command that serves it, the situation, and the seconds that routing took."""
        last = self.chat.exchanges.order_by("created_at").last()
        self.exchange = self._open(text, Origin(spoken=spoken, heard_reply=str(last.id)))
        began = time.perf_counter()
        situation = situation_of(self.user, self.chat.id, Origin(**self.exchange.origin), self.exchange)
        decision = decide(text, situation)
        command = decision.command
        if decision.handler == "agent":
            command = for_an_agent(Sentence(decision.text, situation.scene), situation)
        return command, situation, time.perf_counter() - began

    def act(self, intent, calls, question=None):
        """As much as the next turn of a dialogue depends on."""
        about = None
        for call in calls:
            given = call.arguments
            about = Agent.objects.get(pk=given["agent"]) if given.get("agent") else about
            if call.tool == "spawn_agent":
                project = given["directory"].rpartition("/")[2]
                about = self._start(given.get("name", "Otto"), "claude", project, given.get("task"))
            elif call.tool == "steer_agent":
                message_agent(about, given["text"], asked_in=self.chat)
                Agent.objects.filter(pk=about.pk).update(state="working")
            elif call.tool == "remember":
                self.user.memories.create(text=given["text"])
            elif call.tool == "remind":
                self.chat.schedules.create(text=given["text"], due_at=timezone.now() + timedelta(hours=1))
        exchanges.end(self.exchange, Exchange.State.DONE, intent=intent, about=about, question=question or {})

    def _open(self, text, origin):
        return exchanges.open_exchange(self.chat, text, origin, at_once=True)

    def _start(self, name, provider, project, task):
        own = Conversation.objects.create(owner=self.user, title=name, is_agents=True)
        agent = Agent.objects.create(
            id=own.id,
            conversation=own,
            owner=self.user,
            parent=self.chat,
            machine=self.machine,
            role_id="general",
            name=name,
            title=title_for(task or ""),
            provider=provider,
            directory=f"/code/{project}",
            workplace=f"/code/{project}",
        )
        if task:
            message_agent(agent, task, asked_in=self.chat)
        return agent
