"""Whom a message is addressed to, and what is left of it as the words to pass on."""

from dataclasses import dataclass

from routing.instant.matching.words import Utterance
from routing.instant.shell import is_a_program
from routing.meaning.mentions import Kind, Mention
from routing.meaning.sentence import Sentence
from routing.meaning.targets import is_left_out
from routing.meaning.words import FILLERS, WORDS, begins_a_clause, skip, text_of

VERBS = WORDS["telling"] | WORDS["causing"]
LEADS = FILLERS | WORDS["carriers"] | VERBS
CLOSERS = frozenset({"please", "thanks", "thank", "you", "okay"})


@dataclass(frozen=True)
class Address:
    mentions: list[Mention]
    message: str
    is_sure: bool = True


def address_of(sentence: Sentence) -> Address | None:
    by_pronoun = _to_a_pronoun(sentence)
    if by_pronoun and by_pronoun.message != sentence.text:
        return by_pronoun
    for place, mention in enumerate(sentence.mentions):
        refers_back = any(one.is_someone for one in sentence.mentions[:place]) and _is_them(sentence, mention)
        is_meant = mention.is_someone and not (refers_back or is_left_out(sentence, mention))
        found = _addressed(sentence, sentence.run_from(mention)) if is_meant else None
        if found:
            return found
    return by_pronoun or _to_an_unknown_word(sentence)


def opens_an_address(sentence: Sentence, at: int) -> bool:
    later = Sentence(text_of(sentence.said, at), sentence.scene)
    found = address_of(later)
    if not found or not found.mentions:
        return False
    first = found.mentions[0]
    has_words = found.mentions[-1].end < len(later.said)
    return has_words and skip(later.said, 0, LEADS) >= first.start and not _is_them(later, first)


def _is_them(sentence: Sentence, mention: Mention) -> bool:
    return sentence.said.words[mention.start : mention.end] == ["them"]


def _addressed(sentence: Sentence, run: list[Mention]) -> Address | None:
    said = sentence.said
    first = run[0]
    end = run[-1].end
    start = first.start
    while start and said.word(start - 1) in LEADS | {"agent", "both", "somebody", "someone"}:
        start -= 1
    start = next((at for at in range(start, first.start + 1) if begins_a_clause(said, at)), -1)
    if start < 0 or said.word(end) == "'s":
        return None
    lead = set(said.words[start : first.start])
    is_told = bool(lead & WORDS["telling"])
    is_last = skip(said, end, CLOSERS) == len(said)
    if not _is_spoken_to(said, first, end, lead, is_last=is_last):
        return None
    is_sure = first.kind != Kind.GROUP or said.word(end) in ("to", "that", "know") or not is_told
    is_sure &= not _is_them(sentence, first)  # it may be one agent
    if start == 0:
        message = text_of(said, _past_the_link(said, end, has_verb=bool(lead & VERBS)))
        return Address(run, message, is_sure) if message and not is_last else None
    return Address(run, text_of(said, 0, start) if is_last else sentence.text, is_sure)


