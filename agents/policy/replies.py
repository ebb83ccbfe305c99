"""What an agent's reply comes to: how it begins, and the question that it ends on."""

import re

from agents.policy.prose import Form, Piece, open_fence, pieces_of

EXCERPT = 600
ENDING = 4000  # how far from the end a question is looked for
LONGEST_OPTION = 100
MOST_OPTIONS = 12
LONGEST_AFTERWORD = 300
LEEWAY = 1.25  # a part may be this much longer, rather than leave a few words over
LONG_CODE = "The code is in its chat."

ENDS_IN_A_MARK = re.compile(r"[?？؟](?:\s*\([^()]*\))?[^\w?？؟]*_*$")
HAS_A_MARK = re.compile(r"\w[\W_]{0,4}[?؟](?!\w)|？")
# Something follows a rhetorical question too, so one that is not last must be plainly put to the reader.
TO_THE_READER = re.compile(
    r"""\b(?:(?:would|do|did)\ you\ (?:\w+\ )?(?:like|want|prefer|rather|mean|need|have|agree|think)
      | (?:can|could|will|are)\ you | (?:should|shall|may|can)\ (?:i|we) | want\ me\ to | prefer | your\ (?:call|choice)
      | (?:ok|okay|fine|ready|safe)\ (?:to|if|with) | (?:sounds?|looks?)\ (?:good|right|ok) | go\ ahead)\b
      | ^\W*(?:which|should|shall|proceed|continue|is\ (?:that|this)|does\ (?:that|this))\b
      | ^\W*(?:what|where|who|when|how)\b.*\bshould\b | ^\W*(?:\w+\W+){1,4}or\ (?:\w+\W+){1,4}$""",
    re.IGNORECASE | re.VERBOSE,
)
RHETORICAL = re.compile(r"\W*(?:(?:so|but|and),? )?(?:why\b|how (?:do|can) (?:you|i|we) (?!want|prefer))", re.I)
REQUEST = re.compile(
    r"""\b(?:let\ me\ know|tell\ me)\ (?:which|whether|what|where|who|when|your|how\ (?:you|to|i|we))\b
      | (?<!\bto\ )\bplease\ (?:confirm|choose|pick|select|specify|clarify|advise|decide|provide|share)\b
      | ^\W*(?:pick|choose)\ (?:one|an\ option)\b | ^\W*(?:just\ )?(?:reply|answer)\ with\b
      | ^\W*(?:(?:would|do)\ you\ (?:like|want|prefer)|should\ i|shall\ i)\b.*:\W*$
      | \bi(?:'ll|\ will)?\ need\ (?:you\ to|your|to\ know)\b
      | \b(?:waiting\ for|wait\ for|awaiting)\ your\b""",
    re.IGNORECASE | re.VERBOSE,
)
# These close a finished task, and need no answer.
COURTESY = re.compile(
    r"\b(?:anything|something|what) else\b(?: (?:i|you|can|would|to)\b.*)?\W*$|\bany (?:other |more )?questions\b"
    r"|\bwhat you think\b|\byour thoughts\b",
    re.IGNORECASE,
)
ABOUT_QUESTIONS = re.compile(r"\b(?:questions?|clarif\w+|confirm|decide|decisions?|know|before i)\b", re.IGNORECASE)


def excerpt(text: str) -> str:
    text = text.strip()
    if len(text) <= EXCERPT:
        return text
    whole_words = text[:EXCERPT].rsplit(maxsplit=1)[0]
    return f"{whole_words}…"


def closing_question(reply: str) -> str:
    """With the options or the sentence that follow it. Empty if the reply asks nothing."""
    return split_at_question(reply)[1]


def split_at_question(reply: str) -> tuple[str, str]:
    """All that comes before the closing question, and that question. Only its options are ever shortened."""
    pieces = list(pieces_of(reply, max(0, len(reply) - ENDING)))
    first = _question_at(pieces)
    if first is None:
        return reply.rstrip(), ""
    start = pieces[first].start
    question = reply[start:].strip()
    if len(question) > EXCERPT:
        question = _in_short(reply, pieces[first:])
    return reply[:start].rstrip(), question


def abridged(reply: str) -> str:
    """Its beginning, and always its closing question."""
    if len(reply.strip()) <= EXCERPT:
        return reply.strip()
    body, question = split_at_question(reply)
    opening = excerpt(body)
    closed = f"{opening}\n{open_fence(opening)}".strip()
    return f"{closed}\n\n{question}".strip()


