"""The question that a reply ends on."""

import pytest

from agents.policy.replies import abridged, closing_question
from chat.rendering.markdown import render

DONE = "I fixed the login, and all 12 tests pass."


@pytest.mark.parametrize(
    "question",
    [
        "Should I also rotate the demo key?",
        "**Postgres or MySQL?**",
        "_Want me to commit it?_",
        "Shall I push it? (y/n)",
        "Shall I push it? 🙂",
        "Should I delete `old.py`?",
        'Should I call it "Sign in"?',
        "Do you want a cache, e.g. Redis, in front of\nthe database?",
        "Should I read https://example.com/a?b=1?",
        "Shall I merge it? Or would you rather look first?",
        "Which do you prefer?\n\n1. Postgres\n2. SQLite",
        "How would you like to proceed?\n- **Keep it**: no change\n  - costs nothing\n- **Drop it**",
        "Which one should I use?\n\nA) Redis\nB) Memcached\n\nI would pick Redis.",
        "Which do you want? The options are:\n\n**Option A:** keep it\n\n**Option B:** drop it",
        "Which do you prefer?\n\n| Name | Cost |\n|---|---|\n| Redis | low |",
        "## Which would you like?\n\n- Redis\n- Memcached",
        "Should I drop the old table? It has no rows.",
        "Tabs or spaces? The repository has both.",
        "Would you like me to add tests?\n\nI can start right away.",
        "Should I run this?\n\n```sh\nrm -rf build\n```",
        "Let me know which you prefer.",
        "Let me know how you’d like to proceed.",
        "Please confirm that I may drop the table.",
        "Tell me which to keep:\n- the old one\n- the new one",
        "Which one?\n1. Redis\n2. Memcached\n\nLet me know which, and I'll start.",
        "Two questions:\n\n1. What is the port?\n2. Is there a proxy? I assumed not.\n\nThen I can finish.",
        "Would you like me to:\n1. Add tests\n2. Update the docs?",
        "Would you like me to:\n- Add tests\n- Update the docs",
        "要我继续吗？",
    ],
)
def test_a_closing_question_is_found_whole(question):
    assert closing_question(f"{DONE}\n\n{question}\n") == question
    assert closing_question(question) == question


@pytest.mark.parametrize(
    "ending",
    [
        "",
        "The pattern is now `colou?r?`",
        "```python\nprint('Should I go on?')\n# Should I?\n```",
        "```\nDo you want to continue?",
        "    Do you want to continue?",
        "See https://example.com/search?q=why",
        "See [Should I upgrade?](https://example.com)",
        'The dialog now says "Are you sure?"',
        "> Should I use tabs?",
        "## What changed?\n\n- The query\n- The index",
        "## Should you upgrade?\n\nYes, at once.",
        "**How do you run it?**\n\n1. Install it\n2. Run `make`",
        "Why did it fail? The key was missing.",
        "The catch? It is slower.",
        "Should I have used a lock? I checked. None is needed.",
        "- Does it build? Yes.\n- Do the tests pass? Yes.",
        "Let me know if you need anything else.",
        "Let me know if you'd like any changes!",
        "Let me know what you think.",
        "Is there anything else you'd like me to do?",
        "The page now asks the user to please confirm their address.",
        "It tells you which file is missing.",
    ],
)
def test_what_only_looks_like_a_question_is_none(ending):
    assert closing_question(f"{DONE}\n\n{ending}") == ""


def test_a_long_reply_keeps_its_question_even_when_it_is_cut_inside_code():
    reply = "Here it is:\n\n```\n" + "print(1)\n" * 5000 + "```\n\nShall I commit it?"

    assert render(abridged(reply)).endswith("<p>Shall I commit it?</p>\n")
    assert len(abridged(reply)) < 700


def test_long_options_are_shortened_and_the_question_is_not():
    question = "Should I " + "really " * 100 + "use one of these?"
    options = "".join(f"\n- {name}, which is {'very ' * 100}good" for name in ("Redis", "Valkey"))

    found = closing_question(f"{DONE} {question}{options}")

    assert found.startswith(question) and "- Valkey, which" in found and len(found) < 1000
