import pytest

from chat import timeline
from tests.support.desk import Desk

pytestmark = pytest.mark.database


@pytest.fixture
def page(client, desk):
    client.force_login(desk.owner)
    return client


def test_a_users_markup_stays_text_on_the_page(page, desk):
    timeline.add(desk.conversation.id, "user", "<img src=x onerror=alert(1)>")

    html = page.get("/").text

    assert "&lt;img src=x" in html and "<img src=x" not in html


def test_a_long_conversation_opens_at_its_end_and_its_export_has_everything(page, desk):
    for number in range(300):
        timeline.add(desk.conversation.id, "assistant", f"Reply {number}.")

    html = page.get("/").text
    export = page.get(f"/conversations/{desk.conversation.id}/export").getvalue().decode()

    assert "Reply 299." in html and "Reply 0." not in html
    assert "Reply 299." in export and "Reply 0." in export


def test_a_conversation_is_renamed_only_by_its_owner_and_not_to_nothing(page, desk):
    def rename(conversation, title):
        return page.post(f"/conversations/{conversation.id}/rename", {"title": title}).status_code

    statuses = [rename(Desk("stranger").conversation, "Mine"), rename(desk.conversation, " ")]

    assert (statuses, rename(desk.conversation, "Friday")) == ([404, 400], 204)
    desk.conversation.refresh_from_db()
    assert desk.conversation.title == "Friday"
