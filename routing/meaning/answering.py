"""What a message does to a question of ours that is still open: it picks, declines, corrects, or leaves it."""

from dataclasses import replace

from routing.context import Situation
from routing.instant import Call, Command, understand
from routing.instant.command import Lesson
from routing.meaning import asking
from routing.meaning.addressing import address_of
from routing.meaning.commands import WORK_LABEL, command_for
from routing.meaning.judging import judge
from routing.meaning.mentions import Kind, Mention
from routing.meaning.mood import VERBS, Mood, mood_of
from routing.meaning.reading import WORK, Reading, aimed_at
from routing.meaning.readings import INTENTS, reminders
from routing.meaning.sentence import Sentence
from routing.meaning.targets import is_denied, is_left_out
from routing.meaning.words import FILLERS, WORDS
from routing.questions import Confirmation, PendingCall, ReadingQuestion, ReminderQuestion
from routing.tools import TOOLS

DECLINED = Command("decline", 1, "All right, I won't.")
AROUND_A_NEW_NAME = FILLERS | WORDS["correcting"] | {"not", "i", "it", "is", "to", "in", "for", "the", "make", "nah"}


def as_an_answer(sentence: Sentence, situation: Situation) -> Command | None:
    question = situation.asked
    if situation.origin.heard or not isinstance(question, ReadingQuestion | ReminderQuestion | Confirmation):
        return None
    exact = understand(sentence.text, sentence.scene)
    if isinstance(question, ReminderQuestion):
        return _for_a_reminder(question, sentence, situation, exact)
    if isinstance(question, Confirmation):
        is_ours = not (exact or question.by_model or question.confirm.answers_requests)
        return _instead_of([question.confirm, *question.then], sentence, situation) if is_ours else None
    is_yes = bool(exact and exact.intent == "yes")
    reading = asking.picked(sentence, question, is_yes=is_yes)
    if reading:
        return _for_a_pick(reading, question, sentence)
    if is_yes:
        return command_for(asking.once_more(question))
    return None if exact else _instead_of(question.readings[0].calls, sentence, situation)


def _for_a_pick(reading: Reading, question: ReadingQuestion, sentence: Sentence) -> Command:
    # After "Shall I send it to Juno? Or I can close Atlas", the word "Atlas" may mean to send it there.
    is_by_name = asking.agent_alone_in(sentence) and reading.intent != question.readings[0].intent
    if is_by_name and reading.calls and reading.intent in ("stop", "close"):
        return command_for(asking.read_back(reading, sentence.scene))
    intent = WORK if reading.intent == "tell" else reading.intent
    is_a_lesson = question.said and (intent in INTENTS or intent == WORK)
    label = WORK_LABEL if intent == WORK else reading.label
    lesson = Lesson(question.said, question.masked, intent, label) if is_a_lesson else None
    return replace(command_for(reading), lesson=lesson, control=False, read_only=False)


def _instead_of(offered: list[PendingCall], sentence: Sentence, situation: Situation) -> Command | None:
    """As in "hold on, no" and "no, not Felix, Milo"."""
    if len(sentence.said) > asking.LONGEST_ANSWER:
        return None
    calls = tuple(Call(call.tool, call.arguments) for call in offered)
    meant = _new_name(sentence)
    if not meant:
        return DECLINED if _declines(sentence) else None
    if meant.kind == Kind.PROJECT:
        corrected = aimed_at(calls, directory=situation.projects[meant.name])
    else:
        corrected = aimed_at(calls, agent=meant.agents[0].id)
    if not corrected or corrected == calls:
        return DECLINED if _declines(sentence) else None
    reading = Reading("several", corrected)
    # Words go where the user has just said. Any other effect was in doubt before, and still is.
    is_settled = all(call.tool == "steer_agent" or TOOLS[call.tool].read_only for call in corrected)
    return command_for(reading if is_settled else asking.read_back(reading, sentence.scene))


def _new_name(sentence: Sentence) -> Mention | None:
    """Of a message that is little more than one name."""
    mentioned = {at for mention in sentence.mentions for at in range(mention.start, mention.end)}
    around = {word for at, word in enumerate(sentence.said.words) if at not in mentioned}
    meant = [one for one in sentence.mentions if not is_left_out(sentence, one)]
    if len(meant) != 1 or not around <= AROUND_A_NEW_NAME or is_denied(sentence, meant[0]):
        return None
    is_one_agent = meant[0].kind in (Kind.NAME, Kind.DESCRIPTION) and len(meant[0].agents) == 1
    return meant[0] if meant[0].is_sure and (is_one_agent or meant[0].kind == Kind.PROJECT) else None


def _declines(sentence: Sentence) -> bool:
    names = {at for mention in sentence.of_kind(Kind.NAME) for at in range(mention.start, mention.end)}
    words = {word for at, word in enumerate(sentence.said.words) if at not in names}
    rest = words - FILLERS - WORDS["declining"] - WORDS["around_declining"]
    forbids = any(rest <= verbs and mood_of(sentence, intent) == Mood.DENIAL for intent, verbs in VERBS.items())
    return not words.isdisjoint(WORDS["declining"]) and (not rest or forbids)


def _for_a_reminder(
    question: ReminderQuestion, sentence: Sentence, situation: Situation, exact: Command | None
) -> Command | None:
    if (exact and exact.intent == "no") or _declines(sentence) or judge(sentence, situation).intent == "take_back":
        return DECLINED
    reading = None if exact or address_of(sentence) else reminders.completed(question, sentence, situation)
    return command_for(reading) if reading else None
