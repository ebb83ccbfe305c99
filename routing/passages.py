"""What the user was last told of an agent's reply, for “go on” and for an answer to refer to."""

import time
from typing import Self

from pydantic import BaseModel, ConfigDict, Field


class Passage(BaseModel):
    model_config = ConfigDict(frozen=True)

    agent: str
    message: str = ""  # the reply's row in the agent's chat
    rest: int = 0  # where the part that was left out begins, if one was
    asks: bool = False  # it ended on the agent's question
    told_at: float = Field(default_factory=time.time)

    def without_the_question(self) -> Self | None:
        return self.model_copy(update={"asks": False}) if self.rest else None
