"""Remembering, recalling and forgetting."""

from chat.actions import check_text
from chat.errors import NotFound, Refused
from routing.actions import memory
from routing.tools.phrases import quoted_list
from routing.tools.registry import Caller, Name, Outcome, tool


@tool("memory")
def remember(caller: Caller, text: Name) -> Outcome:
    """Keep a fact or a preference for later conversations."""
    text = check_text(text).strip()
    if not caller.user.memories.filter(text=text).exists():
        caller.user.memories.create(text=text, topic=memory.topic_of(text))
    return Outcome("I'll remember that.")


@tool("memory", read_only=True)
def recall(caller: Caller, topic: Name = "") -> Outcome:
    """What was remembered about a topic, or the newest of all."""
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
    wanted = memory.words(topic)
    if not wanted:
        raise Refused("Say what to forget, or use the Memory page.")
    found = [one for one in caller.user.memories.all() if wanted <= memory.words(one.text)]
    if not found:
        raise NotFound(f"I remember nothing about {topic}.")
    caller.user.memories.filter(pk__in=[one.pk for one in found]).delete()
    texts = [one.text for one in found]
    return Outcome(f"Forgotten: {quoted_list(texts)}.", {"forgotten": texts})
