from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from agents.models import Agent, Charge
from chat.errors import NotFound
from routing.tools.spending import spending
from tests.support.client import script
from tests.support.desk import Desk

pytestmark = pytest.mark.database


def report_cost(desk, work, total, currency="USD"):
    assert desk.report(work, "usage", {"used": 10, "size": 100, "cost": total, "currency": currency})


def test_running_totals_count_once_and_each_agents_share_is_named(desk):
    first, second = desk.take(desk.spawn("One")), desk.take(desk.spawn("Two"))
    for total in (0.5, 1.25, 1.25):
        report_cost(desk, first, total)
    report_cost(desk, second, 2)

    assert spending(desk.caller()).say == (
        "Your agents reported $3.25 so far. That is Juno with $2.00 and Atlas with $1.25."
    )
    assert spending(desk.caller(), "Atlas").say == "Atlas reported $1.25 so far."


def test_today_leaves_out_what_the_same_agent_spent_yesterday(desk):
    work = desk.take(desk.spawn())
    report_cost(desk, work, 4)
    Charge.objects.update(created_at=timezone.now() - timedelta(hours=26))
    report_cost(desk, work, 5)

    assert spending(desk.caller(), today=True).result["costs"] == {"USD": 1}
    assert spending(desk.caller()).result["costs"] == {"USD": 5}


def test_a_total_that_starts_afresh_is_added_to_the_earlier_one(desk):
    work = desk.take(desk.spawn())
    for total in (4, 1):
        report_cost(desk, work, total)

    assert spending(desk.caller()).result["costs"] == {"USD": 5}


def test_currencies_are_not_added_to_each_other(desk):
    report_cost(desk, desk.take(desk.spawn("One")), 1)
    report_cost(desk, desk.take(desk.spawn("Two")), 2, "EUR")

    assert spending(desk.caller()).result["costs"] == {"USD": 1, "EUR": 2}


def test_an_agent_that_reports_no_cost_is_not_said_to_be_free(desk):
    assert spending(desk.caller(), today=True).say == "Your agents used no model today."
    desk.finish(desk.take(desk.spawn()), "Done")

    outcome = spending(desk.caller(), today=True)

    assert outcome.say == "No cost was reported by Atlas, so I don't know what that work cost."
    assert outcome.result["agents"][0]["costs"] is None


def test_spending_is_its_owners_alone(desk):
    agent = desk.spawn()
    report_cost(desk, desk.take(agent), 1)
    stranger = Desk("stranger").caller()

    with pytest.raises(NotFound):
        spending(stranger, str(agent.id))
    assert [spending(caller).result["costs"] for caller in (desk.caller(), stranger)] == [{"USD": 1}, {}]


@pytest.mark.parametrize(
    "ending",
    [
        {"usage": {"totalTokens": 1200}},
        {"_meta": {"quota": {"token_count": {"input_tokens": 1000, "output_tokens": 200}}}},
    ],
)
def test_tokens_are_counted_at_the_end_of_each_turn(user, project, ending):
    usage = {"used": 50, "size": 200, "cost": {"amount": 1.5, "currency": "USD"}}
    agent = user.spawn(project, script(["update", "usage_update", usage], ["end_with", ending]))
    user.wait(agent)
    user.ask(agent, script(["end_with", ending]))

    assert user.tool("spending").items() >= {"costs": {"USD": 1.5}, "tokens": 2400}.items()
    assert "25% of context · 1.50 USD" in user.http.get(f"/agents/{agent}").text


def test_a_cost_from_before_charges_were_kept_counts_once_and_not_as_todays(desk):
    agent, _ = desk.spawn("One"), desk.spawn("Two")
    earlier = {"used": 10, "size": 100, "cost": 3.0, "currency": "USD"}
    Agent.objects.filter(pk=agent.pk).update(usage=earlier, created_at=timezone.now() - timedelta(days=3))

    import_module("agents.migrations.0005_earlier_costs").keep_earlier_costs(apps, None)
    report_cost(desk, desk.take(agent), 3.5)

    assert spending(desk.caller()).result["costs"] == {"USD": 3.5}
    assert spending(desk.caller(), today=True).result["costs"] == {"USD": 0.5}
