import pytest

from routing.questions import (
    ChoiceQuestion,
    Confirmation,
    LapsedConfirmation,
    NoQuestion,
    OpenQuestion,
    ProjectQuestion,
    parse_question,
    question_in,
)

YES_OR_NO = [{"label": "Yes", "text": "Yes"}, {"label": "No", "text": "No"}]
MERGE = {"confirm": {"tool": "merge_changes", "arguments": {"agent": "a1"}, "mark": "tree"}, "choices": YES_OR_NO}


@pytest.mark.parametrize(
    ("stored", "kind"),
    [
        ({}, NoQuestion),
        ({"byModel": True}, OpenQuestion),
        ({"choices": YES_OR_NO}, ChoiceQuestion),
        ({"choices": YES_OR_NO, "byModel": True}, ChoiceQuestion),
        ({"choices": [{"label": "shop", "text": "In shop, fix it"}], "task": "fix it"}, ProjectQuestion),
        ({"choices": [{"label": "caf\udce9", "text": "In caf\udce9, fix it"}], "task": "fix it"}, ProjectQuestion),
        (MERGE, Confirmation),
        (MERGE | {"text": "Shall I merge that?"}, Confirmation),
        ({"confirm": {"tool": "merge_changes", "arguments": {"agent": None}}}, Confirmation),
        ({"lapsed": True}, LapsedConfirmation),
        ({"not_ours": [1]}, OpenQuestion),
    ],
)
def test_a_stored_question_is_read_as_its_kind_and_written_back_unchanged(stored, kind):
    question = parse_question(stored)

    assert type(question) is kind
    assert question.as_json() == stored
    assert bool(question) == bool(stored)


def test_a_new_confirmation_is_stored_with_its_mark_even_if_that_is_empty():
    assert Confirmation.of("merge_changes", "tree", agent="a1").as_json() == MERGE
    assert Confirmation.of("steer_agent").as_json()["confirm"] == {"tool": "steer_agent", "arguments": {}, "mark": ""}


def test_a_models_reply_asks_only_if_it_has_a_question_mark():
    assert question_in("Which one? Either works.").as_json() == {"byModel": True}
    assert question_in("Either works.").as_json() == {}
