"""What a process works out once the model for meaning has loaded, so that the first message need not."""

from django.db import connection

from agents.models import Role
from routing.instant.likeness import likest_role
from routing.meaning.corpus import vocabulary_of
from routing.meaning.intents import odds_of


def warm_up() -> None:
    odds_of("")
    vocabulary_of()
    try:
        likest_role("", dict(Role.objects.values_list("name", "keywords")))
    finally:
        connection.close()  # its thread ends here
