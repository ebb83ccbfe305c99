import pytest

from tests.routing.instant.scene import calls, say


def spawn(directory, **arguments):
    return ("spawn_agent", {"directory": directory, **arguments})


def steer(agent, text):
    return ("steer_agent", {"agent": agent, "text": text})


@pytest.mark.parametrize(
    ("text", "task"),
    [
        ("Start an agent in shop and fix the login bug.", "fix the login bug."),
        ("Start an agent in Shop, and fix the log-in bug", "fix the log-in bug"),
        ("Start an agent in shop. Fix the login bug.", "Fix the login bug."),
        ("Um, could you spin up an agent in the shop project to fix the login bug?", "fix the login bug?"),
        ("Start an agent and shop and fix the login bug.", "fix the login bug."),
        ("Started agent in Shopp and fix the login bug.", "fix the login bug."),
        ("Start an agent to fix the login bug in shop.", "fix the login bug in shop."),
        ("In shop, start an agent and have it fix the bug, then run the tests.", "fix the bug, then run the tests."),
    ],
)
def test_an_agent_is_started_with_its_whole_task(text, task):
    assert calls(text, last_project="blog") == [spawn("shop", task=task)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Start an agent.", [spawn("shop")]),
        ("Start Codex in blog.", [spawn("blog", provider="codex")]),
        ("Start a cloud agent in blog.", [spawn("blog", provider="claude")]),
        ("Start a reviewer in blog.", [spawn("blog", role="review")]),
        ("Start another agent in blog.", [spawn("blog", fresh=True)]),
        ("Start two agents in blog.", [spawn("blog", fresh=True)] * 2),
        (
            "Start an agent in shop to fix the cart and one in blog to add a feed",
            [spawn("shop", task="fix the cart"), spawn("blog", task="add a feed")],
        ),
    ],
)
def test_provider_role_and_number_are_heard(text, expected):
    assert calls(text) == expected


def test_without_a_project_it_asks_and_each_choice_is_a_whole_command():
    question = say("Start an agent to add a feed", last_project=None)
    assert (question.answer, question.calls) == ("Which project?", ())
    assert calls(question.choices[1].text, last_project=None) == [spawn("blog", task="add a feed")]


def test_two_projects_that_sound_alike_get_a_question():
    question = say("Start an agent in Mayl.", projects=("mail", "mayle"))
    assert not question.calls
    assert {choice.label for choice in question.choices} == {"mail", "mayle"}


@pytest.mark.parametrize(
    ("text", "directory", "command"),
    [
        ("run git status in shop", "shop", "git status"),
        ("Run Git Status in Blog.", "blog", "git status"),
        ("Run get status in blog, please.", "blog", "git status"),
        ("In blog, run pie test.", "blog", "pytest"),
        ("Run ls -la | wc -l", "shop", "ls -la | wc -l"),
        ("run git add . in blog", "blog", "git add ."),
        ("run `just deploy` in blog", "blog", "just deploy"),
    ],
)
def test_an_explicit_command_is_run_in_a_shell(text, directory, command):
    assert calls(text) == [spawn(directory, task=command, provider="shell")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Tell Atlas to also update the readme", [steer("atlas", "also update the readme")]),
        ("Tell at last to update the README.", [steer("atlas", "update the README.")]),
        ("Ask Juneau why the tests fail.", [steer("juno", "why the tests fail.")]),
        ("Felix, use tabs.", [steer("felix", "use tabs.")]),
        ("Tell it to stop using tabs", [steer("atlas", "stop using tabs")]),
        ("Tell Codex to add tests", [steer("juno", "add tests")]),
        ("Tell the blog agent to add tests", [steer("juno", "add tests")]),
        ("Tell Atlas and Juno to commit", [steer("atlas", "commit"), steer("juno", "commit")]),
        ("Tell Atlas to commit and tell Juno to wait", [steer("atlas", "commit"), steer("juno", "wait")]),
    ],
)
def test_an_agent_is_told_by_name_sound_provider_or_project(text, expected):
    assert calls(text) == expected


def test_a_project_with_two_agents_gets_a_question():
    question = say("Tell the shop agent to add tests")
    assert (question.answer, question.calls) == ("Which agent: Atlas or Felix?", ())
    assert calls(question.choices[1].text) == [steer("felix", "add tests")]


@pytest.mark.parametrize(
    "text",
    [
        "Start the server.",
        "Start the agent.",
        "Start an agent in warehouse and fix it.",
        "Start an agent in shop, actually blog.",
        "Start an agent in shop and",
        "Start an agent pool in the worker module.",
        "Create an agent that plays chess.",
        "Create an agent for shop to answer customers.",
        "Use Gemini for blog search.",
        "Run the tests in shop.",
        "Run git status in warehouse.",
        "Run git status in shop and fix what it shows.",
        "Run rm old files.",
        "Run which tests fail.",
        "Tell Winston to commit.",
        "Tell Atlas to",
        "Tell Atlas to commit, then tell Juno to pull.",
        "Tell Atlas to commit and stop Juno.",
        "Tell me how to sort a list.",
        "Ask the user for a number.",
        "Write a function that returns the current time.",
        "Add a stop button to the status page.",
        "Atlas.py is broken.",
    ],
)
def test_anything_less_than_a_whole_clear_command_is_passed_on(text):
    assert say(text) is None
