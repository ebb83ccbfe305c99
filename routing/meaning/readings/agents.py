"""Commands that ask about an agent, or manage one."""

from collections.abc import Callable
from dataclasses import replace

from routing.context import Situation
from routing.instant.matching.words import Utterance, listed
from routing.meaning.mentions import Kind
from routing.meaning.reading import Reading, calling
from routing.meaning.sentence import Sentence
from routing.meaning.targets import (
    Target,
    in_focus,
    is_familiar,
    is_left_out,
    refuse_an_unknown_name,
    targets_in,
    targets_of,
)
from routing.meaning.words import FILLERS, WORDS, skip, text_of

Builder = Callable[[Sentence, Situation], list[Reading]]
PRONOUNS = ("it", "its", "he", "she", "him", "his", "her")
PAGES = {
    "settings": ("settings", "setting", "preferences", "options", "config", "configuration", "prefs"),
    "inbox": ("inbox", "approvals", "notifications", "requests"),
    "machines": ("machines",),
    "insights": ("insights", "stats", "statistics"),
    "memory": ("memory", "memories"),
    "chat": ("main", "home", "orchestrator", "back", "chat", "conversation"),
}
BEFORE_A_NAME = frozenset({"to", "as", "be", "called", "named", "name", "title", "is", "now", "by", "it", "him", "her"})
AFTER_A_NAME = frozenset({"from", "now", "on", "instead", "please", "going", "forward", "thanks", "then", "okay"})


def status(sentence: Sentence, situation: Situation) -> list[Reading]:
    is_of_all = bool(sentence.of_kind(Kind.GROUP)) and not sentence.has("both")
    if sentence.of_kind(Kind.NAME) and sentence.has("anything", "everything") and not sentence.has("else"):
        is_of_all = False  # "does Juno need anything?"
    has_nobody = any(not mention.agents for mention in sentence.of_kind(Kind.GROUP, Kind.HINT, Kind.DESCRIPTION))
    if is_of_all or has_nobody:
        return [calling("status", "agent_status")]
    targets = targets_in(sentence)
    if not targets and _is_about_the_focus(sentence):
        targets = in_focus(sentence, "status")
    return [calling("status", "agent_status", *(one for target in targets for one in target.each))]


def about_each(intent: str, tool: str, *, reads: bool = False) -> Builder:
    """What only reads names the agent in its answer, so a wrong guess shows and costs nothing."""

    def build(sentence: Sentence, situation: Situation) -> list[Reading]:
        targets = targets_in(sentence) or in_focus(sentence, intent)
        return [calling(intent, tool, *one.each, is_sure=reads or one.is_sure) for one in targets if one.agents]

    return build


def usage(sentence: Sentence, situation: Situation) -> list[Reading]:
    today = {"today": sentence.has("today", "morning", "afternoon", "tonight")}
    named = [mention for mention in sentence.mentions if mention.is_someone and mention.kind != Kind.GROUP]
    agents = [one for target in targets_in(sentence) for one in target.each] if named else []
    return [calling("usage", "spending", *(one | today for one in agents or [{}]))]


def open_page(sentence: Sentence, situation: Situation) -> list[Reading]:
    page = next((page for page, words in PAGES.items() if sentence.has(*words)), None)
    targets = [] if page not in (None, "chat") else targets_in(sentence)
    if not targets and page in (None, "chat") and sentence.has("its", "his", "her"):
        targets = in_focus(sentence, "open")
    if targets:
        agents = [agent for target in targets for agent in target.agents]
        return [calling("open", "open_page", {"page": "agent", "agent": agent.id}) for agent in agents]
    return [calling("open", "open_page", {"page": page})] if page else []


def stop(sentence: Sentence, situation: Situation) -> list[Reading]:
    scene = sentence.scene
    is_of_one = _only_complains_of_everything(sentence)
    targets = [] if is_of_one else targets_in(sentence, lambda agent: agent.can_be_stopped)
    if sentence.of_kind(Kind.GROUP) and not is_of_one:
        active = [agent for agent in scene.agents if agent.has_anything_to_stop]
        targets = [Target(tuple(one for one in target.agents if one in active), target.is_sure) for target in targets]
    elif not targets:
        active = [agent for agent in scene.agents if agent.can_be_stopped]
        busy = [agent for agent in active if agent.is_busy]
        meant = [agent for agent in busy if agent.id == scene.focus]
        # "Hold on" is not for an agent that nobody was speaking of.
        is_sure = is_familiar(sentence, "stop") and bool(meant or sentence.has(*WORDS["managing"]))
        targets = [Target((agent,), is_sure and agent.is_busy) for agent in meant or busy or active]
    hold = {"hold": _is_of_a_whole_group(sentence) and not is_of_one}
    readings = [
        calling("stop", "stop_agent", *(one | hold for one in target.each), is_sure=target.is_sure)
        for target in targets
        if target.agents
    ]
    return readings or [Reading("stop", answer="Nothing is running.", label="stop")]


