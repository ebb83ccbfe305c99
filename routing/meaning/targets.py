"""Which agents a command is about."""

from collections.abc import Callable
from dataclasses import dataclass

from routing.instant import KnownAgent, Scene
from routing.instant.matching.words import listed
from routing.meaning.corpus import vocabulary_of
from routing.meaning.mentions import Kind, Mention, is_like_a_name
from routing.meaning.reading import UNKNOWN_AGENT, Reading
from routing.meaning.sentence import Sentence
from routing.meaning.words import WORDS

Fits = Callable[[KnownAgent], bool]
BETWEEN = frozenset({"to", "for", "the", "in", "on"})
VAGUE = ("anything", "everything", "anyone", "them")
SPARED = frozenset({"can", "should", "stays", "keeps"})


@dataclass(frozen=True)
class Target:
    agents: tuple[KnownAgent, ...]
    is_sure: bool = True

    @property
    def each(self) -> list[dict[str, str]]:
        return [{"agent": agent.id} for agent in self.agents]


class Nobody(Exception):
    """The words name an agent that is not there."""

    def __init__(self, mention: Mention, scene: Scene) -> None:
        if mention.kind == Kind.STRANGER:
            problem = f"There is no agent called {mention.name}."
        elif mention.name:
            problem = f"No agent is open {'in' if mention.kind == Kind.PROJECT else 'with'} {mention.name}."
        else:
            problem = "No open agent fits that."
        names = [agent.name for agent in scene.agents]
        self.problem = problem
        self.reading = Reading(UNKNOWN_AGENT, answer=f"{problem} You have {listed(names) or 'none open'}.")


def targets_in(sentence: Sentence, fits: Fits = lambda _: True) -> list[Target]:
    """Several are alternatives. There are none if it names nobody."""
    meant = [mention for mention in sentence.mentions if not is_left_out(sentence, mention)]
    someone = [mention for mention in meant if mention.is_someone]
    # In "Atlas is in Juno's way, so stop Juno", it is the verb's object.
    objects = [one for one in someone if sentence.said.word(one.start - 1) in WORDS["managing"]]
    first = min(objects + someone, key=lambda mention: sentence.said.word(mention.start) in VAGUE, default=None)
    if first:
        return targets_of(sentence.run_from(first), sentence, fits)
    refuse_an_unknown_name(sentence)
    if not meant:
        return []
    return targets_of([max(meant, key=lambda mention: mention.end - mention.start)], sentence, fits)


def targets_of(run: list[Mention], sentence: Sentence, fits: Fits = lambda _: True) -> list[Target]:
    for mention in run:
        if not mention.agents:
            raise Nobody(mention, sentence.scene)
    is_sure = all(mention.is_sure for mention in run)
    if run[0].kind == Kind.GROUP:
        left_out = {agent for one in sentence.mentions if is_left_out(sentence, one) for agent in one.agents}
        return [Target(tuple(agent for agent in run[0].agents if agent not in left_out), is_sure)]
    candidates = [_narrowed(mention, sentence, fits) for mention in run]
    if len(run) == 1:
        return [Target((agent,), is_sure) for agent in candidates[0]]
    agents = tuple(dict.fromkeys(agents[0] for agents in candidates))
    return [Target(agents, is_sure and all(len(agents) == 1 for agents in candidates))]


def in_focus(sentence: Sentence, intent: str) -> list[Target]:
    """For a command that names nobody. A word that is new to us may have been meant as a name."""
    scene = sentence.scene
    agents = [agent for agent in scene.agents if agent.id == scene.focus]
    return [Target((agent,), is_familiar(sentence, intent)) for agent in agents]


def is_familiar(sentence: Sentence, intent: str) -> bool:
    return set(sentence.said.words) <= vocabulary_of(intent) | WORDS["hesitations"] | WORDS["openers"] | WORDS["common"]


def is_denied(sentence: Sentence, mention: Mention) -> bool:
    return sentence.said.word(mention.start - 1) == "not"


def is_left_out(sentence: Sentence, mention: Mention) -> bool:
    """As Juno is in "not Juno", "leave Juno" and "Juno can carry on"."""
    said = sentence.said
    before = mention.start - 1
    while said.word(before) in BETWEEN:
        before -= 1
    is_excluded = said.word(before) in WORDS["excluding"] and not said.pause_at(before + 1)
    if said.word(before) == "but":  # "everyone but Juno", and not "not Atlas but Juno"
        is_excluded = any(group.start < before <= group.end for group in sentence.of_kind(Kind.GROUP))
    is_spared = said.word(mention.end) in SPARED and said.word(mention.end + 1) in ("keep", "carry", "continue", "stay")
    has_company = any(other.agents and other is not mention for other in sentence.mentions)
    return has_company and (is_excluded or is_spared)


def _narrowed(mention: Mention, sentence: Sentence, fits: Fits) -> list[KnownAgent]:
    agents = list(mention.agents)
    for other in sentence.of_kind(Kind.PROJECT, Kind.TOPIC):
        agents = [agent for agent in agents if agent in other.agents] or agents
    agents = [agent for agent in agents if fits(agent)] or agents
    return sorted(agents, key=lambda agent: agent.id != sentence.scene.focus)


def refuse_an_unknown_name(sentence: Sentence) -> None:
    """In a command that names no agent, a rare word with a capital was probably meant to."""
    said = sentence.said
    mentioned = {at for mention in sentence.mentions for at in range(mention.start, mention.end)}
    for at in range(1, len(said)):
        is_an_owner = said.word(at + 1) == "'s" and said.word(at) not in vocabulary_of()
        if (
            (is_an_owner or is_like_a_name(said, at))
            and at not in mentioned
            and said.word(at - 1) not in ("to", "use", "using")
        ):
            raise Nobody(Mention(Kind.STRANGER, at, at + 1, name=said.word(at).title()), sentence.scene)
