"""What a reply asks the user, for their next message to answer.

The stored JSON has no tag: its keys tell the kinds apart.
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

    # Other programs may read a question as the dictionary that it is stored as.

    def __getitem__(self, key: str) -> Any:
        return self.as_json()[key]

    def __contains__(self, key: str) -> bool:
        return key in self.as_json()

    def __eq__(self, other: object) -> bool:
        return self.as_json() == other if isinstance(other, dict) else super().__eq__(other)

    def get(self, key: str, default: Any = None) -> Any:
        return self.as_json().get(key, default)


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

    @classmethod
    def of(cls, tool: str, mark: str = "", /, **arguments: Any) -> Self:
        call = PendingCall(tool=tool, arguments=arguments, mark=mark)
        return cls(confirm=call, choices=[Choice("Yes", "Yes"), Choice("No", "No")])


class LapsedConfirmation(BaseQuestion):
    """One that is too old, or was not seen or heard in full. A yes to it does nothing."""

    lapsed: bool


def _kind_of(stored: dict[str, Any]) -> QuestionKind:
    if stored.get("confirm"):
        return QuestionKind.CONFIRMATION
    if stored.get("lapsed"):
        return QuestionKind.LAPSED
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
)
NO_QUESTION = NoQuestion()
_FROM_JSON: TypeAdapter[Question] = TypeAdapter(Annotated[Question, Discriminator(_kind_of)])


def parse_question(value: Question | dict[str, Any] | None) -> Question:
    if isinstance(value, BaseQuestion):
        return value
    return _FROM_JSON.validate_python(value or {})


def question_in(models_reply: str) -> Question:
    """A model has no other way to mark a question in plain text."""
    return OpenQuestion(by_model=True) if "?" in models_reply else NO_QUESTION


class QuestionField:
    """An attribute that holds a `Question`, and can also be given one as JSON."""

    def __get__(self, instance: object, owner: type) -> Question:
        return getattr(instance, "_question", NO_QUESTION)

    def __set__(self, instance: object, value: Question | dict[str, Any]) -> None:
        vars(instance)["_question"] = parse_question(value)
