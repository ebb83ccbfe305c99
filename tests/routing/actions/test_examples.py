import pytest
from django.contrib.auth.models import User

from routing.actions import examples

pytestmark = pytest.mark.database


def teach(owner, said, intent="status"):
    examples.learn(owner, said=said, masked=said, intent=intent, label="How the agents are doing")


def test_a_wording_is_listed_on_the_memory_page_and_deleted_there_by_its_owner_alone(stack, user):
    owner = User.objects.get(username=user.name)
    stranger = stack.user()
    teach(owner, "how goes <it>")
    delete = f"/examples/{owner.examples.get().pk}/delete"

    assert "how goes" not in stranger.http.get("/memory").text
    stranger.post(delete)
    page = user.http.get("/memory").text
    assert "how goes &lt;it&gt;" in page and "How the agents are doing" in page and delete in page

    user.post(delete)

    assert "how goes" not in user.http.get("/memory").text


def test_a_later_lesson_for_a_wording_replaces_the_earlier(desk):
    teach(desk.owner, "wrap it up", "stop")
    teach(desk.owner, "wrap it up", "close")

    assert desk.owner.examples.get().intent == "close"


def test_only_the_newest_are_kept(desk, monkeypatch):
    monkeypatch.setattr(examples, "MOST", 2)

    for said in ("one", "two", "three"):
        teach(desk.owner, said)

    assert {example.said for example in desk.owner.examples.all()} == {"two", "three"}


def test_a_wording_is_kept_with_no_model_but_not_when_it_is_empty_or_long(desk, without_meaning):
    for said in (" ", "word " * examples.LONGEST, "how goes it"):
        teach(desk.owner, said)

    assert desk.owner.examples.get().said == "how goes it"