def part_of(text: str, start: int, longest: int) -> tuple[str, int]:
    """Whole sentences from `start` on, and where the rest begins. That is 0 if nothing is left."""
    if len(text) - start <= longest * LEEWAY:
        return text[start:].strip(), 0
    limit = start + longest
    end = start
    for piece in pieces_of(text, start):
        if piece.end <= limit:
            end = piece.end
        elif end - start > longest / 3:
            break
        elif piece.form == Form.CODE:
            part = f"{text[start:end].strip()}\n\n{LONG_CODE}".strip()
            return part, piece.end if text[piece.end :].strip() else 0
        else:
            space = text.rfind(" ", end + 1, limit)
            end = space if space > 0 else limit
            return f"{text[start:end].strip()}…", end
    else:
        return text[start:end].strip(), 0
    return text[start:end].strip(), end


def _question_at(pieces: list[Piece]) -> int | None:
    """After it may come options and then one sentence, or one sentence and then options."""
    at = len(pieces) - 1
    afterwords = 0
    while at >= 0:
        piece = pieces[at]
        if _asks(pieces, at):
            return _first_of_several(pieces, at)
        is_long = piece.form == Form.SENTENCE and len(piece.words) > LONGEST_AFTERWORD
        if piece.form == Form.HEADING or is_long:
            return None
        if piece.form == Form.SENTENCE and not piece.words.rstrip("*_ \r").endswith(":"):
            afterwords += 1
        if afterwords > 1:
            return None
        at -= 1
    return None


def _asks(pieces: list[Piece], at: int) -> bool:
    piece = pieces[at]
    words = " ".join(piece.words.replace("’", "'").split())
    is_last = at == len(pieces) - 1
    if COURTESY.search(words):
        return False
    if piece.form == Form.ITEM:
        return _asks_in_a_list(pieces, at)
    if piece.form == Form.SENTENCE and REQUEST.search(words):
        return True
    if not ENDS_IN_A_MARK.search(words):
        return False
    if is_last and piece.form == Form.SENTENCE:
        return True
    heads_prose = piece.form == Form.HEADING and not is_last and pieces[at + 1].form != Form.ITEM
    return bool(TO_THE_READER.search(words)) and not (RHETORICAL.match(words) or heads_prose)


def _asks_in_a_list(pieces: list[Piece], at: int) -> bool:
    words = pieces[at].words
    if not HAS_A_MARK.search(words) or words.lstrip().startswith("|"):
        return False
    lead = next((piece for piece in reversed(pieces[:at]) if piece.form != Form.ITEM), None)
    is_announced = lead is not None and ABOUT_QUESTIONS.search(lead.words)
    is_last_word = at == len(pieces) - 1 and ENDS_IN_A_MARK.search(words)
    return bool(is_announced or is_last_word or TO_THE_READER.search(words.lstrip("0123456789")))


def _first_of_several(pieces: list[Piece], at: int) -> int:
    """As in “Shall I merge it? Or wait?”, and in “Which one? 1. … 2. … Let me know which.”"""
    first = at
    for earlier in range(at - 1, -1, -1):
        piece = pieces[earlier]
        if piece.form == Form.ITEM:
            is_part = pieces[first].form == Form.ITEM or _asks(pieces, earlier)
            first = earlier if is_part else first
            continue
        is_next_to_it = earlier == first - 1 and piece.form == Form.SENTENCE
        leads_the_list = is_next_to_it and pieces[first].form == Form.ITEM and piece.words.rstrip("*_").endswith(":")
        if not (leads_the_list or _asks(pieces, earlier) or (is_next_to_it and ENDS_IN_A_MARK.search(piece.words))):
            break
        first = earlier
    return first


def _in_short(reply: str, pieces: list[Piece]) -> str:
    lines = []
    options = 0
    for piece in pieces:
        text = reply[piece.start : piece.end].strip()
        if piece.form in (Form.CODE, Form.QUOTE):
            lines.append("\n…\n")
        elif piece.form != Form.ITEM:
            lines.append(f"\n{text}\n")
        elif HAS_A_MARK.search(piece.words):
            lines.append(text)
        else:
            options += 1
            if options <= MOST_OPTIONS:
                lines.append(_option_in_short(text))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _option_in_short(text: str) -> str:
    line = " ".join(text.split())
    if len(line) <= LONGEST_OPTION:
        return line
    return f"{line[:LONGEST_OPTION].rsplit(maxsplit=1)[0]}…"
