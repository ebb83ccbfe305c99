"""What the user asked to be remembered, and the slice of context that goes to an agent with a task."""

import re

from django.contrib.auth.models import User

from agents.models import Role
from chat.models import Conversation, Kind, Status
from routing.instant.classifier import classify
from routing.models import Memory

MOST = 8
COMMON = frozenset(
    """about after agent all also and any are but can could does for from had has have how into its just like make more
    not now one our out please run should some start tell than that the their them then there these they this use was
    what when where which who why will with would you your""".split()  # noqa: SIM905
)


def topic_of(text: str) -> str:
    found = classify(text, dict(Role.objects.values_list("name", "keywords")))
    if found.confidence == "ambiguous" or found.category == "casual":
        return ""
    return found.category


def words(text: str) -> set[str]:
    found = re.findall(r"\w{3,}", text[:5000].casefold())
    return {word.removesuffix("s") for word in found if word not in COMMON}


def about(user: User, text: str, topic: str) -> list[Memory]:
    """Those that share a word or a topic with the text, the closest first."""
    wanted = words(text)
    scores: dict[Memory, int] = {}
    for memory in user.memories.order_by("-id"):
        score = 2 * len(wanted & words(memory.text))
        if topic and memory.topic == topic:
            score += 1
        if score:
            scores[memory] = score
    return sorted(scores, key=lambda memory: -scores[memory])


def bearing_on(user: User, text: str, topic: str) -> list[str]:
    return [memory.text for memory in about(user, text, topic)[:MOST]]


def context_for(conversation: Conversation, task: str, project: str, given: str) -> str:
    """Memories and recent remarks that bear on the task. Never the whole conversation."""
    wanted = words(task) - words(project)
    said = conversation.messages.filter(kind=Kind.USER, status=Status.DONE).order_by("-position")
    remarks = said.filter(exchange__handler="orchestrator", exchange__tier=1)
    recent = remarks.values_list("text", flat=True)[:6]
    related = [text[:500] for text in recent if len(wanted & words(text)) >= 2]
    parts = {
        "Context": [given] if given else [],
        "The user asked to remember": bearing_on(conversation.owner, f"{task} {project}", topic_of(task)),
        "The user said earlier": related[:2],
    }
    return "\n".join(f"{label}: {line}" for label, lines in parts.items() for line in lines)
