"""Cutting a message that holds several commands, where each part has an addressee or a command of its own."""

from dataclasses import dataclass, replace
from itertools import pairwise

from routing.context import Situation
from routing.instant import Scene, understand
from routing.meaning.addressing import opens_an_address
from routing.meaning.chances import NOT_FOR_US
from routing.meaning.delivery import CONDITIONS
from routing.meaning.judging import judge
from routing.meaning.mentions import Kind
from routing.meaning.places import opening_project
from routing.meaning.reading import UNKNOWN_AGENT, UNKNOWN_PROJECT, WORK, Reading
from routing.meaning.sentence import Sentence
from routing.meaning.words import FILLERS, WORDS, skip, text_of

JOINERS = frozenset({"and", "then", "also", "plus", "but", "meanwhile"})
MOST_CLAUSES = 12
SECOND_THOUGHTS = ("wait", "sorry", "actually", "instead", "rather", "mean", "meant", "no")
STATING = (WORDS["pronouns"] - {"you"}) | {"because", "they", "there", "the"}
UNKNOWN = (UNKNOWN_AGENT, UNKNOWN_PROJECT)
WITH_FREE_TEXT = (*UNKNOWN, WORK, "tell", "start", "run", "remember", "remind")
# After words for an agent, only these can begin a command for us. "Check what Atlas changed" is still for the agent.
OURS = frozenset(
    {"stop", "close", "merge", "kill", "start", "spin", "launch", "remind", "set", "how", "what", "is", "has"}
)
ANSWERED = ("time", "date", "sum")
NOT_IN_A_SERIES = ("yes", "no", "approve", "reject", "always", "approve_all", "mixed_answer", "no_because", "repeat")


@dataclass(frozen=True)
class Series:
    parts: list[Reading]
    is_sure: bool  # of where it was cut


def series_in(sentence: Sentence, situation: Situation) -> Series | None:
    said = sentence.said
    cuts = _cuts(sentence)
    if not 0 < len(cuts) <= MOST_CLAUSES or any(mark in sentence.text for mark in '"“`'):
        return None
    if situation.origin.spoken and judge(sentence, situation).intent == NOT_FOR_US:
        return None
    start = 0
    scene = sentence.scene
    parts: list[Reading] = []
    is_sure = not sentence.has(*SECOND_THOUGHTS)
    for cut, following in pairwise([*cuts, len(said)]):
        if _is_a_preamble(said.words[start:cut]):
            start = start if parts else cut
            continue
        clause = Sentence(_part(sentence, cut, following), scene)
        is_addressed = opens_an_address(sentence, cut)
        is_placed = _is_placed(sentence, cut)
        if not (is_addressed or is_placed or _may_be_a_command(clause, is_joined=_is_joined(sentence, cut))):
            continue
        before = Sentence(_part(sentence, start, cut), scene)
        part = _reading(before, situation)
        if not part or not _stands_alone(part, before):
            continue
        if not (is_addressed or is_placed or _is_a_command_after(part, clause, situation)):
            continue
        if part.intent in WITH_FREE_TEXT:
            is_sure &= is_addressed and "then" not in said.words[cut - 1 : cut + 2]
        parts.append(part)
        scene = _after(part, scene)
        start = cut
    last = _reading(Sentence(_part(sentence, start, len(said)), scene), situation) if parts else None
    if not last:
        return None
    parts.append(last)
    told = [agent for part in parts if part.intent == "tell" for agent in part.agents]
    is_sure &= len(told) == len(set(told))
    return Series(parts, is_sure and all(part.is_sure and part.intent != WORK for part in parts))


def _cuts(sentence: Sentence) -> list[int]:
    """Where a clause begins, with its "and". Not inside a mention, or a list of them."""
    said = sentence.said
    inside: set[int] = set()
    for mention in sentence.mentions:
        run = sentence.run_from(mention) if mention.is_someone else [mention]
        if len(run) > 1 and opens_an_address(sentence, run[-1].start) and _ends_a_sentence(sentence, run[-1].start):
            run.pop()
        inside.update(range(mention.start + 1, run[-1].end))
    return [
        at
        for at in range(1, len(said))
        if (said.pause_at(at) or said.word(at) in JOINERS) and said.word(at - 1) not in JOINERS and at not in inside
    ]


def _ends_a_sentence(sentence: Sentence, at: int) -> bool:
    tokens = sentence.said.tokens
    return any(mark in sentence.text[tokens[at - 1].end : tokens[at].start] for mark in ".?!;\n")


def _is_joined(sentence: Sentence, at: int) -> bool:
    return sentence.said.word(at) in JOINERS or _ends_a_sentence(sentence, at)


