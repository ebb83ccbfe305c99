"""The sentence notation: `(a|b)` one of, `[a]` optional, `+` repeated, `<rule>`, `{slot}` and `,` for a pause."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from routing.instant.command import Scene
from routing.instant.matching.words import Utterance


class Fill(NamedTuple):
    """A slot's words. Several values mean that the words were ambiguous; none, that they are free text."""

    slot: str
    values: tuple[Any, ...]
    start: int
    end: int


Step = tuple[int, tuple[Fill, ...]]
Reader = Callable[[Utterance, int, Scene], Iterable[tuple[int, tuple[Any, ...]]]]


@dataclass
class Search:
    said: Utterance
    scene: Scene
    seen: dict[tuple["Node", int], list[Step]] = field(default_factory=dict)

    def match(self, node: "Node", at: int) -> list[Step]:
        """Every way in which the node can match from this word on."""
        if node.first is not None and self.said.word(at) not in node.first:
            return [(at, ())] if node.optional else []
        if (node, at) not in self.seen:
            self.seen[node, at] = node.match(self, at)
        return self.seen[node, at]


class Node:
    first: frozenset[str] | None = None  # the words it can begin with, where that is known
    optional = False

    def match(self, search: Search, at: int) -> list[Step]:
        raise NotImplementedError


def _first_of(nodes: Iterable[Node]) -> frozenset[str] | None:
    firsts = [node.first for node in nodes]
    if None in firsts:
        return None
    return frozenset(word for first in firsts for word in first or ())


class Literal(Node):
    def __init__(self, word: str) -> None:
        self.first = frozenset([word])

    def match(self, search: Search, at: int) -> list[Step]:
        return [(at + 1, ())]


class Pause(Node):
    def match(self, search: Search, at: int) -> list[Step]:
        return [(at, ())] if search.said.pause_at(at) else []


class Series(Node):
    def __init__(self, parts: list[Node]) -> None:
        self.parts = parts
        required = [index for index, part in enumerate(parts) if not part.optional]
        self.optional = not required
        self.first = _first_of(parts[: required[0] + 1] if required else parts)

    def match(self, search: Search, at: int) -> list[Step]:
        steps: list[Step] = [(at, ())]
        for part in self.parts:
            steps = [(end, fills + more) for start, fills in steps for end, more in search.match(part, start)]
            if not steps:
                break
            if len(steps) > 1:
                steps = list(dict.fromkeys(steps))
        return steps


class OneOf(Node):
    def __init__(self, options: list[Node], optional: bool = False) -> None:
        self.optional = optional or any(option.optional for option in options)
        self.first = _first_of(options)
        self.open = [option for option in options if option.first is None]
        self.by_word: dict[str, list[Node]] = {}
        for option in options:
            for word in option.first or ():
                self.by_word.setdefault(word, []).append(option)

    def match(self, search: Search, at: int) -> list[Step]:
        options = self.by_word.get(search.said.word(at), []) + self.open
        steps = [step for option in options for step in search.match(option, at)]
        return [*steps, (at, ())] if self.optional else steps


class Repeated(Node):
    MOST = 6

    def __init__(self, node: Node) -> None:
        self.node = node
        self.first = node.first
        self.optional = node.optional

    def match(self, search: Search, at: int) -> list[Step]:
        # One reading is kept per end, or a repeated slot would multiply the readings at every turn.
        reached = dict(search.match(self.node, at))
        latest = dict(reached)
        for _ in range(self.MOST - 1):
            latest = {
                end: fills + more
                for start, fills in latest.items()
                for end, more in search.match(self.node, start)
                if end not in reached
            }
            reached |= latest
        return list(reached.items())


class Slot(Node):
    def __init__(self, name: str, reader: Reader) -> None:
        self.name = name
        self.reader = reader

    def match(self, search: Search, at: int) -> list[Step]:
        if at >= len(search.said):
            return []
        found = self.reader(search.said, at, search.scene)
        return [(end, (Fill(self.name, values, at, end),)) for end, values in found]


class Valued(Node):
    """One entry of a list: its words fill the slot with a fixed value."""

    def __init__(self, slot: str, value: str, node: Node) -> None:
        self.slot = slot
        self.value = value
        self.node = node
        self.first = node.first

    def match(self, search: Search, at: int) -> list[Step]:
        steps = search.match(self.node, at)
        return [(end, (*fills, Fill(self.slot, (self.value,), at, end))) for end, fills in steps]


def parse(template: str, named: Callable[[str], Node]) -> Node:
    """`named` gives the node for a `<rule>` or a `{slot}`."""
    pieces = re.findall(r"<\w+>|\{\w+\}|[\w']+|\S", template)[::-1]
    return _group(pieces, named, closer=None)


_CLOSERS = {"(": ")", "[": "]"}


def _group(pieces: list[str], named: Callable[[str], Node], closer: str | None) -> Node:
    options: list[list[Node]] = [[]]
    while True:
        piece = pieces.pop() if pieces else None
        if piece == closer:
            break
        if piece is None or piece in ")]":
            raise ValueError("Unbalanced brackets")
        if piece == "|":
            options.append([])
        elif piece == "+":
            options[-1].append(Repeated(options[-1].pop()))
        elif piece in _CLOSERS:
            options[-1].append(_group(pieces, named, _CLOSERS[piece]))
        elif piece[0] in "<{":
            options[-1].append(named(piece))
        else:
            options[-1].append(Pause() if piece == "," else Literal(piece))
    nodes = [parts[0] if len(parts) == 1 else Series(parts) for parts in options]
    optional = closer == "]"
    if len(nodes) == 1 and not optional:
        return nodes[0]
    return OneOf(nodes, optional=optional)
