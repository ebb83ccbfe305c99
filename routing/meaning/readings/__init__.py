"""From an intent to what it would do for one sentence. A new command is a tool, a file of examples and a row here."""

from collections.abc import Callable
from enum import Enum

from routing.context import Situation
from routing.meaning.reading import Reading
from routing.meaning.readings import agents, answers, corrections, landing, memory, reminders, starting
from routing.meaning.sentence import Sentence
from routing.meaning.targets import Nobody

Builder = Callable[[Sentence, Situation], list[Reading]]


class Risk(Enum):
    """What it costs to be wrong, as the chance that an intent needs before it is acted on."""

    READS = 0.5
    CHATS = 0.6
    ASKS_FIRST = 0.62
    KEEPS = 0.65
    ACTS = 0.8
    DELETES = 0.9


INTENTS: dict[str, tuple[Builder, Risk]] = {
    "status": (agents.status, Risk.READS),
    "last_reply": (agents.about_each("last_reply", "last_reply", reads=True), Risk.READS),
    "review": (agents.about_each("review", "review_changes", reads=True), Risk.READS),
    "usage": (agents.usage, Risk.READS),
    "open": (agents.open_page, Risk.READS),
    "stop": (agents.stop, Risk.ACTS),
    "close": (agents.about_each("close", "close_agent"), Risk.ASKS_FIRST),
    "merge": (landing.merge, Risk.ASKS_FIRST),
    "pull_request": (landing.pull_request, Risk.ASKS_FIRST),
    "commit": (landing.commit, Risk.ASKS_FIRST),
    "undo": (landing.undo, Risk.ASKS_FIRST),
    "redo": (landing.redo, Risk.ASKS_FIRST),
    "check": (landing.check, Risk.ACTS),
    "agent_mode": (agents.configure("agent_mode"), Risk.ACTS),
    "agent_model": (agents.configure("agent_model"), Risk.ACTS),
    "rename": (agents.rename, Risk.ACTS),
    "start": (starting.start, Risk.ACTS),
    "take_back": (corrections.take_back, Risk.ACTS),
    "redirect": (corrections.redirect, Risk.ACTS),
    "remember": (memory.remember, Risk.KEEPS),
    "recall": (memory.recall, Risk.READS),
    "forget": (memory.forget, Risk.DELETES),
    "remind": (reminders.remind, Risk.KEEPS),
    "cancel_schedule": (reminders.cancel, Risk.ACTS),
    "missed": (answers.as_if("what did I miss"), Risk.READS),
    "list_schedules": (answers.as_if("list my reminders"), Risk.READS),
    "list_projects": (answers.as_if("list my projects"), Risk.READS),
    "list_conversations": (answers.as_if("list my conversations"), Risk.READS),
    "time": (answers.time, Risk.READS),
    "date": (answers.date, Risk.READS),
    "help": (answers.as_if("help", "say what I can do"), Risk.READS),
    "repeat": (answers.as_if("say that again", "say that again"), Risk.READS),
    "greeting": (answers.as_if("hello"), Risk.CHATS),
    "how_are_you": (answers.as_if("how are you"), Risk.CHATS),
    "thanks": (answers.as_if("thanks"), Risk.CHATS),
    "goodbye": (answers.as_if("goodbye"), Risk.CHATS),
    "acknowledge": (answers.as_if("got it"), Risk.CHATS),
}


def readings_of(intent: str, sentence: Sentence, situation: Situation) -> list[Reading]:
    """Several are alternatives, the likeliest first. There are none if the sentence cannot mean that."""
    build, _ = INTENTS[intent]
    try:
        return build(sentence, situation)
    except Nobody as nobody:
        return [nobody.reading]
