"""How likely each intent is for a masked sentence, by the weights that `bin/train_meaning.py` fits to examples/."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from chat.runtime.embeddings import embed
from routing.meaning.sentence import Sentence
from routing.meaning.words import HERE

if TYPE_CHECKING:  # training runs without a database
    from routing.models import Example

WEIGHTS = HERE / "weights.npz"
# From this cosine on, a sentence counts as another wording of one of the user's own examples.
ALIKE = 0.93

Odds = dict[str, float]


def odds_for(sentence: Sentence, own: Sequence["Example"]) -> Odds:
    """The user's own examples come first."""
    odds = odds_of(sentence.masked)
    taught = taught_word_for_word(sentence, own) or _taught_alike(sentence, own)
    return {intent: float(intent == taught) for intent in odds} if taught in odds else odds


def odds_of(masked: str) -> Odds:
    """Without the embedding model, it goes by the words alone, and is less often sure."""
    weights = _weights()
    intents = [str(intent) for intent in weights["intents"]]
    vector = embed(masked)
    columns = _columns()
    present = [columns[feature] for feature in features_of(masked) if feature in columns]
    if vector is None:
        scores = weights["alone"][present].sum(axis=0, dtype=np.float32) + weights["alone_bias"]
    else:
        scores = vector @ weights["meaning"] + weights["words"][present].sum(axis=0, dtype=np.float32) + weights["bias"]
    shares = np.exp(scores - scores.max())
    return dict(zip(intents, map(float, shares / shares.sum()), strict=True))


def features_of(masked: str) -> set[str]:
    """Words and pairs of words, which tell "stop it" from "stop it crashing" better than an embedding does."""
    words = masked.split()
    pairs = {f"{first} {second}" for first, second in pairwise(["^", *words, "$"])}
    return {*words, *pairs, f"#{min(len(words), 24) // 3}"}


def taught_word_for_word(sentence: Sentence, own: Sequence["Example"]) -> str | None:
    """The same words may be masked otherwise by now, as agents and their tasks change."""
    said = sentence.text.casefold()
    return next((one.intent for one in own if one.said.casefold() == said or one.masked == sentence.masked), None)


def _taught_alike(sentence: Sentence, own: Sequence["Example"]) -> str | None:
    vector = embed(sentence.masked)
    if vector is None:
        return None
    likeness = {float(vector @ np.frombuffer(one.vector, np.float32)): one.intent for one in own if one.vector}
    best = max(likeness, default=0)
    return likeness[best] if best >= ALIKE else None


@cache
def _weights() -> dict[str, NDArray[np.float32]]:
    with np.load(WEIGHTS) as file:
        return dict(file)


@cache
def _columns() -> dict[str, int]:
    return {feature: column for column, feature in enumerate(_weights()["features"].tobytes().decode().split("\n"))}
