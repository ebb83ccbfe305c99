import pytest

from routing.questions import ChoiceQuestion
from tests.support.samples.scenes import Scene

SHOWN = ("agent", "directory", "provider", "name", "title", "page", "topic", "text", "task", "cron", "today")


class Talk:
    """Scene A: Atlas works in shop, Juno and idle Hazel are in blog, idle Felix and waiting Oscar in api.

    Juno was spoken to last.
    """

    def __init__(self):
        self.scene = Scene("A")
        self.command = None

    def __call__(self, text, *, spoken=False):
        """The calls that it makes, each as a tool and its arguments."""
        self.command, situation, _ = self.scene.say(text, spoken=spoken)
        choices = ChoiceQuestion(choices=list(self.command.choices)).as_json() if self.command.choices else None
        self.scene.act(self.command.intent, self.command.calls, choices or self.command.question)
        names = {agent.id: agent.name for agent in situation.scene.agents}
        names |= {folder: name for name, folder in situation.projects.items()}
        calls = []
        for call in self.command.calls:
            given = [call.arguments[name] for name in SHOWN if name in call.arguments]
            calls.append((call.tool, *(names.get(value, value) for value in given)))
        return calls

    def asks(self, text, **more):
        """The answer, which must have no effect."""
        assert self(text, **more) == []
        return self.command.answer


@pytest.fixture
def talk(db):
    return Talk()
