"""The example sentences in examples/, and the words that they use."""

import hashlib
from collections.abc import Iterator
from functools import cache

from routing.instant.matching.words import Utterance
from routing.meaning.words import HERE

EXAMPLES = HERE / "examples"


def example_lines(intent: str = "*") -> Iterator[tuple[str, str]]:
    """Each with its intent, which is the file's name up to the first dot."""
    for file in sorted(EXAMPLES.glob(f"{intent}.*")):
        for line in file.read_text("utf-8").splitlines():
            yield file.name.partition(".")[0], line


def digest_of_examples() -> str:
    return hashlib.sha256(repr(list(example_lines())).encode()).hexdigest()


@cache
def vocabulary_of(intent: str = "*") -> frozenset[str]:
    written = {word for _, line in example_lines(intent) for word in line.lower().split()}
    return frozenset(word for one in written for word in Utterance(one).words)
