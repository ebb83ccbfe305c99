"""From what a message seems to mean to the command that serves it: an act, a read-back or a question back."""

from dataclasses import replace

from chat.models import Mode
from routing.context import Situation
from routing.instant import Call, Command
from routing.instant.command import Lesson
from routing.instant.matching.sentences import INTENTS as GRAMMAR
from routing.instant.understanding import is_small_talk
from routing.meaning import asking, delivery
from routing.meaning.addressing import address_of
from routing.meaning.chances import APPROVAL, NOT_FOR_US, chances_of
from routing.meaning.intents import taught_word_for_word
from routing.meaning.judging import Judgement, judge
from routing.meaning.mentions import Kind
from routing.meaning.mood import Mood, mood_of, wavers
from routing.meaning.reading import WORK, Reading, calling, label_of
from routing.meaning.readings import INTENTS, Risk, readings_of
from routing.meaning.sentence import Sentence
from routing.meaning.splitting import Series
from routing.tools import TOOLS

# From here on a guess goes without saying, and is not left to a model.
PLAIN = 0.85
FLAGS = {intent.name: intent.flags for intent in GRAMMAR} | {
    "usage": frozenset({"control", "read_only"}),
    "agent_mode": frozenset({"control"}),
    "agent_model": frozenset({"control"}),
    "rename": frozenset({"control"}),
}
# What they mean depends on the exchange before them, so they wait for it.
CORRECTIONS = ("take_back", "redirect")
LIKE_A_YES = ("always", "approve_all")  # as "every time" and "yes to both" are
LONGEST_SHORT_ANSWER = 3
SETTING_UP = ("close", "agent_mode", "agent_model")  # an agent cannot do these when it is told to
WORK_LABEL = "Work for an agent"
ASK_BY_THEMSELVES = ("merge_changes", "open_pull_request", "commit_changes")
READ_BACK = {"close_agent", "undo_turn", "redo_turn"}


def by_meaning(sentence: Sentence, situation: Situation, mode: str) -> Command | None:
    """None leaves the message to the model, or with no model to `delivery`."""
    has_a_model = situation.has_a_model_in(mode)
    if is_small_talk(sentence.text):
        return _to_the_questioner(sentence, situation) if situation.answers_an_agent and not has_a_model else None
    judgement = judge(sentence, situation, doubts=mode not in (Mode.QUICK, Mode.FULL))
    if judgement.intent == NOT_FOR_US:
        is_clear = judgement.chance >= PLAIN or not (has_a_model or situation.origin.heard)
        return Command(NOT_FOR_US, 1, guessed=True) if is_clear else None
    if has_a_model and not _is_instant_beside_a_model(judgement):
        return None
    if judgement.intent == APPROVAL:
        return Command("unclear", 4, control=True, guessed=True)
    if mode == Mode.FULL and not _is_managing(judgement.intent):
        judgement = _as_work(sentence, situation)
    if judgement.intent == WORK and judgement.only and judgement.only.intent == WORK:
        return None
    return serving(judgement, sentence)


def instead_of(exact: Command, sentence: Sentence, situation: Situation) -> Command | None:
    """The few sentences that match the grammar, and mean something else here."""
    recent = situation.recent
    is_free = not (situation.asked or situation.origin.heard or situation.origin.reply_to)
    nobody_waits = all(agent.state != "waiting" for agent in sentence.scene.agents)
    if exact.intent == "tell":
        return _not_for_the_agent(exact, sentence, situation)
    if exact.intent == "start":
        return _for_an_open_agent(exact, sentence, situation)
    if exact.intent not in ("yes", "no") or not is_free:
        return None
    if situation.answers_an_agent and nobody_waits:
        return _to_the_questioner(sentence, situation)
    if sentence.has("mind") and (recent.delivered_last or recent.kept):
        return serving(Judgement("take_back", 1, readings_of("take_back", sentence, situation)), sentence)
    return None


def for_the_questioner(sentence: Sentence, exact: Command | None, situation: Situation) -> Command | None:
    """Just after an agent's question was heard, all that is not plainly something else is its answer."""
    if not (situation.origin.spoken and situation.answers_an_agent):
        return None
    if exact:
        is_of_requests = sentence.has("approve", "allow", "request", "requests")
        is_an_answer = exact.intent in ("yes", "no") or (exact.intent in LIKE_A_YES and not is_of_requests)
        is_an_answer |= _only_stops_the_questioner(exact, situation)
    else:
        is_an_answer = is_small_talk(sentence.text) or not _is_something_else(sentence, situation)
    return _to_the_questioner(sentence, situation) if is_an_answer else None


def was_taught_as_work(text: str, situation: Situation) -> bool:
    return taught_word_for_word(Sentence(text, situation.scene), situation.examples) == WORK


def for_an_agent(sentence: Sentence, situation: Situation) -> Command:
    """Delivers the words as work. When the user has asked for that, they go somewhere whatever the doubts."""
    judgement = _as_work(sentence, situation)
    if not situation.origin.to_agent:
        return serving(judgement, sentence)
    reading = next((one for one in judgement.readings if one.calls), None) or delivery.to_the_focus(sentence, situation)
    return replace(command_for(reading), lesson=Lesson(sentence.text, sentence.masked, WORK, WORK_LABEL))


