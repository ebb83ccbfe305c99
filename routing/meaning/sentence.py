"""A message's words, with whom and what they mention."""

from functools import cached_property

from routing.instant import Scene
from routing.instant.matching.templates import Search
from routing.instant.matching.words import Utterance
from routing.meaning.mentions import Kind, Mention, mentions_in
from routing.meaning.words import WORDS

# What the classifier sees in place of a mention, so that it learns wordings and not names.
MASKS = {
    Kind.NAME: "alex",
    Kind.DESCRIPTION: "alex",
    Kind.PROVIDER: "alex",
    Kind.STRANGER: "sam",
    Kind.PROJECT: "project",
    Kind.TOPIC: "feature",
}
STATING = ("is", "has", "was")


class Sentence:
    def __init__(self, text: str, scene: Scene) -> None:
        self.text = text
        self.scene = scene
        self.said = Utterance(text)
        self.search = Search(self.said, scene)

    @cached_property
    def mentions(self) -> list[Mention]:
        return mentions_in(self.search)

    @cached_property
    def masked(self) -> str:
        words = list(self.said.words)
        for mention in reversed(self.mentions):
            if mention.kind in MASKS:
                words[mention.start : mention.end] = [MASKS[mention.kind]]
        return " ".join(word for word in words if word not in WORDS["hesitations"])

    def of_kind(self, *kinds: Kind) -> list[Mention]:
        return [mention for mention in self.mentions if mention.kind in kinds]

    def mention_at(self, at: int) -> Mention | None:
        return next((mention for mention in self.mentions if mention.start == at), None)

    def run_from(self, first: Mention) -> list[Mention]:
        """As in "Atlas, Juno and Felix"."""
        run = [first]
        while True:
            end = run[-1].end
            if self.said.words[end : end + 2] == ["'s", "and"]:
                end += 1
            following = self.mention_at(end + 1 if self.said.word(end) in ("and", "&") else end)
            is_listed = following and following.kind in (Kind.NAME, Kind.DESCRIPTION, Kind.STRANGER)
            new_clause = STATING if end > run[-1].end else (*STATING, "'s", "can", "stays", "keeps")
            if not following or not is_listed or self.said.word(following.end) in new_clause:
                return run
            run.append(following)

    def has(self, *words: str) -> bool:
        return not set(words).isdisjoint(self.said.words)
