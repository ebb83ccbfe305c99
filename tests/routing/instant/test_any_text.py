import re
import subprocess
import sys
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from routing.instant import classifier, files, mode_override
from routing.instant.sums.tokens import VOCABULARY
from tests.routing.instant.scene import say

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=300)

GRAMMAR = " ".join(path.read_text() for path in sorted((files.HERE / "grammar").glob("*.yaml")))
NUMBERS = ["0", "1", "7", "0.5", "12:30", "1,000", "9" * 30, "9" * 110, "3rd", "٣", "²"]
OPENINGS = [
    "", "start an agent in", "start", "run", "tell Atlas to", "ask", "remind me in", "remind me at", "every", "stop",
    "remember that", "forget", "what is", "what day is it in", "what time is it in", "use full power for this",
]  # fmt: skip
ODDS = ["Atlas", "Juno", "shop", "it", "and", ",", ".", "'s", "`", '"', "\n", "~/x", "-", "minutes", "weeks"]


def phrases(*lists):
    return st.lists(st.one_of(*map(st.sampled_from, lists)), max_size=7).map(" ".join)


commands = st.tuples(st.sampled_from(OPENINGS), phrases(sorted(set(re.findall("[a-z]+", GRAMMAR))), NUMBERS, ODDS))
texts = st.one_of(st.text(), commands.map(" ".join), phrases(NUMBERS, sorted(VOCABULARY), list("+-*/^()")))


@SEEDED
@given(texts, st.booleans())
def test_any_text_is_passed_on_or_gives_something_to_do(text, empty):
    command = say(text, agents=(), projects=(), focus=None, last_project=None) if empty else say(text)
    assert command is None or command.answer or command.calls or command.intent in ("yes", "no", "repeat")


@settings(SEEDED, max_examples=100)
@given(texts)
def test_any_text_can_be_classified(text):
    assert classifier.classify(text, {"qa": ["run tests"]}).category in ("qa", "general", "casual")
    assert classifier.complexity(text) in ("low", "medium", "high")
    assert classifier.is_question(text) in (True, False)
    assert mode_override(text)[1] in text


@pytest.mark.parametrize("piece", ["thanks ", "hello ", "stop ", "Atlas and ", "one ", "9", "( ", " ", "a", "./"])
def test_a_long_message_takes_little_time(piece):
    began = time.process_time()
    task = "fix " + piece * 20_000 + "x"
    assert say(piece * 20_000 + " fix it") is None
    assert say("Tell Juno to " + task).calls[0].arguments["text"] == task
    assert classifier.complexity(task) in ("low", "medium")
    assert time.process_time() - began < 1


def test_the_grammar_and_the_classifier_load_without_django():
    check = "import sys, routing.instant, routing.instant.classifier; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], cwd=files.HERE.parents[1]).returncode == 0
