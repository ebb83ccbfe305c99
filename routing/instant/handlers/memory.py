from routing.instant.command import Command
from routing.instant.files import WORDS
from routing.instant.matching.sentences import Match
from routing.instant.matching.words import OVERFLOW


def holds_a_task(match: Match) -> bool:
    """Whether the free text goes on to ask for something, as in "…, so fix it", which storing it would drop."""
    said = match.said
    free = match.free
    if free is None:
        return False
    text = match.get("text")
    if OVERFLOW in match.free_words or "\n" in text or any(mark in text for mark in (". ", "? ", "! ", "; ")):
        return True
    for at in range(free.start + 1, free.end):
        begins_a_clause = said.pause_at(at) or said.word(at - 1) in WORDS["joiners"]
        # No list holds every verb, so the only second clause let through is a last word, as in "eggs and milk".
        ends_a_pair = at == free.end - 1 and said.word(at - 1) in ("and", "or")
        is_request = said.word(at) in WORDS["work"] | WORDS["requests"]
        if said.word(at) == "please" or (begins_a_clause and (is_request or not ends_a_pair)):
            return True
    return False


def _fact(match: Match) -> str | None:
    words = match.free_words
    if len(words) < 3 or words[0] in WORDS["asking"] | {"to"} or holds_a_task(match):
        return None
    # "Remember that bug?" asks a question, and "Can you remember that I like tabs?" does not.
    if match.said.text.rstrip().endswith("?") and match.said.word(0) not in ("can", "could", "will", "would"):
        return None
    is_statement = words[0] in ("i", "we") or not WORDS["stating"].isdisjoint(words[1:-1])
    return match.get("text").rstrip(".?!") if is_statement else None


def remember(match: Match) -> Command | None:
    # Without "that", "remember the tab that is open" would be a feature request.
    free = match.free
    introduced = free and (match.said.word(free.start - 1) == "that" or match.said.pause_at(free.start))
    if not introduced and match.free_words[0] not in ("i", "we", "my", "our"):
        return None
    fact = _fact(match)
    return match.call("remember", {"text": fact}) if fact else None


def forget(match: Match) -> Command | None:
    topic = match.get("topic") or _fact(match)
    # "Forget my last commit" asks to undo work.
    if match.get("topic") and "my" in match.said.words[:-1] and match.said.words[-1] in WORDS["undoable"]:
        return None
    return match.call("forget", {"topic": topic}) if topic else None
