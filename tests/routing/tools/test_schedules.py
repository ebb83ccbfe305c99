"""Reminders that repeat, and cancelling in loose words."""

from datetime import timedelta

import pytest
from django.utils import timezone

from chat.actions import set_preferences
from chat.errors import NotFound, Refused
from chat.models import Preferences
from routing.actions.schedules import fire_due, repeats_in_words
from routing.models import Schedule
from routing.tools.schedules import cancel_schedule, remind
from routing.tools.which_schedule import TIMER
from tests.support.desk import Desk, rows_of

pytestmark = pytest.mark.database


def remind_of(desk, *texts):
    for hours, text in enumerate(texts, start=1):
        remind(desk.caller(), text, timezone.now() + timedelta(hours=hours))


def scheduled():
    return list(Schedule.objects.order_by("due_at").values_list("text", flat=True))


def local_due(desk):
    return Schedule.objects.get().due_at.astimezone(Preferences.of(desk.owner).zone)


def test_a_reminder_that_repeats_is_told_and_stays(desk):
    set_preferences(desk.owner, time_zone="Asia/Tokyo")

    said = remind(desk.caller(), "Stretch", cron="0 9 * * *").say
    Schedule.objects.update(due_at=timezone.now() - timedelta(days=3))
    fire_due()
    fire_due()

    assert said.startswith("I'll remind you every day at 9:00 AM, starting to")
    assert [text for _, text, _ in rows_of(desk.conversation)] == ["Reminder: Stretch"]
    assert local_due(desk) > timezone.now() and local_due(desk).hour == 9


def test_a_change_of_time_zone_moves_what_repeats_and_nothing_else(desk, client):
    set_preferences(desk.owner, time_zone="Asia/Tokyo")
    remind(desk.caller(), "Stretch", cron="0 9 * * *")
    remind(desk.caller(), "Put off", timezone.now() + timedelta(days=10), "0 9 * * *")
    remind_of(desk, "Once")
    before = dict(Schedule.objects.values_list("text", "due_at"))

    client.force_login(desk.owner)
    client.post("/settings/time-zone", {"time_zone": "America/Lima"})

    after = dict(Schedule.objects.values_list("text", "due_at"))
    lima = Preferences.of(desk.owner).zone
    assert after["Stretch"].astimezone(lima).hour == 9
    assert after["Stretch"] - timezone.now() <= timedelta(days=1)
    assert after["Put off"] - before["Put off"] == timedelta(hours=14)
    assert after["Once"] == before["Once"]


def test_a_time_puts_off_the_start_of_a_reminder_that_repeats(desk):
    start = timezone.now() + timedelta(days=10)

    remind(desk.caller(), "Stretch", start, "0 9 * * *")

    assert start - timedelta(seconds=1) <= local_due(desk) <= start + timedelta(hours=25)


@pytest.mark.parametrize(("cron", "words"), [("", "Say when"), ("daily", "cron"), ("0 9 31 2 *", "ever comes due")])
def test_a_reminder_that_would_never_come_is_refused(desk, cron, words):
    with pytest.raises(Refused, match=words):
        remind(desk.caller(), "Stretch", cron=cron)

    assert not scheduled()


@pytest.mark.parametrize(
    ("cron", "words"),
    [
        ("30 17 * * 1-5", "every weekday at 5:30 PM"),
        ("0 0 * * 1,4", "every Monday and Thursday at 12:00 AM"),
        ("*/15 * * * *", "every 15 minutes"),
        ("0 8 1 * *", "at 08:00 on the first day of every month"),
    ],
)
def test_how_a_reminder_repeats_is_said_in_words(cron, words):
    assert repeats_in_words(cron) == words


@pytest.mark.parametrize(
    ("topic", "left"),
    [
        ("the timer", ["Check CI", "Water the plants"]),
        ("my pasta timer", ["Check CI", "Water the plants"]),
        ("CI", [TIMER, "Water the plants"]),
        ("the plant reminder", [TIMER, "Check CI"]),
    ],
)
def test_loose_words_cancel_the_one_that_they_mean(desk, topic, left):
    remind_of(desk, TIMER, "Check CI", "Water the plants")

    cancel_schedule(desk.caller("command"), topic)

    assert scheduled() == left


@pytest.mark.parametrize("topic", ["the timer", "lunch", "the recurring task"])
def test_words_that_fit_nothing_cancel_nothing(desk, topic):
    remind_of(desk, "Water the plants")

    with pytest.raises(NotFound):
        cancel_schedule(desk.caller("command"), topic)

    assert scheduled() == ["Water the plants"]


def test_with_no_topic_the_only_one_is_cancelled_by_its_owner_alone(desk):
    remind_of(desk, TIMER)

    with pytest.raises(NotFound):
        cancel_schedule(Desk("stranger").caller("command"))
    assert cancel_schedule(desk.caller("command")).say == "Cancelled the timer."
    assert not scheduled()


def test_a_program_whose_words_fit_several_is_refused(desk):
    remind_of(desk, "Call the bank", "Call the dentist")

    with pytest.raises(Refused, match="Several match"):
        cancel_schedule(desk.caller("api"), "call")
    assert cancel_schedule(desk.caller("api")).result == {"choices": ["Call the bank", "Call the dentist"]}
    assert len(scheduled()) == 2


@pytest.mark.parametrize(
    "texts",
    [
        ("Call the bank", "Call the dentist"),
        ("Call Sam", "Call Sam"),
        ("Call Sam", "Call Sam, and then fix the login bug in shop before the release"),
    ],
)
def test_when_several_fit_the_user_is_asked_and_the_answer_cancels_that_one(user, socket, texts):
    for hours, text in enumerate(texts, start=1):
        user.tool("remind", text=text, at=timezone.now() + timedelta(hours=hours))
    socket.subscribe(socket.conversation, renders=["inline_ui"])
    sooner = Schedule.objects.earliest("due_at")

    asked = socket.say("cancel the reminder about call")
    assert asked["text"].startswith("Which one?") and len(scheduled()) == 2
    socket.say(asked["data"]["choices"][1]["text"])

    assert Schedule.objects.get() == sooner
