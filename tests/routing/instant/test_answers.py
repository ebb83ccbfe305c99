import time

import pytest

from routing.instant.clock import tell_time
from routing.instant.sums.arithmetic import calculate
from tests.routing.instant.scene import SCENE, say


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("Um, hello there, Voice Dev.", "greeting"),
        ("GOOD EVENING!", "greeting"),
        ("Hey, how's your afternoon going?", "how_are_you"),
        ("Perfect, thanks a ton.", "thanks"),
        ("Thanks for fixing the header.", "thanks"),
        ("Wow, I truly appreciate your patience.", "thanks"),
        ("Okay, thanks, see you tomorrow.", "goodbye"),
        ("Okay, makes sense.", "acknowledge"),
        ("So what can I say?", "help"),
    ],
)
def test_small_talk_is_answered_without_a_tool(text, intent):
    command = say(text)
    assert (command.intent, command.tier, command.calls) == (intent, 1, ())
    assert command.answer


@pytest.mark.parametrize(
    "text",
    [
        "Thanks, now run the tests.",
        "thanks for that deploy",
        "thanks for the fix squash the commits",
        "Thanks, but it still fails.",
        "Thanks for breaking the build.",
        "Hello world",
        "hello.py",
        "Hi, the build is red.",
        "How is it?",
        "How are you handling retries?",
    ],
)
def test_a_pleasantry_does_not_hide_a_request(text):
    assert say(text) is None


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("Uh, what time is it?", "It's 2:05 PM."),
        ("What's the time in Seoul?", "It's 11:05 PM in Seoul."),
        ("What time is it in Boston?", "It's 10:05 AM in Boston."),
        ("What time is it in Melbourne, Australia?", "It's 1:05 AM on Wednesday in Melbourne."),
        ("So, what's the date?", "It's Tuesday, March 10, 2026."),
        ("And what day is tomorrow?", "That will be Wednesday, March 11, 2026."),
        ("What day was it three days ago?", "That was Saturday, March 7, 2026."),
        ("What's the date in four weeks?", "That will be Tuesday, April 7, 2026."),
        ("What day is it in Auckland?", "It's Wednesday, March 11, 2026 in Auckland."),
        ("What's the date and time?", "It's 2:05 PM. The date is Tuesday, March 10, 2026."),
    ],
)
def test_the_time_and_date_are_told(text, answer):
    assert say(text).answer == answer


@pytest.mark.parametrize(
    "text",
    [
        "What time is it in the logs?",
        "What time is it in Paris, Texas?",
        "What time is it in London, Canada?",
        "What time is it in Australia?",
        "What's the time complexity?",
        "What day was it?",
        "What day is the release?",
        "Show the current date in the footer.",
    ],
)
def test_other_questions_about_time_are_passed_on(text):
    assert say(text) is None


def test_the_clock_tool_takes_a_place_or_a_zone_and_refuses_the_unknown():
    assert tell_time(SCENE.now) == "It's 2:05 PM."
    assert tell_time(SCENE.now, "Asia/Kolkata") == "It's 7:35 PM in Kolkata."
    with pytest.raises(ValueError, match="time zone of Narnia"):
        tell_time(SCENE.now, "Narnia")


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("What's twelve times seven?", "84"),
        ("12 x 7", "84"),
        ("(2 + 3) * 4 - 1", "19"),
        ("2 + 3 * 4", "14"),
        ("2^3^2", "512"),
        ("0.1 + 0.2", "0.3"),
        ("What is 1,200 divided by 7?", "about 171.4286"),
        ("1/2 / 1/4", "2"),
        ("What's one hundred and five minus twenty-one?", "84"),
        ("Two point five times four.", "10"),
        ("What's 15% of 80?", "12"),
        ("Two thirds of nine?", "6"),
        ("Subtract 4 from 19.", "15"),
        ("Add 1 to 100.", "101"),
        ("What's the average of 2, 4 and 9?", "5"),
        ("Square root of 169?", "13"),
        ("What's five factorial?", "120"),
    ],
)
def test_sums_are_worked_out(text, result):
    assert say(text).answer == f"That's {result}."


@pytest.mark.parametrize(
    "text",
    [
        "What is 404?",
        "2026-03-10",
        "1920x1080",
        "555-0100",
        "200 + 10%",
        "What's the sum of 1 to 100?",
        "What's two million and a half times 2?",
        "What's 300 factorial?",
        "Add 2 and 3 to the list.",
        "What's 2 plus 2, and commit that.",
        "Mia has 3 boxes of 4 pens. How many pens has she?",
    ],
)
def test_what_only_looks_like_a_sum_is_passed_on(text):
    assert say(text) is None


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("9**9**9", "too large"),
        ("Nine to the power of nine to the power of nine.", "too large"),
        ("1/0", "divide by zero"),
        ("What's five divided by zero?", "divide by zero"),
        ("7 mod 0", "divide by zero"),
        ("Square root of negative four.", "no answer"),
        pytest.param("1+" * 5000 + "1", "too long", id="10,000 characters"),
        pytest.param("What is " + "12 plus " * 1250 + "1?", "too long", id="10,000 characters in words"),
        pytest.param("(" * 50 + "1+1" + ")" * 50, "too deeply", id="nested"),
    ],
)
def test_a_sum_out_of_bounds_gets_a_quick_clear_reply(text, complaint):
    began = time.process_time()
    assert complaint in say(text).answer
    assert time.process_time() - began < 0.25


def test_the_calculator_tool_reads_sums_and_nothing_else():
    assert calculate("6 * 7") == "42"
    with pytest.raises(ValueError, match="can't read that as a sum"):
        calculate("len('abc') + 1")