def _is_spoken_to(said: Utterance, first: Mention, end: int, lead: set[str], *, is_last: bool) -> bool:
    following = said.word(end)
    is_ordered = following in WORDS["work"] | {"please"} or said.pause_at(end)
    if first.kind in (Kind.GROUP, Kind.HINT):
        # "Let everyone edit the page" and "both should be async" are about the code.
        words = set(said.words[first.start : end])
        is_of_agents = bool(words & {"agents", "agent", "you"})
        if lead & {"tell", "ask", "telling", "asking", "message", "ping"} or (following == "know" and "let" in lead):
            return True
        if lead & {"have", "get", "want", "need"} and not words & {"everything", "anything"} and words != {"them"}:
            return is_of_agents or following == "to" or following in WORDS["work"]
        is_people = is_of_agents or bool(words & {"everyone", "everybody"})
        return is_people and lead <= FILLERS and (is_ordered or (is_of_agents and following in WORDS["obliging"]))
    if first.kind == Kind.PROVIDER and not (lead & VERBS and said.word(first.start - 1) not in ("a", "the")):
        return lead <= FILLERS and (is_ordered or following in ("should", "needs", "must"))
    if lead & WORDS["telling"]:
        return True
    if lead & VERBS:
        return following not in ("is", "was") or said.pause_at(end)
    if is_last:
        return said.pause_at(first.start)
    is_obliged = following in WORDS["obliging"] - {"has", "had"} or said.words[end : end + 2] == ["has", "to"]
    if said.pause_at(end) or is_obliged:
        return True
    if first.kind != Kind.NAME:
        return is_ordered and said.word(end - 1) in ("one", "agent", "guy")
    is_a_question = said.word(end + 1) in ("you", "the", "there", "it", "that", "this") and following != "said"
    is_past = following.endswith("ed") and following not in WORDS["work"]
    is_reported = is_past or following in WORDS["reporting"] - {"just"}
    return (is_a_question and following in ("is", "did", "will", "would", "does")) or not is_reported


def _past_the_link(said: Utterance, at: int, *, has_verb: bool) -> int:
    """Passes over the words that join an addressee to the message, as in "know that" and "needs to"."""
    at = skip(said, at, WORDS["hesitations"])
    if said.pause_at(at):
        return at
    if said.word(at) == "know":
        at += 1
    if said.word(at) in ("should", "must") and said.word(at + 1) not in ("we", "i", "you", "the", "it", "not"):
        return at + 1
    if said.word(at) in ("needs", "need", "has", "ought") and said.word(at + 1) == "to":
        return at + 2
    is_link = said.word(at) == "to" or (said.word(at) == "that" and said.word(at + 1) in WORDS["subjects"])
    return at + 1 if is_link and has_verb else at


def _to_a_pronoun(sentence: Sentence) -> Address | None:
    """For whoever was mentioned before it, or with no mention for the agent in focus."""
    said = sentence.said
    for at in range(1, len(said)):
        if said.word(at) not in ("it", "him", "her", "them") or said.word(at - 1) not in ("tell", "ask"):
            continue
        message = text_of(said, _past_the_link(said, at + 1, has_verb=True))
        earlier = [one for one in sentence.mentions if one.end < at and one.kind != Kind.PROJECT][:1]
        if message and skip(said, 0, LEADS) >= at and said.word(at) != "them":
            return Address([], message)
        if message and earlier and earlier[0].agents and begins_a_clause(said, at - 1):
            is_all_there_is = skip(said, 0, FILLERS) == earlier[0].start and skip(said, earlier[0].end, LEADS) == at
            return Address(sentence.run_from(earlier[0]), message if is_all_there_is else sentence.text)
    return None


def _to_an_unknown_word(sentence: Sentence) -> Address | None:
    """As in "tell Zorro to…". "Tell webpack to…" is work."""
    said = sentence.said
    at = skip(said, 0, LEADS)
    verb = said.word(at - 1)
    if said.word(at) == "agent" and verb in VERBS:
        at += 1
    word = said.word(at)
    is_known = word in WORDS["common"] | WORDS["not_names"] | WORDS["work"] or is_a_program(word)
    if is_known or not word.isalpha() or sentence.mention_at(at):
        return None
    is_capital = said.text[said.tokens[at].start].isupper() or said.word(at - 1) == "agent"
    is_told = verb in ("tell", "ask") and said.word(at + 1) in {"to", "that"} | WORDS["asking"]
    is_caused = verb in ("have", "get", "let") and said.word(at + 1) in WORDS["work"] | {"to", "know"}
    if (is_told and not word.endswith("s")) or (is_capital and (is_told or is_caused)):
        stranger = Mention(Kind.STRANGER, at, at + 1, name=word.title())
        return Address([stranger], text_of(said, _past_the_link(said, at + 1, has_verb=True)))
    return None
