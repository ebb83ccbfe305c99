import pytest

from chat.errors import NotFound
from routing.actions import memory
from routing.tools import Caller
from routing.tools.memory import forget, recall, remember
from tests.support.desk import Desk
from tests.support.stand_ins.model import Step, call

pytestmark = pytest.mark.database

POSTGRES = "we use Postgres, not MySQL"
GO = "we use Go on the backend"
CI = "CI runs on GitHub Actions"
CAT = "my cat is called Biscuit"
FACTS = [POSTGRES, GO, CI, CAT, "I go to the gym on Mondays", "the logs go to a bucket", "the game is in C#"]


@pytest.fixture
def caller(desk):
    made = Caller(desk.owner, desk.conversation, "api")
    for fact in FACTS:
        remember(made, fact)
    return made


def recalled(caller, topic):
    return recall(caller, topic).result["memories"]


@pytest.mark.parametrize(("topic", "fact"), [("Go", GO), ("go", GO), ("CI", CI), ("C#", "the game is in C#")])
def test_a_short_word_is_recalled_with_no_model(caller, without_meaning, topic, fact):
    assert recalled(caller, topic) == [fact]


def test_a_short_word_is_recalled_when_it_is_asked_for_in_words(socket):
    socket.say("Remember that I prefer Go")
    socket.say("Remember that our CI is slow")

    assert socket.say("What do you remember about Go?")["text"] == "You told me: “I prefer Go”."
    assert socket.say("What do you remember about CI?")["text"] == "You told me: “our CI is slow”."


@pytest.mark.parametrize(
    ("topic", "facts"),
    [("the database", [POSTGRES]), ("anything about my pet", [CAT]), ("taxes", []), ("music", []), ("it", [])],
)
def test_a_memory_is_recalled_by_its_meaning_and_only_when_that_is_close(caller, topic, facts):
    assert recalled(caller, topic) == facts


def test_meaning_finds_nothing_of_another_users(caller):
    stranger = Desk("stranger")

    assert recalled(Caller(stranger.owner, stranger.conversation, "api"), "the database") == []


def test_what_was_remembered_before_the_model_arrived_is_found_by_meaning_afterwards(desk, settings):
    caller = Caller(desk.owner, desk.conversation, "api")
    settings.MEANING = "none"
    remember(caller, POSTGRES)
    assert recalled(caller, "the database") == []

    settings.MEANING = ""

    assert recalled(caller, "the database") == [POSTGRES]
    assert desk.owner.memories.get().vector


def test_a_task_takes_along_only_the_memories_that_bear_on_it(caller):
    assert memory.bearing_on(caller.user, "Port the importer to Go", "") == [GO]
    assert memory.bearing_on(caller.user, "Go ahead and make the header blue", "") == []


def test_a_message_waits_for_only_a_few_old_memories_to_be_embedded(desk):
    for number in range(memory.MOST_NEW + 5):
        desk.owner.memories.create(text=f"Drawer {number} is empty")

    memory.bearing_on(desk.owner, "Make the header blue", "")

    assert desk.owner.memories.filter(vector=b"").count() == 5


def test_forgetting_go_spares_the_verb(caller):
    assert forget(caller, "Go").result["forgotten"] == [GO]


def test_a_program_forgets_by_words_and_never_by_meaning(caller):
    with pytest.raises(NotFound):
        forget(caller, "the database")

    assert forget(caller, "Postgres").result["forgotten"] == [POSTGRES]


def test_a_guess_at_what_to_forget_is_read_back_and_needs_a_yes(user, socket):
    user.tool("remember", text=POSTGRES)
    user.tool("remember", text=CAT)

    assert socket.say("Forget what I said about pets")["text"] == f"You told me: “{CAT}”. Shall I forget that?"
    socket.say("No")
    assert user.tool("recall")["memories"] == [CAT, POSTGRES]

    socket.say("Forget what I said about pets")
    assert socket.say("Yes")["text"] == f"Forgotten: “{CAT}”."
    assert user.tool("recall")["memories"] == [POSTGRES]


def test_a_yes_forgets_only_the_memory_that_was_read_back(user, socket):
    user.tool("remember", text=CAT)
    socket.say("Forget what I said about pets")
    user.tool("forget", topic="Biscuit")
    user.tool("remember", text="no pets in the office")

    socket.say("Yes")

    assert user.tool("recall")["memories"] == ["no pets in the office"]


def test_a_models_guess_is_read_back_too(user, socket, model):
    user.tool("remember", text=CAT)
    model.on("animal business", Step(calls=[call("forget", topic="pets")]), Step("It is gone."))

    assert "Shall I forget that?" in socket.say("I wish that animal business were out of your head")["text"]
    assert user.tool("recall")["memories"] == [CAT]

    socket.say("Yes")
    assert user.tool("recall")["memories"] == []
