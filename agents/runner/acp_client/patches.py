"""An edit as a unified diff, for a bounded amount of work. It may be longer than need be, and is never untrue."""

from collections.abc import Iterator
from itertools import accumulate, takewhile
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein, Postfix, Prefix

from agents.runner.truncation import clip

CONTEXT = 3
MOST_LINES = 200_000
MOST_PAIRS = 25_000_000  # of lines to compare, which RapidFuzz does 64 at a time
MOST_NEAR_PAIRS = 100_000_000  # more, as these are not all kept in memory
SHOWN_LINES = 5000


class Change(NamedTuple):
    """The lines `old` give way to the lines `new`."""

    old: range
    new: range


def patch_of(old: str, new: str, limit: int) -> str:
    """Without the two lines that name the files. Whatever is left out to keep to `limit` characters is owned up to."""
    if old == new:
        return ""
    if max(old.count("\n"), new.count("\n")) > MOST_LINES:
        return f"[… too long to compare: {len(old):,} characters become {len(new):,} …]"
    before = old.splitlines()
    after = new.splitlines()
    lines = [line for hunk in _hunks(_changes(before, after)) for line in _lines(hunk, before, after)]
    return _shortened(lines, limit) if lines else "[… only the ends of lines change …]"


def _changes(before: list[str], after: list[str]) -> list[Change]:
    # Given lines, RapidFuzz would compare their hashes, and could take two for the same.
    numbers: dict[str, int] = {}
    old = [numbers.setdefault(line, len(numbers)) for line in before]
    new = [numbers.setdefault(line, len(numbers)) for line in after]
    start = Prefix.similarity(old, new)
    same_end = Postfix.similarity(old[start:], new[start:])
    old = old[start : len(old) - same_end]
    new = new[start : len(new) - same_end]
    return [
        Change(range(start + old_from, start + old_to), range(start + new_from, start + new_to))
        for tag, old_from, old_to, new_from, new_to in _steps(old, new)
        if tag != "equal"
    ]


def _steps(old: list[int], new: list[int]) -> list[tuple[str, int, int, int, int]]:
    if len(old) * len(new) <= MOST_PAIRS:
        return Indel.opcodes(old, new).as_list()
    # A long file with few changes needs only the pairs of lines that are near each other.
    reach = MOST_NEAR_PAIRS // max(len(old), len(new))
    distance = Levenshtein.distance(old, new, score_cutoff=reach)
    if distance <= reach:
        return Levenshtein.opcodes(old, new, score_hint=distance).as_list()
    return [("replace", 0, len(old), 0, len(new))]


def _hunks(changes: list[Change]) -> list[list[Change]]:
    hunks: list[list[Change]] = []
    for change in changes:
        if not hunks or change.old.start - hunks[-1][-1].old.stop > 2 * CONTEXT:
            hunks.append([change])
        elif change.old.start == hunks[-1][-1].old.stop:
            last = hunks[-1].pop()
            hunks[-1].append(Change(range(last.old.start, change.old.stop), range(last.new.start, change.new.stop)))
        else:
            hunks[-1].append(change)
    return hunks


def _lines(hunk: list[Change], before: list[str], after: list[str]) -> Iterator[str]:
    first, last = hunk[0], hunk[-1]
    leading = min(CONTEXT, first.old.start)
    trailing = min(CONTEXT, len(before) - last.old.stop)
    old = range(first.old.start - leading, last.old.stop + trailing)
    new = range(first.new.start - leading, last.new.stop + trailing)
    yield f"@@ -{_span(old)} +{_span(new)} @@"
    reached = old.start
    for change in hunk:
        yield from (f" {line}" for line in before[reached : change.old.start])
        yield from (f"-{before[number]}" for number in change.old)
        yield from (f"+{after[number]}" for number in change.new)
        reached = change.old.stop
    yield from (f" {line}" for line in before[reached : old.stop])


def _span(lines: range) -> str:
    first = lines.start + 1 if lines else lines.start
    return str(first) if len(lines) == 1 else f"{first},{len(lines)}"


def _shortened(lines: list[str], limit: int) -> str:
    """It is cut between lines, as the rest of a line could pass for one that is added, removed or kept."""
    if len(lines) <= SHOWN_LINES and sum(map(len, lines)) + len(lines) <= limit:
        return "\n".join(lines)
    head = _fitting(lines, limit // 2)
    tail = _fitting(lines[len(head) :][::-1], limit // 2)[::-1]
    signs = [line[0] for line in lines[len(head) : len(lines) - len(tail)]]
    note = f"[… {len(signs):,} lines left out: {signs.count('+'):,} added, {signs.count('-'):,} removed …]"
    return "\n".join([*head, note, *tail] if signs else [*head, *tail])


def _fitting(lines: list[str], room: int) -> list[str]:
    """The first few. A line that would take most of the room, as in a minified file, loses its middle."""
    longest = max(room // 2, 80)
    first = lines[: SHOWN_LINES // 2]
    clipped = [line if len(line) <= longest else clip(line, longest).replace("\n", " ") for line in first]
    sizes = accumulate(len(line) + 1 for line in clipped)
    return clipped[: len(list(takewhile(lambda size: size <= room, sizes)))]
