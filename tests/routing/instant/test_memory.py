from datetime import datetime

import pytest

from tests.routing.instant.scene import SCENE, calls, say


@pytest.mark.parametrize(
    ("text", "tool", "arguments"),
    [
        ("Remember that I prefer tabs.", "remember", {"text": "I prefer tabs"}),
        ("Make a note that we use Postgres and Redis.", "remember", {"text": "we use Postgres and Redis"}),
        ("What do you remember about tabs?", "recall", {"topic": "tabs"}),
        ("What do you remember?", "recall", {}),
        ("Forget what I said about tabs.", "forget", {"topic": "tabs"}),
        ("Forget about my editor.", "forget", {"topic": "editor"}),
        ("List my reminders.", "list_schedules", {}),
        ("Cancel the reminder about lunch.", "cancel_schedule", {"topic": "lunch"}),
    ],
)
def test_memory_and_schedules_are_reached_directly(text, tool, arguments):
    assert calls(text) == [(tool, arguments)]


@pytest.mark.parametrize(
    ("text", "about", "at"),
    [
        ("Remind me in ten minutes to check the build.", "check the build", "10T14:15"),
        ("Remind me to stretch in an hour and a half.", "stretch", "10T15:35"),
        ("Remind me at 5 p.m. to call Sam.", "call Sam", "10T17:00"),
        ("Remind me at two to call Sam.", "call Sam", "11T14:00"),
        ("Remind me to call Sam tomorrow at 9.30 a.m.", "call Sam", "11T09:30"),
        ("On Friday evening, remind me to buy eggs and milk.", "buy eggs and milk", "13T18:00"),
        ("Set a timer for 25 minutes.", "Time is up", "10T14:30"),
    ],
)
def test_a_reminder_gets_its_moment(text, about, at):
    assert calls(text) == [("remind", {"text": about, "at": f"2026-03-{at}:00+00:00"})]


def test_a_bare_hour_can_be_in_the_night_for_someone_still_up():
    late = SCENE.now.replace(hour=23)
    assert calls("Remind me at one to sleep.", now=late)[0][1]["at"] == "2026-03-11T01:00:00+00:00"


def test_hours_are_elapsed_time_when_the_clocks_change():
    night = datetime(2026, 3, 29, 0, 30, tzinfo=SCENE.now.tzinfo)
    assert calls("Remind me in two hours to sleep.", now=night)[0][1]["at"] == "2026-03-29T03:30:00+01:00"


@pytest.mark.parametrize(
    ("text", "cron"),
    [
        ("Every weekday at 9, run the tests in blog.", "0 9 * * 1-5"),
        ("Please run the tests in blog every Monday at 6:30 p.m.", "30 18 * * 1"),
        ("Every 15 minutes run the tests in blog.", "*/15 * * * *"),
    ],
)
def test_a_recurring_task_gets_its_cron_line(text, cron):
    assert calls(text) == [("schedule_task", {"task": "run the tests", "directory": "blog", "cron": cron})]


@pytest.mark.parametrize(
    "text",
    [
        "Remember that bug?",
        "Remember to close the file.",
        "Remember the tab that is open.",
        "Remember that I prefer tabs and reindent main.py.",
        "Make a note that this function is slow.",
        "Forget my last commit.",
        "Forget that, fix the bug.",
        "Remind me to call Sam.",
        "Remind me yesterday to call Sam.",
        "Remind me at 5 to call Sam next week.",
        "Remind me in five minutes to stretch, squash my commits.",
        "Set a timer for 5 seconds in the retry loop.",
        "Create a 10 second timer.",
        "Every 7 minutes run the tests in blog.",
        "Every 5 minutes update the token.",
    ],
)
def test_what_is_unclear_or_holds_a_task_is_passed_on(text):
    assert say(text) is None
