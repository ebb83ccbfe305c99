"""Waiting for an agent without holding a thread."""

import time
from collections.abc import Callable

from agents.models import Agent, Turn
from chat.runtime.background import in_thread
from chat.runtime.broadcast import USERS, Alarm, Payload


async def wait_for_agent(agent: Agent, seconds: float) -> Agent:
    """Until it has nothing to do or needs a person."""

    def settled() -> bool:
        nonlocal agent
        # Asked first, or a turn that ends between the two queries would leave a stale state.
        is_busy = agent.turns.filter(state__in=Turn.OPEN).exists()
        agent = Agent.objects.select_related("machine").get(pk=agent.pk)
        return _needs_a_person(agent) or not is_busy

    await _until(agent, settled, seconds)
    return agent


async def wait_for_turn(turn: Turn, seconds: float) -> Turn:
    """Until it ends or its agent needs a person. A steered turn is answered by the one that it joined."""

    def settled() -> bool:
        nonlocal turn
        turns = Turn.objects.select_related("agent__machine", "joined__agent__machine")
        turn = turns.get(pk=turn.pk)
        turn = turn.joined or turn
        return turn.state not in Turn.OPEN or _needs_a_person(turn.agent)

    await _until(turn.agent, settled, seconds)
    return turn


def _needs_a_person(agent: Agent) -> bool:
    return agent.state == Agent.State.WAITING or (not agent.busy and agent.waits_for_you)


async def _until(agent: Agent, settled: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    alarm = Alarm()

    def hear(news: Payload | None) -> None:
        if not news or news.get("agentId") == str(agent.id):
            alarm.ring()

    with USERS.listening(agent.owner_id, hear):
        while not await in_thread(settled):
            left = deadline - time.monotonic()
            if left <= 0:
                return
            await alarm.sleep(min(left, 1))
