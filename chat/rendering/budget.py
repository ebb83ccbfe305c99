"""A bound on the work that a Markdown text may cause, in proportion to its length.

It counts steps and not seconds, so a text looks the same each time that it is drawn.
"""

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline

FREE_STEPS = 1000
STEPS_A_CHARACTER = 3
MOST_STEPS = 80_000
FREE_ADDRESSES = 10_000  # characters in the addresses and titles of links
ADDRESSES_A_CHARACTER = 4
DEEPEST = 40  # further down, the parser would drop text without a word
# The rules that read on line after line. Each asks, at every line, the rules that may end it.
READING_ON = ["paragraph", "reference", "blockquote", "list"]


class TooCostly(Exception):
    pass


class Budget:
    def __init__(self, length: int) -> None:
        self._steps = min(FREE_STEPS + STEPS_A_CHARACTER * length, MOST_STEPS)
        self._tokens = 0

    def step(self, tokens: int = 0) -> None:
        """`tokens` is how many have been made so far. A table's row or a run of stars can make thousands."""
        self._steps -= 1
        self._tokens = max(self._tokens, tokens)
        if self._tokens > self._steps:
            raise TooCostly


def bounded(parser: MarkdownIt) -> MarkdownIt:
    """A plugin. The parser then raises TooCostly rather than do more."""
    parser.core.ruler.before("block", "open_budget", _open)
    parser.block.ruler.before("table", "block_step", _block_step, {"alt": READING_ON})
    parser.inline.ruler.before("text", "inline_step", _inline_step)
    parser.core.ruler.push("addresses", _check_addresses)
    return parser


def _open(state: StateCore) -> None:
    state.env["budget"] = Budget(len(state.src))


def _block_step(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if state.level > DEEPEST:
        raise TooCostly
    state.env["budget"].step(len(state.tokens))
    return False


def _inline_step(state: StateInline, silent: bool) -> bool:
    state.env["budget"].step(len(state.tokens))
    return False


def _check_addresses(state: StateCore) -> None:
    """A reference is written once, and is copied into every link that names it."""
    links = (child for token in state.tokens for child in token.children or [] if child.type == "link_open")
    size = sum(len(str(value)) for link in links for value in link.attrs.values())
    if size > FREE_ADDRESSES + ADDRESSES_A_CHARACTER * len(state.src):
        raise TooCostly
