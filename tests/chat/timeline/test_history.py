import pytest

from chat import timeline
from chat.timeline.history import page_of

pytestmark = pytest.mark.database


def test_a_page_of_long_messages_holds_fewer_and_none_is_skipped(desk):
    for number in range(3):
        timeline.add(desk.conversation.id, "assistant", str(number) * 150_000)

    newest = page_of(desk.conversation)
    older = page_of(desk.conversation, before=newest.messages[0].position)

    assert ([row.text[0] for row in newest.messages], newest.has_older) == (["1", "2"], True)
    assert ([row.text[0] for row in older.messages], older.has_older) == (["0"], False)
