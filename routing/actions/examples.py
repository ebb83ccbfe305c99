"""The user's own examples: wordings whose meaning they have had to explain."""

from django.contrib.auth.models import User
from django.db import transaction

from chat.utils.parsing import storable
from routing.actions.memory_search import vector_of

MOST = 300
LONGEST = 300


def learn(user: User, *, said: str, masked: str, intent: str, label: str) -> None:
    """A later lesson for the same `masked` replaces the earlier one, and has a new id."""
    if not masked.strip() or max(len(said), len(masked)) > LONGEST:
        return
    masked = storable(masked)
    vector = vector_of(masked)
    with transaction.atomic():
        # Two lessons at once would both find nothing to replace.
        User.objects.select_for_update(no_key=True).get(pk=user.pk)
        user.examples.filter(masked=masked).delete()
        user.examples.create(
            said=storable(said),
            masked=masked,
            intent=intent,
            label=storable(label),
            vector=vector,
        )
        oldest = user.examples.order_by("-id").values_list("id", flat=True)[MOST:]
        user.examples.filter(pk__in=list(oldest)).delete()
