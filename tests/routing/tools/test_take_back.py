import pytest

from agents.actions.queue import RETRACTION, message_agent
from chat.errors import NotFound
from routing.tools.corrections import take_back
from tests.support.client import agent_log, prompts
from tests.support.desk import Desk, state_of
from tests.support.waiting import until

pytestmark = pytest.mark.database


def test_a_queued_message_is_withdrawn_and_the_running_turn_goes_on(desk):
    agent = desk.spawn()
    work = desk.take(agent)
    mistake = message_agent(agent, "Use tabs")

    outcome = take_back(desk.caller(), str(mistake.id))

    assert outcome.say == "Took that back before Atlas got it."
    assert outcome.result == {"agentId": str(agent.id), "text": "Use tabs", "outcome": "withdrawn"}
    assert state_of(agent) == "working"
    desk.finish(work, "Done")
    assert desk.take(agent) is None


def test_the_turn_that_a_message_began_is_stopped_by_its_owner_alone(desk):
    agent = desk.spawn("Use tabs")
    work = desk.take(agent)
    turn = str(agent.turns.get().id)

    with pytest.raises(NotFound):
        take_back(Desk("stranger").caller(), turn)
    assert desk.report(work, "text", "On it")

    assert take_back(desk.caller(), turn).say == "Stopped Atlas, which had begun on that."
    assert not desk.report(work, "text", "Still on it")
    assert (state_of(agent), agent.title) == ("idle", "")


def test_a_finished_turn_is_left_and_so_is_the_one_after_it(desk):
    agent = desk.spawn("Use tabs")
    desk.finish(desk.take(agent), "Done")
    finished = agent.turns.get()
    message_agent(agent, "Now the tests")
    desk.take(agent)

    outcome = take_back(desk.caller(), str(finished.id))

    assert outcome.say == "Atlas had already finished that, so there was nothing to take back."
    assert (outcome.result["outcome"], state_of(agent)) == ("ended", "working")


def test_a_message_that_joined_other_work_is_retracted_once_and_the_work_goes_on(user, project):
    user.spawn(project, "Go slowly", provider="steering")
    until(lambda: prompts(project))
    user.await_state("Atlas", "working")
    turn = user.tool("steer_agent", agent="Atlas", text="Use tabs")["turnId"]
    until(lambda: agent_log(project, "steered"))

    assert user.tool("take_back", turn=turn)["outcome"] == "retracted"
    user.tool("take_back", turn=turn)

    until(lambda: len(agent_log(project, "steered")) == 2)
    (project / "go").touch()
    assert user.wait("Atlas")["reply"] == "Echo: Go slowly"
    assert [entry["steered"] for entry in agent_log(project, "steered")] == ["Use tabs", f"{RETRACTION}\n\nUse tabs"]


def test_what_is_not_a_turns_id_is_refused(desk):
    with pytest.raises(NotFound, match="no such turn"):
        take_back(desk.caller(), "that")
