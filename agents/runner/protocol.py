"""What a hub and a machine say to each other."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

STREAMED = ("text", "thought", "break")  # the events that make up running text


class Wire(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)

    def dump(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True)


class RunnerError(Exception):
    """Something a machine could not do, as a sentence for the user."""

    def __init__(self, message: str, *, detail: str = "", remedy: str = "") -> None:
        super().__init__(message)
        self.detail, self.remedy = detail, remedy


class Image(Wire):
    mime_type: str
    data: str


class Checkout(Wire):
    """An agent's place in a repository. With no worktree it works in place."""

    id: str
    repository: str
    worktree: str = ""
    branch: str = ""
    target: str = ""  # the branch that it came from


class ChangedFile(Wire):
    path: str
    old_path: str = ""
    status: str = "changed"
    added: int = 0
    removed: int = 0
    binary: bool = False
    patch: str = ""
    cut: bool = False


class Changes(Wire):
    files: list[ChangedFile]
    tree: str


class Context(Wire):
    provider: str = ""
    directory: str = ""
    mode: str = ""
    model: str = ""
    checkout: Checkout | None = None
    resume: str = ""
    history: bool = False
    images: list[Image] = []
    connections: list[str] = []  # "*" stands for all
    stands_in: dict[str, str] = {}  # for the orchestrator's model: the `url` and `token` of the hub's MCP server
    arguments: dict[str, Any] = {}


class Work(Wire):
    """`prompt` and `open` are turns. Any other type is an errand, answered by one `result` event."""

    work_id: str
    type: str
    session_id: str = ""
    prompt: str = ""
    context: Context = Context()


class Event(Wire):
    work_id: str
    type: str
    content: Any = None
    seq: Annotated[int, Field(ge=0, lt=2**62)] | None = None


class Option(Wire):
    id: str
    label: str
    description: str = ""


class Diff(Wire):
    path: str
    patch: str


class ToolCall(Wire):
    id: str
    title: str = ""
    status: Literal["pending", "in_progress", "completed", "failed"] = "in_progress"
    kind: str = "other"
    is_mcp: bool = False
    command: str = ""
    input: str = ""
    output: str = ""
    exit_code: int | None = None
    paths: list[str] = []
    diffs: list[Diff] = []
    folder: str = ""  # where it runs, if the agent says
    deletes: list[str] = []
    moves: dict[str, str] = {}


class Part(Wire):
    """One simple command of a command line."""

    text: str
    prefix: str = ""  # the words that name its work, if a rule may cover them
    effect: Literal["none", "reads", "creates", "works"] = "works"
    concern: str = ""  # why it is not everyday work, to follow “It”


class Footprint(Wire):
    """What a request touches. Places inside the project are relative to it, and others are absolute."""

    kinds: list[str]
    folder: str = "."
    reads: list[str] = []
    writes: list[str] = []
    removes: list[str] = []
    links: dict[str, str] = {}  # where those of the places above lead that go through a link
    parts: list[Part] = []
    doubt: str = ""  # why it may touch more than this, to follow “It”


class PlanEntry(Wire):
    content: str
    status: str = "pending"


class Question(Wire):
    name: str
    label: str
    type: Literal["string", "number", "integer", "boolean", "array"] = "string"
    required: bool = False
    options: list[Option] = []


class Request(Wire):
    """A tool call that needs leave; or, with `choices` or `questions`, a decision that only a person can make."""

    id: str
    call: ToolCall
    inside_project: bool = False
    footprint: Footprint | None = None
    choices: list[Option] = []
    questions: list[Question] = []


class SessionInfo(Wire):
    id: str = ""
    mode: str = ""
    model: str = ""
    modes: list[Option] = []
    models: list[Option] = []
    commands: list[Option] = []
    can_steer: bool = False
    takes_images: bool = False


class Usage(Wire):
    used: int = 0
    size: int = 0
    cost: float | None = None
    currency: str = ""


class Ending(Wire):
    outcome: Literal["done", "stopped", "failed", "interrupted"] = "done"
    message: str = ""
    detail: str = ""
    remedy: str = ""
    reply: str = ""  # from a client that streams no text


class ProviderInfo(Wire):
    name: str
    label: str
    found: bool = True
    install: str = ""
    mode: str = ""
    modes: list[Option] = []
    asking_modes: list[str] | None = None  # None: every mode asks

    def asks(self, mode: str) -> bool:
        return self.asking_modes is None or (mode or self.mode) in self.asking_modes


class Site(Wire):
    """A folder that a machine has checked."""

    directory: str
    repository: str = ""  # its top folder
    branch: str = ""  # empty if it has no commit yet, or none is checked out


class Capabilities(Wire):
    full: bool = False  # it takes every type of work, and begins a turn only once `started` is accepted
    providers: list[ProviderInfo] = []
    roots: list[str] = []
    worktrees: str = ""  # the folder that holds them
    projects: list[str] = []
    connections: list[str] = []
    problem: str = ""

    @property
    def coding_agents(self) -> list[ProviderInfo]:
        return [provider for provider in self.providers if provider.found and provider.name != "shell"]
