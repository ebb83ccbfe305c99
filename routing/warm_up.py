"""What a process works out once the model for meaning has loaded, so that the first message need not."""

from django.db import connection

from agents.models import Role
from routing.instant.likeness import likest_role


def warm_up() -> None:
    try:
        likest_role("", dict(Role.objects.values_list("name", "keywords")))
    finally:
        connection.close()  # its thread ends here
