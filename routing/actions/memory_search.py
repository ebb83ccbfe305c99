"""How a memory can match what was said: by the words that they share, or by meaning."""

import re
from collections.abc import Sequence

import numpy as np

from chat.runtime.embeddings import embed
from routing.instant.files import WORDS
from routing.models import Memory

COMMON = frozenset(
    """about after agent all also and any are but can could does for from had has have how into its just like make more
    not now one our out please run should some start tell than that the their them then there these they this use was
    what when where which who why will with would you your""".split()  # noqa: SIM905
)
SHORT_COMMON = frozenset(
    "a ah am an as at be by do eh er he hi i if in is it me my no of oh ok on or so to uh um up us vs we".split()  # noqa: SIM905
)
# "Go" is a language, except in "I go", "go through" and "go fix".
_GOING = re.compile(
    r"\b(?:i|we|you|they|let['’]s|can|should|will|must|never|always|please|just|now|then) go\b"
    r"|\bgo (?=(?:to|ahead|through|back|over|on|into|out|up|down|home|away|live|wrong|the|a)\b)"
    rf"|^go (?=(?:and|{'|'.join(sorted(WORDS['work']))}) (?:the|a|an|it|that|this|my|our)\b)"
)
# And it is one after all in "we use go on the server" and "from Go to Rust".
_GOLANG = re.compile(r"[a-z,] Go\b|\b(?:use|uses|using|prefer|like|write|in|with|from) go\b")
_CONTRACTED = re.compile(r"\w+n['’]t\b|['’](?:s|d|m|ll|re|ve)\b")


def terms(text: str) -> set[str]:
    """The words that tell texts apart, short ones such as "CI" and "C#" too."""
    text = text[:5000]
    plain = _CONTRACTED.sub(" ", _GOING.sub(" ", text.casefold()))
    found = re.findall(r"\w+(?:\+\+|#)?", plain)
    if _GOLANG.search(text):
        found.append("go")
    return {_singular(word) for word in found if word not in COMMON and word not in SHORT_COMMON}


def likeness(text: str, memories: Sequence[Memory], *, most_new: int | None = None) -> dict[Memory, float]:
    """Empty without the model. Up to `most_new` memories that lack a vector get one, and the rest are left out."""
    said = embed(text) if memories else None
    if said is None:
        return {}
    new = [memory for memory in memories if len(memory.vector) != said.nbytes][:most_new]
    for memory in new:
        memory.vector = vector_of(memory.text)
    Memory.objects.bulk_update(new, ["vector"], batch_size=100)
    known = [memory for memory in memories if len(memory.vector) == said.nbytes]
    return {memory: float(np.frombuffer(memory.vector, np.float32) @ said) for memory in known}


def vector_of(text: str) -> bytes:
    vector = embed(text)
    return b"" if vector is None else vector.tobytes()


def _singular(word: str) -> str:
    return word if len(word) < 3 or word.endswith("ss") else word.removesuffix("s")
