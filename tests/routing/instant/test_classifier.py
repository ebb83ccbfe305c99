import pytest

from routing.instant.classifier import classify, complexity, is_question, needed_capabilities

KEYWORDS = {
    "coding": ["implement", "fix bug", "refactor"],
    "devops": ["docker", "deploy", "CI/CD"],
    "data": ["SQL query", "migration"],
    "security": ["vulnerability", "audit"],
    "ai": ["RAG", "embedding"],
    "communication": ["email", "emails", "morning"],
}


@pytest.mark.parametrize(
    ("text", "category", "confidence"),
    [
        pytest.param("Good morning!", "casual", "high", id="casual comes first"),
        pytest.param("Thanks, now deploy it.", "devops", "moderate", id="casual has to be the whole message"),
        pytest.param("Fix the bug.", "coding", "high", id="a phrase is high"),
        pytest.param("Deploy it with Docker.", "devops", "high", id="two words are high"),
        pytest.param("Deploy the new site.", "devops", "moderate", id="one word is moderate"),
        pytest.param("Deploy it.", "general", "ambiguous", id="one word in two is ambiguous"),
        pytest.param("Make the header blue.", "general", "ambiguous", id="no keyword"),
        pytest.param("Refactor this SQL query.", "data", "high", id="a phrase beats a word"),
        pytest.param("Drag the auditorium into storage.", "general", "ambiguous", id="word boundaries"),
        pytest.param("Any known vulnerabilities here?", "security", "moderate", id="plural"),
        pytest.param("I was fixing the bugs.", "coding", "high", id="inflected phrase"),
        pytest.param("Check the last deployment.", "devops", "moderate", id="derived noun"),
        pytest.param("Which SQL queries are slow?", "data", "high", id="plural phrase"),
        pytest.param("Set up CI/CD for us.", "devops", "moderate", id="keyword with a sign"),
        pytest.param("Read my new emails.", "communication", "moderate", id="a word counts once"),
        pytest.param("Refactor this for me:\n```\ndocker deploy\n```", "coding", "moderate", id="fenced code"),
        pytest.param("What is `docker deploy` for?", "general", "ambiguous", id="inline code"),
        pytest.param("Refactor this for me:\ndef deploy():\n    docker()", "coding", "moderate", id="bare code"),
        pytest.param("", "general", "ambiguous", id="empty"),
    ],
)
def test_keywords_are_scored_per_role(text, category, confidence, without_meaning):
    found = classify(text, KEYWORDS)
    assert (found.category, found.confidence) == (category, confidence)


def test_the_reason_names_the_keywords():
    assert classify("Deploy it with Docker.", KEYWORDS).reason == 'matched "docker", "deploy"'


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("Who wrote Dune?", "low"),
        ("Fix the typo in the readme.", "medium"),
        ("Refactor the cart module, add tests, and then update the docs.", "high"),
    ],
)
def test_complexity_counts_steps_and_file_work(text, size):
    assert complexity(text) == size


@pytest.mark.parametrize(
    ("text", "needs"),
    [
        ("Who wrote Dune?", set()),
        ("What is in main.py?", {"file_system"}),
        ("Run the tests and fix the bug.", {"shell", "file_system"}),
        ("Summarise https://example.com/git/notes.md", {"web"}),
        ("Open the settings.", {"page"}),
        ("Which agent is free?", {"coordination"}),
    ],
)
def test_capabilities_follow_from_the_words(text, needs):
    assert needed_capabilities(text) == needs


@pytest.mark.parametrize("text", ["Why is the build slow?", "um, does shop use tabs", "Where is it? Who calls it?"])
def test_a_plain_question_is_a_question(text):
    assert is_question(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Delete the cache.",
        "Can you delete the cache?",
        "Why don't you delete the cache?",
        "How about deleting the cache?",
        "Why is it slow? Fix it.",
        "What is wrong, and squash the commits",
        "When you are done push the branch",
        "When the tests pass deploy it.",
        "Where possible use tabs.",
        "What I want is a new login page.",
    ],
)
def test_what_may_write_is_not_a_question(text):
    assert not is_question(text)
