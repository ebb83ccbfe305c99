"""Remembering, recalling and forgetting."""

from chat.actions import check_text
from chat.errors import NotFound, Refused
from routing.actions import memory
from routing.tools.phrases import listed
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
    user = caller.user
    found = (
        memory.about(user, topic, memory.topic_of(f"about the {topic}") or topic.lower())
        if topic
        else user.memories.order_by("-id")
    )
    texts = [one.text for one in found[:50]]
    nothing = f"I remember nothing about {topic}." if topic else "I haven't been asked to remember anything."
    return Outcome(
        f"You told me: {listed([f'“{text}”' for text in texts])}." if texts else nothing, {"memories": texts}
    )


@tool("memory")
def forget(caller: Caller, topic: Name) -> Outcome:
    """Forget what was remembered with all of these words."""
    if not (wanted := memory.words(topic)):
        raise Refused("Say what to forget, or use the Memory page.")
    found = [one for one in caller.user.memories.all() if wanted <= memory.words(one.text)]
    if not found:
        raise NotFound(f"I remember nothing about {topic}.")
    caller.user.memories.filter(pk__in=[one.pk for one in found]).delete()
    texts = [one.text for one in found]
    return Outcome(f"Forgotten: {listed([f'“{text}”' for text in texts])}.", {"forgotten": texts})
