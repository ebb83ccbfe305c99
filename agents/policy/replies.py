"""What an agent's reply comes to: how it begins, and the question that it ends on."""

import re

EXCERPT = 600
SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|\n")


def excerpt(text: str) -> str:
    text = text.strip()
    if len(text) <= EXCERPT:
        return text
    whole_words = text[:EXCERPT].rsplit(maxsplit=1)[0]
    return f"{whole_words}…"


def closing_question(reply: str) -> str:
    """Empty if it asks nothing."""
    if not reply.rstrip("*_ \n").endswith("?"):
        return ""
    return SENTENCE_BREAK.split(reply[-2000:].strip())[-1]


def abridged(reply: str) -> str:
    """Its beginning, and always its closing question."""
    opening = excerpt(reply)
    question = closing_question(reply)
    return opening if question in opening else f"{opening}\n\n{question}"