def _not_for_the_agent(exact: Command, sentence: Sentence, situation: Situation) -> Command | None:
    """As in "Atlas, stop right there", "Atlas, how is he doing?" and "Atlas, Juno, use tabs"."""
    address = address_of(sentence)
    if address and (len(address.mentions) > len(exact.calls) or wavers(sentence)):
        readings = [replace(reading, is_sure=False) for reading in delivery.deliveries(sentence, situation)]
        return serving(Judgement(WORK, 1, readings), sentence)
    if exact.calls and asking.agent_alone_in(Sentence(exact.calls[0].arguments["text"], sentence.scene)):
        return serving(Judgement(WORK, 1, [Reading("tell", exact.calls, is_sure=False)]), sentence)
    odds = chances_of(sentence, situation)
    intent = max(odds, key=odds.__getitem__)
    is_about_it = intent in ("status", "last_reply", "review") and sentence.has("he", "she")
    if odds[intent] < Risk.ACTS.value or not (intent in ("stop", *SETTING_UP) or is_about_it):
        return None
    if mood_of(sentence, intent) != Mood.ORDER:
        return None
    readings = readings_of(intent, sentence, situation)
    if intent in SETTING_UP:
        return serving(Judgement(intent, 1, [*readings, Reading("tell", exact.calls)], in_doubt=True), sentence)
    return serving(Judgement(intent, 1, readings), sentence)


def _for_an_open_agent(exact: Command, sentence: Sentence, situation: Situation) -> Command | None:
    """“Have Gemini write tests” may mean the one that is open."""
    address = None if sentence.of_kind(Kind.PROJECT) else address_of(sentence)
    if not (exact.calls and address and address.mentions and address.mentions[0].agents):
        return None
    if address.message == sentence.text:
        return None
    readings = [*delivery.deliveries(sentence, situation)[:2], Reading("start", exact.calls)]
    return serving(Judgement(WORK, 1, readings), sentence)


def _as_work(sentence: Sentence, situation: Situation) -> Judgement:
    return Judgement(WORK, 1, delivery.deliveries(sentence, situation))


def _is_something_else(sentence: Sentence, situation: Situation) -> bool:
    address = address_of(sentence)
    if address and address.mentions:
        return True
    judgement = judge(sentence, situation)
    if judgement.in_doubt or judgement.intent in (WORK, APPROVAL, *CORRECTIONS):
        return False
    if sentence.of_kind(Kind.NAME, Kind.DESCRIPTION):
        return True
    # With no agent named, "not yet", "all of them" and "leave it there" are likelier to be answers.
    if judgement.intent == "stop":
        return bool(sentence.of_kind(Kind.GROUP))
    if judgement.intent == "status":
        return len(sentence.said) > LONGEST_SHORT_ANSWER
    return judgement.intent not in ("start", "open", "help")


def _only_stops_the_questioner(exact: Command, situation: Situation) -> bool:
    """It has nothing to stop, so "cancel it" is about what it asked."""
    agent = next(agent for agent in situation.scene.agents if agent.id == situation.recent.questioner)
    return exact.calls == (Call("stop_agent", {"agent": agent.id}),) and not agent.can_be_stopped


def _to_the_questioner(sentence: Sentence, situation: Situation) -> Command:
    return command_for(calling("tell", "steer_agent", {"agent": situation.recent.questioner, "text": sentence.text}))


def serving(judgement: Judgement, sentence: Sentence) -> Command:
    scene = sentence.scene
    reading = judgement.only
    if not reading:
        lesson = {"said": sentence.text, "masked": sentence.masked} if judgement.in_doubt else {}
        return command_for(_asked(judgement.readings, sentence, **lesson))
    if _needs_a_read_back(reading):
        return command_for(asking.read_back(reading, scene))
    command = command_for(reading)
    if judgement.intent in CORRECTIONS:
        return replace(command, control=False, read_only=False)
    if reading.calls and judgement.chance < PLAIN and INTENTS.get(judgement.intent, (None, None))[1] == Risk.READS:
        return replace(command, answer=f"I took that as “{label_of(reading, scene)}”.")
    return command


def for_a_series(series: Series, sentence: Sentence) -> Command:
    whole = Reading("several", tuple(call for part in series.parts for call in part.calls))
    if whole.calls and (not series.is_sure or _needs_a_read_back(whole)):
        whole = asking.read_back(whole, sentence.scene)
    answers = [one.answer for one in (*series.parts, whole) if one.answer]
    return command_for(replace(whole, answer=" ".join(answers)))


def command_for(reading: Reading) -> Command:
    flags = frozenset() if reading.question else FLAGS.get(reading.intent, frozenset())
    untooled = 2 if reading.intent in ("time", "date") else 1
    tier = max((TOOLS[call.tool].tier for call in reading.calls), default=untooled)
    return Command(
        reading.intent,
        tier,
        reading.answer,
        reading.calls,
        read_only="read_only" in flags,
        control="control" in flags,
        question=reading.question,
        guessed=True,
    )


def _asked(readings: list[Reading], sentence: Sentence, **lesson: str) -> Reading:
    """A reading that only says what is unknown is no choice."""
    choices = [reading for reading in readings if reading.calls or reading.label]
    return asking.question_back(choices, sentence.scene, **lesson) if choices else readings[0]


def _needs_a_read_back(reading: Reading) -> bool:
    tools = [call.tool for call in reading.calls]
    is_covered = tools and tools[0] in ASK_BY_THEMSELVES and len(set(reading.agents)) == 1
    return tools.count("spawn_agent") > 1 or not (READ_BACK.isdisjoint(tools) or is_covered)


def _is_instant_beside_a_model(judgement: Judgement) -> bool:
    reading = judgement.only
    if not reading or judgement.chance < PLAIN or judgement.intent not in INTENTS or reading.intent not in INTENTS:
        return False
    return judgement.intent in ("stop", *CORRECTIONS) or INTENTS[judgement.intent][1] == Risk.READS


def _is_managing(intent: str) -> bool:
    return intent in (WORK, "start", *CORRECTIONS) or "control" in FLAGS.get(intent, ())
