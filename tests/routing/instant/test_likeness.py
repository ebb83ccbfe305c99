"""The classifier, where no keyword scores."""

import subprocess
import sys

import pytest

from agents.models import Role
from routing.instant import files
from routing.instant.classifier import classify
from tests.support.install import CHECKOUT


@pytest.fixture
def keywords(db):
    return dict(Role.objects.values_list("name", "keywords"))


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("Fix the login bug in auth.ts", "coding"),
        ("Analyze the cost of migrating to AWS", "finance"),
        ("Call this number and say that the meeting is moved", "communication"),
        ("Check whether an attacker can steal session cookies", "security"),
        ("Roll out the new version to the production cluster", "devops"),
    ],
)
def test_meaning_gives_the_role_with_moderate_confidence(keywords, text, category):
    found = classify(text, keywords)

    assert (found.category, found.confidence) == (category, "moderate")
    assert found.reason.startswith("close in meaning to")


@pytest.mark.parametrize(
    "text", ["Who wrote Dune?", "I had a sandwich for lunch", "do the same thing again", "login bug", "zx qv wk jj"]
)
def test_what_is_like_no_role_stays_general(keywords, text):
    found = classify(text, keywords)

    assert (found.category, found.confidence) == ("general", "ambiguous")


def test_a_keyword_comes_before_meaning(keywords):
    assert classify("Fix the login bug in the Docker image", keywords).category == "devops"


def test_a_role_of_the_users_own_is_found_by_the_meaning_of_its_keywords(keywords):
    text = "Put these strings into French and German"
    assert classify(text, keywords).category != "languages"

    assert classify(text, keywords | {"languages": ["translate", "foreign language"]}).category == "languages"


def test_a_role_with_no_keywords_is_never_guessed(keywords):
    assert classify("Fix the login bug in auth.ts", keywords | {"coding": []}).category != "coding"
    assert classify("Fix the login bug in auth.ts", {}).category == "general"


def test_every_role_that_ships_has_typical_tasks(keywords):
    assert files.read("data/roles.yaml").keys() == keywords.keys()


def test_without_the_model_only_keywords_count(keywords, without_meaning):
    assert classify("Fix the login bug in auth.ts", keywords).reason == "no keyword matched"


def test_a_program_that_has_not_set_django_up_gets_keywords_alone():
    code = "from routing.instant.classifier import classify; print(classify('Mend the crash', {'coding': ['bug']}))"

    assert b"no keyword matched" in subprocess.check_output([sys.executable, "-c", code], cwd=CHECKOUT, env={})
