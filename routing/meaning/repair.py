"""What is left of a message once its speaker's own corrections are made."""

from routing.instant import Scene
from routing.meaning.mentions import Kind, Mention
from routing.meaning.sentence import Sentence
from routing.meaning.words import FILLERS, WORDS, is_a_number, phrase_at, skip, text_of, values_of

CUES = WORDS["correcting"] | WORDS["hesitations"] | {"not", "excuse"}
LEADS = frozenset({"in", "on", "to", "for", "the", "it", "is", "that"})
CLOSERS = frozenset({"please", "instead", "sorry", "i", "mean", "meant", "to", "do", "it", "that", "rather"})
PRONOUNS = ("it", "he", "she", "him", "his", "her")
MOST_CORRECTIONS = 3


def repaired(text: str, scene: Scene) -> str:
    for _ in range(MOST_CORRECTIONS):
        sentence = Sentence(text, scene)
        if CUES.isdisjoint(sentence.said.words) or any(mark in text for mark in '"“`\n'):
            break
        attempts = (_corrected(sentence, at) or _stumbled(sentence, at) for at in range(1, len(sentence.said)))
        better = next(filter(None, attempts), None)
        if not better:
            break
        text = better
    return text


def is_called_off(sentence: Sentence) -> bool:
    """As in "tell Juno to drop the table, no, never mind"."""
    said = sentence.said
    for at in range(2, len(said)):
        end, _ = phrase_at(sentence.search, "<second_thoughts>", at)
        if end == len(said) and (said.pause_at(at) or end - at > 2):
            verb = said.word(skip(said, 0, FILLERS))
            is_an_order = verb in WORDS["work"] | WORDS["telling"] - {"undo", "revert", "take", "stop"}
            return is_an_order or any(mention.end <= at for mention in sentence.of_kind(Kind.NAME)[:1])
    return False


def _corrected(sentence: Sentence, at: int) -> str | None:
    said = sentence.said
    end, fills = phrase_at(sentence.search, "<correction>", at)
    retracts = _retracts(sentence, at, end)
    if end == len(said) or (end == at and not retracts):
        return None
    cues = [word for word in said.words[at:end] if word not in WORDS["hesitations"]]
    is_plain = retracts or len(cues) > 1 or bool(values_of(fills, "amend"))
    # Alone, "wait" and "no" are as likely to be part of the message.
    if not is_plain and said.word(at - 1) == "to":
        return None
    if is_a_number(said.word(at - 1)) and is_a_number(said.word(skip(said, end, frozenset({"at", "in"})))):
        return f"{text_of(said, 0, at - 1)} {text_of(said, skip(said, end, frozenset({'at', 'in'})))}"
    end = _past_a_denial(sentence, end)
    earlier = [mention for mention in sentence.mentions if mention.end <= at and mention.kind != Kind.TOPIC]
    lead_end = skip(said, end, LEADS | WORDS["telling"] | set(said.words[: earlier[-1].start] if earlier else ()))
    new = next((one for one in sentence.mentions if end <= one.start <= lead_end and one.kind != Kind.TOPIC), None)
    alike = [mention for mention in earlier if new and mention.is_someone == new.is_someone]
    if new and alike:
        return _swapped(sentence, alike[-1], new, at, end, is_plain=is_plain)
    return _begun_again(sentence, earlier, at, end) if is_plain else None


def _retracts(sentence: Sentence, at: int, end: int) -> bool:
    """Whether the name just said is denied, as in "ask Juno, sorry not Juno, Atlas"."""
    denied = sentence.mention_at(end + 1) if sentence.said.word(end) == "not" else None
    earlier = [mention for mention in sentence.of_kind(Kind.NAME) if mention.end <= at]
    return bool(denied and earlier and denied.agents == earlier[-1].agents)


def _stumbled(sentence: Sentence, at: int) -> str | None:
    """As in "ask Rufus, er, Monty"."""
    said = sentence.said
    end = skip(said, at, WORDS["hesitations"])
    if end == at:
        return None
    old = next((mention for mention in sentence.of_kind(Kind.NAME) if mention.end == at), None)
    new = sentence.mention_at(end)
    if not (old and new and new.kind == Kind.NAME) or said.word(new.end) in WORDS["reporting"]:
        return None
    return said.text[: said.tokens[old.start].start] + said.text[said.tokens[new.start].start :]


def _swapped(sentence: Sentence, old: Mention, new: Mention, at: int, end: int, *, is_plain: bool) -> str | None:
    said = sentence.said
    opening = said.text[: said.tokens[old.start].start]
    rest = _past_a_denial(sentence, new.end)
    name = _as_written(sentence, new)
    repeats_the_verb = not LEADS.issuperset(said.words[end : new.start])
    if skip(said, rest, CLOSERS) == len(said):
        changes_the_verb = not (LEADS | WORDS["telling"] | set(said.words[:at])).issuperset(said.words[end : new.start])
        if changes_the_verb:
            return text_of(said, end)
        return f"{opening}{name}{said.text[said.tokens[old.end - 1].end : said.tokens[at].start]}".rstrip(",;:—– ")
    was_cut_short = skip(said, old.end, WORDS["unfinished"] | {"'s", "2", "repo", "project"}) >= at
    is_about_it = said.word(new.end) in ("is", "has", "was", "did") and not is_plain
    if was_cut_short and not is_about_it:
        return f"{opening}{name}{said.text[said.tokens[rest - 1].end :]}"
    if is_plain and (repeats_the_verb or said.pause_at(new.end)):
        return text_of(said, end)
    return None


def _begun_again(sentence: Sentence, earlier: list[Mention], at: int, end: int) -> str | None:
    """As in "stop Atlas, no wait, close it". Inside a message for an agent, the agent reads the correction itself."""
    said = sentence.said
    if not earlier or not earlier[-1].is_someone or skip(said, earlier[-1].end, WORDS["unfinished"]) < at:
        return None
    later = [one for one in sentence.of_kind(Kind.NAME, Kind.DESCRIPTION) if one.start >= end]
    if later:
        return text_of(said, end)
    pronoun = next((place for place in range(end, len(said)) if said.word(place) in PRONOUNS), None)
    is_addressed = earlier[-1].start == 0 or said.word(earlier[-1].start - 1) in WORDS["telling"]
    name = _as_written(sentence, earlier[-1])
    if is_addressed:
        return None
    if pronoun is None:
        return f"{text_of(said, end).rstrip('.!?')} for {name}" if "instead" in said.words[end:] else None
    verb = " is" if said.word(pronoun + 1) == "is" and said.tokens[pronoun].end == said.tokens[pronoun + 1].end else ""
    verb = "'s" if said.word(pronoun) == "his" else verb
    return said.replacing(pronoun, pronoun + 1, name + verb)[said.tokens[end].start :]


def _as_written(sentence: Sentence, mention: Mention) -> str:
    tokens = sentence.said.tokens
    return sentence.text[tokens[mention.start].start : tokens[mention.end - 1].end]


def _past_a_denial(sentence: Sentence, at: int) -> int:
    """Passes over "not Juno"."""
    denied = sentence.mention_at(skip(sentence.said, at + 1, frozenset({"in", "to"})))
    return denied.end if denied and sentence.said.word(at) == "not" else at
