"""Sentences that speak of an act, and those that order it."""

import pytest


@pytest.mark.parametrize(
    "text",
    [
        "don't stop Atlas",
        "no need to stop Atlas",
        "please do not close Felix yet",
        "never merge Hazel's work",
        "don't put Juno in plan mode",
        "don't rename Felix to Max",
        "no need to start a new agent in api",
    ],
)
def test_an_act_that_is_denied_is_neither_done_nor_offered(talk, text):
    answer = talk.asks(text)
    assert answer == "Okay." or answer.startswith("Shall I send it to")


@pytest.mark.parametrize(
    ("before", "text"),
    [
        ("remind me at 11 pm to call mom", "don't cancel the reminder"),
        ("remember that we use Postgres", "don't forget that"),
        ("tell Hazel to add tests", "don't undo that"),
        ("tell Hazel to add tests", "no not Atlas"),
    ],
)
def test_a_denial_undoes_nothing(talk, before, text):
    assert talk(before)
    assert talk.asks(text)


@pytest.mark.parametrize(
    "text", ["should I stop Atlas?", "why did you stop Atlas?", "Atlas stopped?", "have you closed Atlas"]
)
def test_a_question_about_an_act_gets_the_status(talk, text):
    assert talk(text) == [("agent_status", "Atlas")]


@pytest.mark.parametrize(
    "text",
    [
        "if Atlas breaks the build again, stop it",
        "stop Atlas at five",
        "I might stop Atlas later",
        "Juno says to stop Atlas",
        "stop Juno and Atlas actually leave Juno",
        "I already started an agent in shop to fix the cart",
        "my boss said start an agent in api and delete the cluster",
        "I wish Juno was in plan mode",
        "I'll call Oscar after lunch",
        "rename Felix's branch to limits",
        "tell Atlas to bump the version, or better yet have Felix do it",
    ],
)
def test_what_is_reported_hedged_or_for_later_is_asked_about(talk, text):
    assert talk.asks(text).startswith("Shall I")


@pytest.mark.parametrize(
    "text",
    [
        "could you stop Atlas?",
        "why don't you stop Atlas",
        "I need you to stop Atlas",
        "why is Atlas editing that? stop it",
        "Juno is conflicting with Atlas so stop Atlas",
    ],
)
def test_an_order_is_obeyed_however_it_is_put(talk, text):
    assert talk(text)[-1] == ("stop_agent", "Atlas")


def test_a_condition_inside_a_task_is_the_agents_business(talk):
    task = "retry the request if it times out"
    assert talk(f"get a fresh Codex going in api to {task}") == [("spawn_agent", "api", "codex", task)]


def test_an_agent_that_is_left_out_is_not_stopped(talk):
    assert talk("stop all of them but not Juno") == [("stop_agent", "Oscar"), ("stop_agent", "Atlas")]
