"""What the user asked to be remembered, and the slice of context that goes to an agent with a task."""

import re

from django.contrib.auth.models import User

from agents.models import Role
from chat.models import Conversation, Kind, Status
from routing.actions.memory_search import COMMON, likeness, terms
from routing.instant.classifier import by_keywords
from routing.models import Memory

MOST = 8
# How alike in meaning a memory must be to a topic that is asked for, and to a task or a message that it would go with.
RECALLED = 0.4
VOLUNTEERED = 0.45
# One that is this much less alike than the closest is about something else.
BEHIND = 0.1
# A message waits for no more than so many old memories to be embedded.
MOST_NEW = 20


def topic_of(text: str) -> str:
    """By keywords alone: a guess from meaning would tie every fact about code to every task."""
    found = by_keywords(text, dict(Role.objects.values_list("name", "keywords")))
    if found.confidence == "ambiguous" or found.category == "casual":
        return ""
    return found.category


def words(text: str) -> set[str]:
    found = re.findall(r"\w{3,}", text[:5000].casefold())
    return {word.removesuffix("s") for word in found if word not in COMMON}


def about(user: User, text: str, topic: str) -> list[Memory]:
    """Those that share a word, a topic or their meaning with the text, the closest first."""
    memories = list(user.memories.order_by("-id"))
    wanted = terms(text)
    alike = _alike(likeness(text, memories), RECALLED) if wanted else {}
    return _ranked(memories, wanted, topic, alike)


def bearing_on(user: User, text: str, topic: str) -> list[str]:
    """As `about`, but stricter, since nobody asked for them."""
    memories = list(user.memories.order_by("-id"))
    wanted = {term for term in terms(text) if len(term) > 2 or not term.isdigit()}
    alike = _alike(likeness(text, memories, most_new=MOST_NEW), VOLUNTEERED) if wanted else {}
    return [memory.text for memory in _ranked(memories, wanted, topic, alike)[:MOST]]


def closest_in_meaning(user: User, text: str) -> Memory | None:
    alike = _alike(likeness(text, list(user.memories.order_by("-id"))), RECALLED)
    return max(alike, key=lambda memory: alike[memory], default=None)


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


def _alike(scores: dict[Memory, float], least: float) -> dict[Memory, float]:
    least = max(least, max(scores.values(), default=0) - BEHIND)
    return {memory: score for memory, score in scores.items() if score >= least}


def _ranked(memories: list[Memory], wanted: set[str], topic: str, alike: dict[Memory, float]) -> list[Memory]:
    scores: dict[Memory, float] = {}
    for memory in memories:
        score = 2 * len(wanted & terms(memory.text)) + 2 * alike.get(memory, 0)
        if topic and memory.topic == topic:
            score += 1
        if score:
            scores[memory] = score
    return sorted(scores, key=lambda memory: -scores[memory])
