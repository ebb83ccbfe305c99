import pytest

from tests.routing.instant.scene import say


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("Math.sqrt(16)", "4"),
        ("Math.PI * 2", "about 6.283185"),
        ("What is Math.pow(2, 10)?", "1024"),
        ("Math.abs(-3.5)", "3.5"),
        ("Math.round(2.5)", "3"),
        ("Math.round(-2.5)", "-2"),
        ("Math.floor(-1.5)", "-2"),
        ("Math.ceil(7 / 2)", "4"),
        ("Math.floor(Math.PI * 100)", "314"),
        ("Math.PI + Math.floor(1.5)", "about 4.141593"),
        ("Math.min(4, 2, 9)", "2"),
        ("Math.max(1,200)", "200"),
        ("Math.PI-Math.E", "about 0.4233108"),
        ("12 / Math.abs(-4) * 2", "6"),
        ("Math.sqrt(16) ** 2", "16"),
        ("math.sqrt(2) * math.e", "about 3.844231"),
        ("math.factorial(5)", "120"),
    ],
)
def test_a_sum_may_be_written_as_in_javascript_or_python(text, result):
    assert say(text).answer == f"That's {result}."


@pytest.mark.parametrize(
    "text",
    [
        "replace Math.sqrt(x) with hypot",
        "replace Math.sqrt(16) with 4",
        "Math.sqrt(x)",
        "Math.sqrt",
        "Math.max()",
        "Math.pow(2)",
        "Math.abs(1, 2)",
        "Math.floor(2.5",
        "Math.random() * 10",
        "Math.round(2.5) is wrong",
        "round 2",
        "max 5",
    ],
)
def test_talk_about_such_code_is_passed_on(text):
    assert say(text) is None


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("Math.sqrt(-1)", "no answer"),
        ("Math.pow(9, 999)", "too large"),
        ("Math.pow(0, -1)", "divide by zero"),
        pytest.param("Math.abs(" * 50 + "1" + ")" * 50, "too deeply", id="nested"),
    ],
)
def test_a_call_has_the_bounds_of_any_sum(text, complaint):
    assert complaint in say(text).answer
