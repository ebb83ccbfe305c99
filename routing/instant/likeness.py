"""Which role a message is most like in meaning, judged by each role's keywords and typical tasks."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from chat.runtime.embeddings import Vector, embed
from routing.instant import files

# How like a role a message must be, and by how much more than it is like the next role.
ALIKE = 0.3
LEAD = 0.03

_TASKS: dict[str, list[str]] = files.read("data/roles.yaml")


def likest_role(text: str, keywords: Mapping[str, Sequence[str]]) -> tuple[str, str] | None:
    """With its closest keyword or task. None if no role stands out, or the model is missing."""
    said = embed(text)
    if said is None:
        return None
    # A role that was left with no keywords is never guessed.
    examples = {role: (*terms, *_TASKS.get(role, ())) for role, terms in keywords.items() if terms}
    examples["general"] = tuple(_TASKS["general"])
    *others, (score, closest, role) = sorted((*_likeness(said, texts), role) for role, texts in examples.items())
    if role == "general" or score < ALIKE or score - others[-1][0] < LEAD:
        return None
    return role, closest


def _likeness(said: Vector, texts: tuple[str, ...]) -> tuple[float, str]:
    each, together = _vectors(texts)
    scores = each @ said
    return float(scores.max() + together @ said) / 2, texts[int(scores.argmax())]


@lru_cache(maxsize=256)
def _vectors(texts: tuple[str, ...]) -> tuple[Vector, Vector]:
    """Keyed by the words, so a role that is edited is embedded again."""
    each = np.array([embed(text) for text in texts])
    mean = each.mean(axis=0)
    return each, mean / np.linalg.norm(mean)
