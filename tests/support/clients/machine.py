"""A machine that knows only the four routes, and sends what a test tells it to."""

from uuid import uuid4

from tests.support.install import NUMBERS


class Machine:
    def __init__(self, user):
        self.name = f"plain{next(NUMBERS)}"
        self.headers = {"Authorization": f"Bearer {user.add_machine(self.name)}"}
        self.http = user.stack.client("/api/agents/", headers=self.headers)
        self.http.post(
            "register", json={"agentId": self.name, "capabilities": ["mine"], "status": "ready"}
        ).raise_for_status()

    def poll(self, wait=0):
        return self.http.get(f"{self.name}/work", params={"wait": wait})

    def post(self, work, type, content=None, **more):
        return self.http.post(
            f"{self.name}/events", json={"workId": work["workId"], "type": type, "content": content, **more}
        )

    def wake(self, agent, reply):
        """A whole turn that the agent begins by itself."""
        work = {"workId": str(uuid4())}
        for event in (("woke", agent), ("text", reply), ("done",)):
            self.post(work, *event).raise_for_status()

    def beat(self, current):
        return self.http.post(f"{self.name}/heartbeat", json={"status": "ready", "currentWork": current}).json()[
            "ended"
        ]
