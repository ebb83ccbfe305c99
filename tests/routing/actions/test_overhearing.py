"""Talk in a call that is not for us, from the moment that it is known as such."""

from chat.models import Conversation
from routing.actions import exchanges
from routing.context import Origin
from tests.support.client import prompts
from tests.support.stand_ins.model import Step
from tests.support.waiting import until

ASIDE = "Could you put the kettle on, love"


def overhear(socket, text=ASIDE):
    conversation = Conversation.objects.get(pk=socket.conversation)
    known = socket.endings()
    exchanges.overhear(exchanges.open_exchange(conversation, text, Origin(spoken=True)))
    return socket.next_ending(known)


def title_of(socket):
    return Conversation.objects.get(pk=socket.conversation).title


def test_it_is_shown_as_overheard_and_gets_no_answer(user, socket):
    overhear(socket)

    [row] = user.rows()
    assert (row["kind"], row["text"], row["data"]["overheard"]) == ("user", ASIDE, True)
    assert not row["data"].get("answering")
    page = user.http.get("/").text
    assert "data-overheard" in page and "Send to an agent" in page


def test_it_neither_gives_the_conversation_its_title_nor_takes_that_away(socket):
    overhear(socket)
    assert title_of(socket) == ""

    socket.say("Remember that I prefer tabs")
    overhear(socket)

    assert title_of(socket) == "Remember that I prefer tabs"


def test_the_model_is_told_what_was_said_to_us_and_not_what_was_overheard(socket, model):
    model.on("a story", Step("Here it is."))
    socket.say("What is twelve times twelve?")
    overhear(socket)

    socket.say("Tell a story")

    assert "twelve times twelve" in str(model.requests) and "kettle" not in str(model.requests)


def test_its_button_sends_it_to_an_agent_once_and_for_its_owner_alone(stack, user, socket, project):
    user.spawn(project)
    task = f"In {project.name} the kettle page is blank"
    button = f"/messages/{overhear(socket, task)['messageId']}/wrong"
    assert stack.user().http.post(button).status_code == 404

    user.post(button)

    assert until(lambda: prompts(project))[0].endswith("the kettle page is blank")
    assert "You sent it to an agent" in user.http.get("/").text
    assert user.http.post(button).status_code == 409
