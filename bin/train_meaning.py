"""Fits routing/meaning/weights.npz to the examples beside it: .venv/bin/python bin/train_meaning.py"""

import os
import random
import re
from datetime import datetime

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from chat.runtime import embeddings
from routing.instant import KnownAgent, Scene
from routing.meaning import corpus, intents
from routing.meaning.sentence import Sentence

TASKS = (
    "search page", "password reset", "database migration", "flaky test", "payment flow", "image upload", "memory leak",
    "release notes", "caching", "signup form", "csv export", "docker build", "refactor", "translation", "pagination",
    "email templates", "auth bug", "dashboard", "upgrade", "notifications",
)  # fmt: skip
OPENINGS = ("okay", "so", "hey", "right", "and", "oh", "all right", "yeah", "okay so", "well", "actually", "now")
GREETINGS = ("hi", "morning")
CHATS = ("greeting", "how_are_you", "thanks", "goodbye", "acknowledge")
ENDINGS = ("please", "then", "now", "okay", "yeah")
# Against the length of 1 that an embedding has.
WORD_WEIGHT = 0.3
FREEDOM = 15.0


def wordings(line: str, intent: str, chance: random.Random) -> set[str]:
    """The line as it is, and with another task and something that people add, each as the classifier sees it."""
    opening = chance.choice(OPENINGS if intent in CHATS else OPENINGS + GREETINGS)
    extra = f"{opening} {line}" if chance.random() < 0.75 else f"{line} {chance.choice(ENDINGS)}"
    found = set()
    for wording in (line, extra):
        task = chance.choice(TASKS)
        # Work is often about an agent's task too, and must not look like a question about it.
        nouns = re.findall(r"(?<=\bthe )[a-z]+(?: (?!(?:is|to|in|on|of|and|for|when|so|if)\b)[a-z]+)?", wording)
        title = chance.choice(nouns) if intent in ("work", "not_for_us") and nouns and chance.random() < 0.12 else ""
        title = task if "{task}" in line else title
        agent = KnownAgent("1", "Atlas", "claude", "shop", "working", title, title)
        scene = Scene(datetime.min, [agent], ["shop"], ["claude", "codex", "gemini", "opencode"])
        is_stranger = wording is extra and intent != "not_for_us" and chance.random() < 0.15
        filled = wording.replace("{agent}", "Bob" if is_stranger else "Atlas").replace("{project}", "shop")
        found.add(Sentence(filled.replace("{task}", task), scene).masked)
    return found


def training_set() -> list[tuple[str, str]]:
    lines = corpus.example_lines()
    return sorted({(intent, one) for intent, line in lines for one in wordings(line, intent, random.Random(line))})


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "voicedev.settings")
    embeddings.fetch()
    labels, sentences = zip(*training_set(), strict=True)
    counter = CountVectorizer(analyzer=intents.features_of, min_df=3)
    words = counter.fit_transform(sentences) * WORD_WEIGHT
    vectors = np.array([embeddings.embed(sentence) for sentence in sentences])
    both = LogisticRegression(C=FREEDOM, max_iter=1000).fit(sparse.hstack([vectors, words]).tocsr(), labels)
    alone = LogisticRegression(C=FREEDOM, max_iter=1000).fit(words, labels)
    meaning, beside = np.split(both.coef_.T, [vectors.shape[1]])
    np.savez_compressed(
        intents.WEIGHTS,
        digest=corpus.digest_of_examples(),
        intents=both.classes_,
        features=np.frombuffer("\n".join(counter.get_feature_names_out()).encode(), np.uint8),
        meaning=meaning.astype(np.float32),
        words=(beside * WORD_WEIGHT).astype(np.float16),
        bias=both.intercept_.astype(np.float32),
        alone=(alone.coef_.T * WORD_WEIGHT).astype(np.float16),
        alone_bias=alone.intercept_.astype(np.float32),
    )


if __name__ == "__main__":
    main()
