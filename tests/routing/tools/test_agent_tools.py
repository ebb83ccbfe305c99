"""The tools as plain functions."""

import pytest

from chat.errors import NotFound
from routing.tools import Caller, agents, memory, workspace
from tests.support.desk import Desk, state_of

pytestmark = pytest.mark.database


def caller_at(desk):
    return Caller(desk.owner, desk.conversation, "api")


def test_an_agent_is_found_by_its_name_in_any_case_and_only_by_its_owner(desk):
    agent = desk.spawn()
    desk.take(agent)

    with pytest.raises(NotFound):
        agents.stop_agent(caller_at(Desk("stranger")), str(agent.pk))
    assert state_of(agent) == "working"

    assert agents.stop_agent(caller_at(desk), "aTLAS").result["stopped"]
    assert state_of(agent) == "idle"


def test_missed_news_is_told_once_with_the_most_urgent_first(desk):
    finishing, failing = desk.spawn("One"), desk.spawn("Two")
    desk.finish(desk.take(finishing), "All good")
    desk.report(desk.take(failing), "done", {"outcome": "failed", "message": "Out of cheese"})

    news = workspace.missed_notices(caller_at(desk)).say

    assert news.index("Juno failed") < news.index("Atlas finished")
    assert workspace.missed_notices(caller_at(desk)).result["notices"] == []


def test_a_memory_is_its_owners_alone(desk):
    memory.remember(caller_at(desk), "We deploy on Fridays")

    recalled = [memory.recall(caller_at(whose), "deploy").result["memories"] for whose in (desk, Desk("stranger"))]

    assert recalled == [["We deploy on Fridays"], []]
