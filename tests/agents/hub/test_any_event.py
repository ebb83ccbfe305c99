import json

from hypothesis import given
from hypothesis import strategies as st

from agents.hub.ingest import SHAPES
from tests.support.samples.fuzzing import SEEDED, VALUES


def test_no_machine_event_crashes_the_hub(user, machine):
    agent = user.spawn("/any", "Go", machine=machine.name)
    types, work = list(SHAPES), machine.poll().json()
    names = st.sampled_from(["id", "title", "status", "kind", "call", "outcome", "message", "used", "mode", "paths"])
    shaped = st.dictionaries(names, VALUES | st.just({"id": "a"}), max_size=3)

    @SEEDED
    @given(st.sampled_from(types), shaped | VALUES, st.none() | VALUES)
    def check(type, content, seq):
        body = json.dumps({"workId": work["workId"], "type": type, "content": content, "seq": seq})
        status = machine.http.post(f"{machine.name}/events", content=body).status_code
        assert status in (200, 400, 409)
        if status == 409:
            user.tool("steer_agent", agent=agent, text="Again")
            work.update(machine.poll().json())

    check()
    assert user.http.get(f"/agents/{agent}").status_code == 200
