"""Remembering, recalling and forgetting."""

import re

from chat.actions import check_text
from chat.errors import NotFound, Refused
from routing.actions import memory
from routing.actions.memory_search import terms, vector_of
from routing.models import Memory
from routing.tools.phrases import quoted_list
from routing.tools.registry import Caller, Name, Outcome, confirmation, tool

_AROUND_A_TOPIC = re.compile(
    r"^(?:(?:anything|everything|something|stuff) )?(?:about|regarding) | (?:stuff|things?|again)$", re.IGNORECASE
)


@tool("memory")
def remember(caller: Caller, text: Name) -> Outcome:
    """Keep a fact or a preference for later conversations."""
    text = check_text(text).strip()
    if not caller.user.memories.filter(text=text).exists():
        caller.user.memories.create(text=text, topic=memory.topic_of(text), vector=vector_of(text))
    return Outcome("I'll remember that.")


@tool("memory", read_only=True)
def recall(caller: Caller, topic: Name = "") -> Outcome:
    """What was remembered about a topic, or the newest of all."""
    topic = _bare(topic)
    if topic:
        category = memory.topic_of(f"about the {topic}") or topic.lower()
        found = memory.about(caller.user, topic, category)[:50]
        nothing = f"I remember nothing about {topic}."
    else:
        found = list(caller.user.memories.order_by("-id")[:50])
        nothing = "I haven't been asked to remember anything."
    texts = [one.text for one in found]
    say = f"You told me: {quoted_list(texts)}." if texts else nothing
    return Outcome(say, {"memories": texts})


@tool("memory")
def forget(caller: Caller, topic: Name) -> Outcome:
    """Forget what was remembered with all of these words."""
    topic = _bare(topic)
    wanted = terms(topic)
    if not wanted:
        raise Refused("Say what to forget, or use the Memory page.")
    memories = list(caller.user.memories.defer("vector"))
    if caller.confirmed:
        found = [one for one in memories if str(one.pk) == caller.confirmed]
    else:
        found = [one for one in memories if wanted <= terms(one.text)]
    if found:
        caller.user.memories.filter(pk__in=[one.pk for one in found]).delete()
        texts = [one.text for one in found]
        return Outcome(f"Forgotten: {quoted_list(texts)}.", {"forgotten": texts})
    # A program cannot answer a question, and a yes was for one memory only.
    closest = None if caller.is_sure else memory.closest_in_meaning(caller.user, topic)
    if not closest:
        raise NotFound(f"I remember nothing about {topic}.")
    return _read_back(closest, topic)


def _read_back(found: Memory, topic: str) -> Outcome:
    question = confirmation("forget", str(found.pk), topic=topic)
    return Outcome(
        f"You told me: {quoted_list([found.text])}. Shall I forget that?", {"forgotten": []}, question=question
    )


def _bare(topic: str) -> str:
    """Of "about the database stuff", "the database"."""
    return _AROUND_A_TOPIC.sub("", topic.strip().rstrip("?.!") or topic.strip())
