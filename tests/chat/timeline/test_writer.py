import asyncio
import time

import pytest
from django.contrib.auth.models import User

from chat.models import Conversation
from chat.timeline.writer import write, write_in_bulk

pytestmark = [pytest.mark.database, pytest.mark.django_db(transaction=True)]


def test_a_write_that_fails_takes_no_other_in_its_batch_with_it():
    owner = User.objects.create_user("someone")

    def create(titles):
        made = [Conversation.objects.create(owner=owner, title=title).title for title in titles]
        if "" in made:
            raise ValueError("No title")
        return made

    async def together():
        # While the first holds the writer, the others gather into one batch.
        jobs = [write(time.sleep, 0.1), *(write_in_bulk(create, title) for title in ("a", "", "b"))]
        return await asyncio.gather(*jobs, return_exceptions=True)

    assert [str(answer) for answer in asyncio.run(together())[1:]] == ["a", "No title", "b"]
    assert sorted(Conversation.objects.values_list("title", flat=True)) == ["a", "b"]
