"""“What did I miss?”: all that needs the user, and then the news that has not reached them."""

from dataclasses import dataclass

from django.contrib.auth.models import User

from chat.actions import most_urgent_first, unheard_notices
from chat.models import Message
from chat.payloads import NoticeData
from routing.passages import Passage
from routing.tools.needs import Need, Want, needs_of
from routing.tools.quoting import Quote, quote_in

MOST_NOTICES = 5
LONGEST_PROBLEM = 200


@dataclass(frozen=True)
class Missed:
    text: str
    notices: list[Message]  # those that it tells
    passage: Passage | None


def missed_by(user: User) -> Missed:
    needs = needs_of(user, LONGEST_PROBLEM)
    unheard = most_urgent_first(unheard_notices(user))
    needed = {need.id for need in needs}
    of_needs = {_subject(notice): notice for notice in unheard if _subject(notice) in needed}
    news = [notice for notice in unheard if _subject(notice) not in needed]
    quotes = [_quote(need, of_needs.get(need.id)) for need in needs]
    quotes += map(quote_in, news[:MOST_NOTICES])
    last = _to_end_on(quotes)
    paragraphs = [quote.in_passing for quote in quotes if quote is not last]
    if news[MOST_NOTICES:]:
        paragraphs.append(f"There are {len(news) - MOST_NOTICES} more.")
    passage = None
    if last and last.passage:
        paragraphs.append(last.text)
        # After a request too, a yes could be meant for either.
        has_a_request = any(need.want == Want.APPROVAL for need in needs)
        passage = last.passage.without_the_question() if has_a_request else last.passage
    told = [notice for notice in unheard if notice not in news[MOST_NOTICES:]]
    return Missed("\n\n".join(paragraphs) or "You missed nothing.", told, passage)


def _subject(notice: Message) -> str:
    data = NoticeData.of(notice)
    return data.permission_id or data.turn_id


def _quote(need: Need, notice: Message | None) -> Quote:
    """The notice of a turn's end also tells what led up to it."""
    if notice and need.want != Want.APPROVAL:
        return quote_in(notice)
    return Quote(need.sentence, passage=need.passage)


def _to_end_on(quotes: list[Quote]) -> Quote | None:
    """The one that the user's next words can refer to."""
    questions = [quote for quote in quotes if quote.asks]
    if questions:
        return questions[0] if len(questions) == 1 else None
    return next((quote for quote in reversed(quotes) if quote.passage), None)