def configure(intent: str) -> Builder:
    """The tool finds the mode or model among those that the agent offers."""

    def build(sentence: Sentence, situation: Situation) -> list[Reading]:
        said = sentence.said
        named = [mention for mention in sentence.mentions if mention.is_someone]
        # "Switch it to Gemini Pro" names a model.
        named = [one for one in named if one.kind != Kind.PROVIDER or said.word(one.start - 1) not in ("to", "use")]
        if not named:
            refuse_an_unknown_name(sentence)
        targets = targets_of(sentence.run_from(named[0]), sentence) if named else _by_pronoun(sentence, intent)
        wish = said.replacing(named[0].start, named[0].end, "it") if named else sentence.text
        readings = []
        for target in targets:
            each = [one | {"mode": wish, "model": wish} for one in target.each]
            label = f"switch the {intent.removeprefix('agent_')} of {listed([one.name for one in target.agents])}"
            readings.append(replace(calling(intent, "configure_agent", *each, is_sure=target.is_sure), label=label))
        return [reading for reading in readings if reading.agents]

    return build


def rename(sentence: Sentence, situation: Situation) -> list[Reading]:
    said = sentence.said
    named = [mention for mention in sentence.mentions if mention.is_someone and mention.agents]
    pronoun = next((at for at, word in enumerate(said.words) if word in PRONOUNS), None)
    if named:
        targets, after = targets_of(named[:1], sentence), named[0].end
    elif pronoun is not None:
        targets, after = _by_pronoun(sentence, "rename"), pronoun + 1
    else:
        targets_in(sentence)  # says so if it names a stranger
        return []
    if said.word(after) == "'s" and not sentence.has("name", "title", "label"):  # "rename Felix's branch"
        return []
    new = _new_name(said, after)
    kind = "title" if sentence.has("title", "retitle", "label") or len(new.split()) > 2 else "name"
    return [calling("rename", "rename_agent", one.each[0] | {kind: new}, is_sure=one.is_sure) for one in targets if new]


def _only_complains_of_everything(sentence: Sentence) -> bool:
    """As in "stop it, it is breaking everything"."""
    said = sentence.said
    someone = [one for one in sentence.mentions if one.is_someone]
    if len(someone) != 1 or said.words[someone[0].start : someone[0].end] != ["everything"]:
        return False
    at = someone[0].start
    return said.word(at - 1).endswith("ing") and said.word(at - 2) in ("is", "are", "keeps")


def _is_of_a_whole_group(sentence: Sentence) -> bool:
    """Not in "stop both", or in "stop Atlas, it is breaking everything"."""
    meant = [one for one in sentence.mentions if one.is_someone and not is_left_out(sentence, one)]
    return bool(meant) and all(one.kind == Kind.GROUP for one in meant) and not sentence.has("both")


def _by_pronoun(sentence: Sentence, intent: str) -> list[Target]:
    return [Target(one.agents, one.is_sure or sentence.has(*PRONOUNS)) for one in in_focus(sentence, intent)]


def _new_name(said: Utterance, at: int) -> str:
    start = skip(said, at, BEFORE_A_NAME | WORDS["renaming"] | WORDS["common"] | FILLERS)
    end = next((place for place in range(start + 1, len(said)) if said.pause_at(place)), len(said))
    while end > start and said.word(end - 1) in AFTER_A_NAME:
        end -= 1
    name = text_of(said, start, end).strip(" .!?\"'“”‘’")
    return name[:1].upper() + name[1:]


def _is_about_the_focus(sentence: Sentence) -> bool:
    """In "how is it going", "it" is everything."""
    words = sentence.said.words
    is_general = any(words[at : at + 2] in (["it", "going"], ["it", "all"]) for at in range(len(words)))
    return sentence.has(*PRONOUNS) and not is_general and not sentence.has("who", "anyone", "anybody", "everyone")
