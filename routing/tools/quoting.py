"""An agent's reply at a length that can be said: a part of it, word that there is more, and always its question."""

from dataclasses import dataclass, replace

from agents.policy.prose import introduced
from agents.policy.replies import EXCERPT, abridged, part_of, split_at_question
from chat import timeline
from chat.access import as_uuid
from chat.models import Kind, Message
from chat.payloads import NoticeData
from routing.passages import Passage

LONGEST_SEQUEL = 2000
GO_ON = "There is more. Say “go on” for the rest."
IN_ITS_CHAT = "The rest is in its chat."


@dataclass(frozen=True)
class Quote:
    opening: str
    question: str = ""  # if the opening does not hold it
    passage: Passage | None = None

    @property
    def asks(self) -> bool:
        return bool(self.passage and self.passage.asks)

    @property
    def text(self) -> str:
        return self._with(GO_ON)

    @property
    def in_passing(self) -> str:
        """Among other news, where “go on” would not mean this."""
        return self._with(IN_ITS_CHAT)

    def _with(self, about_the_rest: str) -> str:
        if not (self.passage and self.passage.rest):
            return "\n\n".join(filter(None, [self.opening, self.question]))
        question = introduced("It asks", self.question) if self.question else ""
        return "\n\n".join(filter(None, [self.opening, about_the_rest, question]))


def quote_of(reply: Message, lead: str = "", *, start: int = 0, longest: int = EXCERPT) -> Quote:
    """`lead` is what goes before a colon, as “Atlas said” does."""
    body, question = split_at_question(reply.text)
    part, rest = part_of(body, start, longest)
    if not (start or rest) and len(reply.text) <= longest:
        opening, apart = reply.text.strip(), ""
    else:
        opening, apart = (part, question) if part else (question, "")
    passage = Passage(agent=str(reply.conversation_id), message=str(reply.id), rest=rest, asks=bool(question))
    return Quote(introduced(lead, opening) if lead else opening, apart, passage if rest or question else None)


def quote_in(notice: Message, longest: int = EXCERPT) -> Quote:
    """A notice holds only the ends of a long reply, so this is made from the reply itself."""
    turn_id = as_uuid(NoticeData.of(notice).turn_id)
    reply = timeline.last_row(turn_id, Kind.ASSISTANT) if turn_id else None
    if not (reply and reply.text.strip()):
        return Quote(notice.text)
    lead, found, afterword = notice.text.partition(introduced("", abridged(reply.text)))
    if not found:
        return Quote(notice.text)
    quote = quote_of(reply, lead, longest=longest)
    return replace(quote, opening=quote.opening + afterword)
