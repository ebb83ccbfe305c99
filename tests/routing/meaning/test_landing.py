"""Undoing, checking and landing, in the grammar's words and in others. Juno is in focus."""

import pytest


def meant(talk, text):
    """The one call that is made, or that a yes would make."""
    talk(text)
    if not talk.command.calls:
        talk("yes")
    [call] = talk.command.calls
    return call.tool, {name: value for name, value in call.arguments.items() if name != "agent"}


@pytest.mark.parametrize(
    ("text", "tool", "arguments"),
    [
        ("undo", "undo_turn", {}),
        ("Undo its last turn.", "undo_turn", {}),
        ("revert src/login.py", "undo_turn", {"path": "src/login.py"}),
        ("undo the undo", "redo_turn", {}),
        ("squash and merge", "merge_changes", {"squash": True}),
        ("merge Hazel, skip the check", "merge_changes", {"skip_check": True}),
        ("merge Hazel if the check passes", "merge_changes", {}),
        ("commit this as fix login", "commit_changes", {"message": "Fix login"}),
        (
            "Commit Hazel with the message “fix: stop, then retry”.",
            "commit_changes",
            {"message": "fix: stop, then retry"},
        ),
        ("run the tests on Hazel's work", "run_check", {}),
        ("why did the check fail?", "review_changes", {}),
        ("what changed in the last turn", "review_changes", {}),
        ("how's the PR", "pull_request_status", {}),
    ],
)
def test_a_wording_keeps_its_terms(talk, text, tool, arguments):
    assert meant(talk, text) == (tool, arguments)


@pytest.mark.parametrize(
    "text",
    [
        *("merge main into Hazel", "undo the merge", "undo the commit", "push Hazel's branch", "merge Hazel's PR"),
        *("commit only login.py", "run the tests", "add an undo button", "redo the header with flexbox"),
    ],
)
def test_something_else_in_the_same_words_neither_lands_nor_undoes(talk, text):
    tools = {call[0] for said in (text, "yes") for call in talk(said)}

    assert tools.isdisjoint({"merge_changes", "commit_changes", "undo_turn", "redo_turn", "run_check"})
