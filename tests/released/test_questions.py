"""A program reads and writes the `question` of an outcome, a reply or a situation as a dictionary."""

import json
from dataclasses import asdict

from asgiref.sync import async_to_sync
from django.contrib.auth.models import User

from chat.models import Conversation
from routing.answering import plan_for
from routing.deciding import decide
from routing.exchanges import open_exchange
from routing.reply import Reply
from routing.situation import Origin, situation_of
from routing.tools import Caller, Outcome
from routing.tools.workspace import ask_user_clarification

COLOURS = [{"label": "Red", "text": "Red"}, {"label": "Blue", "text": "Blue"}]


def test_a_tools_question_is_a_dictionary(desk):
    outcome = ask_user_clarification(Caller(desk.owner, desk.conversation, "model"), "Which?", ["Red", "Blue"])

    assert type(outcome.question) is dict
    assert json.loads(json.dumps(asdict(outcome)))["question"] == {"choices": COLOURS, "byModel": True}


def test_each_outcome_has_a_question_of_its_own_to_fill_in():
    outcome = Outcome("Which?")

    outcome.question["choices"] = COLOURS

    assert outcome.question | {"text": "Which?"} == {"choices": COLOURS, "text": "Which?"}
    assert Outcome("Done.").question == {}


def test_a_key_that_is_set_on_a_situations_question_steers_the_router(desk):
    situation = situation_of(desk.owner)
    assert decide("Red", situation).text == "Red"

    situation.question["choices"] = [{"label": "Red", "text": "Paint it red"}]

    assert decide("Red", situation).text == "Paint it red"


def test_keys_that_are_set_on_a_replys_question_are_asked_and_stored(user):
    conversation = Conversation.objects.create(owner=User.objects.get(username=user.name))
    exchange = open_exchange(conversation, "Paint it", Origin(), at_once=True)
    plan = plan_for(exchange)
    reply = Reply(exchange, plan.situation, plan.decision, None)

    reply.question["choices"] = COLOURS
    reply.question["mine"] = 1
    async_to_sync(reply.finish)("Which?")

    exchange.refresh_from_db()
    assert exchange.question == {"choices": COLOURS, "mine": 1}
    assert reply.text == "Which? Red or Blue?"
