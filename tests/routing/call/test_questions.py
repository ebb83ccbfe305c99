"""An agent's closing question, and a reply that is too long to read out, through the speech models."""

import pytest

from tests.support.client import script

pytestmark = pytest.mark.real

ASKED = "Shall I let it?"
QUESTION = "Should I also update the documentation?"
LONG = ["say", "I read one more file of the project. ", 14]


def test_a_long_reply_is_read_in_part_then_in_full_and_its_question_is_answered(user, phone, project):
    agent = user.spawn(project, script(LONG, ["say", f"The tests pass. {QUESTION}"]))

    first = phone.hear("documentation?")

    assert "for the rest" in first and "tests pass" not in first
    assert phone.say("Go on, please.").endswith(f"The tests pass.\n\n{QUESTION}")
    assert phone.say("Only the first chapter.") == "Sent to Atlas."
    assert "first chapter" in user.wait(agent)["reply"]


def test_a_yes_is_for_the_question_or_the_request_that_was_heard_last(user, phone, project):
    asking = user.spawn(project, script(["say", QUESTION]))
    phone.hear("documentation?")
    user.request_of(waiting := user.spawn(project, script(["ask", "npm test"])))

    assert phone.say("Go ahead.") == "Sent to Atlas."

    assert user.state(waiting) == "waiting"
    user.wait(asking)
    user.ask(asking, script(["say", QUESTION]))
    phone.hear(ASKED)
    assert phone.say("Go ahead.").startswith("Allowed")
    assert len(user.rows(asking, "user")) == 3


def test_a_yes_before_the_end_of_a_question_is_not_sent(user, phone, project):
    agent = user.spawn(project, script(["say", QUESTION]))
    phone.play(phone.receive("documentation?"), 0.3)

    assert "did nothing" in phone.say("Go ahead.")

    assert len(user.rows(agent, "user")) == 1
