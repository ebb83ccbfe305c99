import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.client import script
from tests.support.waiting import until

TEXTS = st.text("ab \n`*é😀", min_size=1, max_size=8)
STATUSES = st.sampled_from(["pending", "in_progress", "completed", "failed"])
PLANS = st.lists(st.fixed_dictionaries({"content": TEXTS, "status": STATUSES}), max_size=3)
UPDATES = st.one_of(
    st.tuples(st.sampled_from(["say", "say", "think"]), TEXTS),
    st.tuples(st.just("tool"), st.sampled_from("xyz"), STATUSES, TEXTS),
    st.tuples(st.just("update"), st.just("plan"), st.fixed_dictionaries({"entries": PLANS})),
    st.just(("sleep", 0.02)),
)
# After how many frames each socket dies. What it had received beyond that is lost with it.
DISCONNECTIONS = st.lists(st.integers(1, 8), max_size=4)

pytestmark = pytest.mark.database


def test_whatever_an_agent_sends_and_whenever_the_socket_drops_a_follower_equals_a_fresh_load(user, project):
    agent = user.spawn(project)
    sockets = [user.socket()]
    sockets[0].subscribe(agent)

    @settings(max_examples=30, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    @given(st.lists(UPDATES, min_size=4, max_size=40), DISCONNECTIONS, st.booleans())
    def check(updates, disconnections, stopped):
        steps = [step for update in updates for step in (update, ("sleep", 0.004))]
        user.tool("steer_agent", agent=agent, text=script(*steps))
        for frames in disconnections:
            socket = sockets[-1]
            socket.deaf_after = len(socket.frames) + frames
            until(lambda: len(socket.frames) >= socket.deaf_after or user.state(agent) == "idle")  # noqa: B023
            sockets.append(user.socket().resume(socket, agent))
        if stopped:
            user.tool("stop_agent", agent=agent)
        user.wait(agent)

        # A stopped turn's row still gains its changed files, when the machine has caught up.
        until(lambda: sockets[-1].rows(agent) == user.rows(agent), explain=lambda: sockets[-1].rows(agent))
        fresh = user.rows(agent)
        if not stopped:
            turn = fresh[max(index for index, row in enumerate(fresh) if row["kind"] == "user") :]
            said = "".join(update[1] for update in updates if update[0] == "say")
            assert "".join(row["text"] for row in turn if row["kind"] == "assistant") == said

    check()
    for socket in sockets:
        numbers = [frame["seq"] for frame in socket.of_type("agent_update")]
        assert numbers == sorted(set(numbers))