def _part(sentence: Sentence, start: int, end: int) -> str:
    said = sentence.said
    start = min(skip(said, start, JOINERS | WORDS["hesitations"]), end - 1)
    while end > start + 1 and said.word(end - 1) in FILLERS and said.pause_at(end - 1):
        end -= 1
    return text_of(said, start, end)


def _is_a_preamble(words: list[str]) -> bool:
    """As in "Okay, three things"."""
    return (FILLERS | WORDS["numbers"] | WORDS["counting"]).issuperset(words)


def _is_placed(sentence: Sentence, at: int) -> bool:
    """Not in "a new agent, in shop, to fix the cart"."""
    project = opening_project(sentence, at)
    return bool(project and sentence.said.word(project.end) not in ("to", "for", "and", "called", "please"))


def _may_be_a_command(clause: Sentence, *, is_joined: bool) -> bool:
    first = skip(clause.said, 0, FILLERS)
    if clause.mention_at(first) or clause.said.word(first) in STATING | {"not"}:
        return False
    return (
        is_joined
        or clause.said.word(first) in WORDS["work"]
        or bool(clause.of_kind(Kind.NAME, Kind.DESCRIPTION, Kind.GROUP))
    )


def _is_a_command_after(part: Reading, clause: Sentence, situation: Situation) -> bool:
    verb = clause.said.word(skip(clause.said, 0, FILLERS))
    if part.intent in WITH_FREE_TEXT:
        is_named = clause.of_kind(Kind.NAME, Kind.DESCRIPTION) or clause.has("remind", "timer", "reminder", "agent")
        if not is_named or verb not in OURS:
            return False
    reading = _reading(Sentence(clause.text, _after(part, clause.scene)), situation)
    if not reading or _does_the_same(reading, part):
        return False
    if reading.intent == "status" and not (reading.agents or clause.has(*WORDS["asking"], "status", "update")):
        return bool(clause.mentions) or clause.text.endswith("?")  # and not "I have my hands full"
    if reading.intent == WORK:
        # In "stop Atlas and revert that", the second half must not be lost.
        return part.intent not in WITH_FREE_TEXT and verb in WORDS["work"]
    return reading.is_sure or verb in WORDS["managing"] or bool(clause.of_kind(Kind.NAME))


def _does_the_same(one: Reading, other: Reading) -> bool:
    return (one.calls, one.answer) == (other.calls, other.answer) or (
        one.intent == other.intent and one.agents == other.agents
    )


def _stands_alone(reading: Reading, part: Sentence) -> bool:
    """Words such as "the build is red" and "it's going in circles" only explain what follows."""
    first = part.said.word(skip(part.said, 0, FILLERS))
    if first in CONDITIONS | {"not"} and not part.text.endswith("?"):
        return False
    if reading.intent.startswith("list_") and len(part.said) <= 2 and first != "list":  # a heading, as "Reminders:" is
        return False
    if reading.intent != WORK:
        return reading.intent in WITH_FREE_TEXT or (reading.is_sure and not _is_a_remark(reading, part))
    opening = opening_project(part, 0)
    return first in WORDS["work"] or bool(opening and len(part.said) > opening.end + 1)


def _is_a_remark(reading: Reading, part: Sentence) -> bool:
    """“Nadia's work looks fine” is about her changes, and does not ask for them."""
    at = skip(part.said, 0, FILLERS)
    if reading.intent not in ("status", "review", "last_reply"):
        return part.said.word(at) in STATING
    is_asked = part.text.endswith("?") or part.has(*WORDS["asking"], "status")
    return not is_asked and (
        bool(part.mention_at(at)) or part.said.word(at) in STATING or part.has("is", "am", "looks")
    )


def _reading(part: Sentence, situation: Situation) -> Reading | None:
    """The likeliest, if it is a call or says that a name is unknown."""
    command = understand(part.text, part.scene)
    if command and not command.choices:
        is_fit = (command.calls or command.intent in ANSWERED) and command.intent not in NOT_IN_A_SERIES
        return Reading(command.intent, command.calls, command.answer) if is_fit else None
    origin = situation.origin.model_copy(update={"spoken": False})
    judgement = judge(part, replace(situation, origin=origin))
    first = next(iter(judgement.readings), None)
    if not first or first.intent == "redirect":
        return None
    if first.intent in UNKNOWN and judgement.only:
        problem = first.answer.partition(". ")[0].removesuffix(".")
        return Reading(first.intent, answer=f"{problem}.", is_sure=False)
    return replace(first, is_sure=bool(judgement.only)) if first.calls else None


def _after(part: Reading, scene: Scene) -> Scene:
    """What "it" and "there" mean in the next part."""
    project = part.calls[-1].arguments.get("directory") if part.calls else None
    return replace(
        scene,
        focus=part.agents[-1] if part.agents and part.intent != WORK else scene.focus,
        last_project=project if project in scene.projects else scene.last_project,
    )
