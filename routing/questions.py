"""What a reply asks the user, for their next message to answer.

An attribute named `question` holds it as JSON, which other programs read and write, and `asked` gives it typed.
The JSON has no tag: its keys tell the kinds apart.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Discriminator, Tag, TypeAdapter
from pydantic.alias_generators import to_camel

ANSWER_TOOL = "answer"  # answers agents' requests, and is in no registry, so that no model can call it


class QuestionKind(StrEnum):
    NONE = "none"
    OPEN = "open"
    CHOICE = "choice"
    PROJECT = "project"
    CONFIRMATION = "confirmation"
    LAPSED = "lapsed"
    READING = "reading"
    REMINDER = "reminder"


@dataclass(frozen=True)
class Choice:
    label: str
    text: str  # the message that picking it stands for


class PendingCall(BaseModel):
    """The call that a yes makes, as the person."""

    tool: str
    arguments: dict[str, Any] = {}
    mark: str = ""  # becomes the caller's `confirmed`

    @property
    def answers_requests(self) -> bool:
        return self.tool == ANSWER_TOOL

    @property
    def makes_a_rule(self) -> bool:
        return self.answers_requests and bool(self.arguments.get("rule"))


class BaseQuestion(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, extra="allow", frozen=True)

    choices: list[Choice] = []
    by_model: bool = False  # a plain yes or no then goes to the model
    text: str = ""  # its wording, when another process than the one that ran the tool writes the reply

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True, exclude_unset=True)


class NoQuestion(BaseQuestion):
    def __bool__(self) -> bool:
        return False


class OpenQuestion(BaseQuestion):
    """Answered in the user's own words."""


class ChoiceQuestion(BaseQuestion):
    """Answered by a button, or by saying its label."""


class ProjectQuestion(BaseQuestion):
    """Where to do a task. Any project answers it, whether or not it is among the choices."""

    task: str


class Confirmation(BaseQuestion):
    confirm: PendingCall
    then: list[PendingCall] = []  # made after it, if it succeeds

    @classmethod
    def of(cls, tool: str, mark: str = "", /, **arguments: Any) -> Self:
        call = PendingCall(tool=tool, arguments=arguments, mark=mark)
        return cls(confirm=call, choices=[Choice("Yes", "Yes"), Choice("No", "No")])


class LapsedConfirmation(BaseQuestion):
    """One that is too old, or was not seen or heard in full. A yes to it does nothing."""

    lapsed: bool


class OfferedReading(BaseModel):
    """What one choice does."""

    intent: str
    calls: list[PendingCall] = []
    answer: str = ""
    question: dict[str, Any] = {}


class ReadingQuestion(BaseQuestion):
    """What a message meant, with a reading for each choice."""

    readings: list[OfferedReading]
    leads: bool = False  # a yes picks the first
    said: str = ""  # the wording to learn, if its intent was in doubt
    masked: str = ""


class ReminderQuestion(BaseQuestion):
    """Asks for whichever of the two is empty."""

    when: str
    about: str


def _kind_of(stored: dict[str, Any]) -> QuestionKind:
    if stored.get("confirm"):
        return QuestionKind.CONFIRMATION
    if stored.get("lapsed"):
        return QuestionKind.LAPSED
    if stored.get("readings"):
        return QuestionKind.READING
    if "when" in stored and "about" in stored:
        return QuestionKind.REMINDER
    if stored.get("task"):
        return QuestionKind.PROJECT
    if stored.get("choices"):
        return QuestionKind.CHOICE
    return QuestionKind.OPEN if stored else QuestionKind.NONE


Question = (
    Annotated[NoQuestion, Tag(QuestionKind.NONE)]
    | Annotated[OpenQuestion, Tag(QuestionKind.OPEN)]
    | Annotated[ChoiceQuestion, Tag(QuestionKind.CHOICE)]
    | Annotated[ProjectQuestion, Tag(QuestionKind.PROJECT)]
    | Annotated[Confirmation, Tag(QuestionKind.CONFIRMATION)]
    | Annotated[LapsedConfirmation, Tag(QuestionKind.LAPSED)]
    | Annotated[ReadingQuestion, Tag(QuestionKind.READING)]
    | Annotated[ReminderQuestion, Tag(QuestionKind.REMINDER)]
)
NO_QUESTION = NoQuestion()
_FROM_JSON: TypeAdapter[Question] = TypeAdapter(Annotated[Question, Discriminator(_kind_of)])


def parse_question(stored: dict[str, Any] | None) -> Question:
    return _FROM_JSON.validate_python(stored) if stored else NO_QUESTION


def question_in(models_reply: str) -> Question:
    """A model has no other way to mark a question in plain text."""
    return OpenQuestion(by_model=True) if "?" in models_reply else NO_QUESTION
