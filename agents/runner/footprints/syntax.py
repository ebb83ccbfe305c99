"""A shell command as a row of simple commands with literal words. Any other syntax is `Unreadable`."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

BASH = Language(tree_sitter_bash.language())
LONGEST = 10_000  # below the protocol's COMMAND_LIMIT, so that a clipped command is never parsed
GROUPS = ("program", "list", "pipeline", "redirected_statement", "command", "command_name")
WORDS = ("word", "number", "string", "raw_string", "concatenation", "simple_expansion")
EXPANSIONS = ("expansion", "command_substitution", "process_substitution", "arithmetic_expansion")
OPERATORS = ("&&", "||", "|", ";")
NOT_FOLLOWED = {
    "&": "leaves a job in the background",
    "heredoc_redirect": "feeds a program inline text",
    "herestring_redirect": "feeds a program inline text",
}
UNKNOWN_SYNTAX = "uses shell syntax that cannot be checked"
COMPUTED = "has a part that is worked out only when it runs"

QUOTED = r"""'[^']*' | \\[^\n] | "(?: [^"\\$`] | \\[^\n] | \$(?=["|)?/\s]) )*" """
# The only expansion that passes is `$?`, which is a number.
LITERAL = re.compile(rf"""(?: {QUOTED} | [^\s'"\\$`;&|<>()] | \$(?=\?|\Z) )+""", re.VERBOSE)
# Braces make several words of one, and zsh reads `=name` as the path of a program.
MULTIPLIED = re.compile(r"^(?>.*?\{)(?>.*?(,|\.\.)).*\}|^=\w", re.DOTALL)
# How Claude Code writes a commit message. The text is kept plain, as shells disagree on where it would otherwise end.
QUOTED_TEXT = re.compile(r'''"\$\(cat <<'EOF'\n((?:[^"$`\\()]|\([\w .,:#/-]*\))*)\nEOF\n *\)"''')


class Unreadable(Exception):
    """Its text follows “It”."""


@dataclass
class Word:
    text: str
    is_pattern: bool = False


@dataclass
class Simple:
    follows: str
    is_piped: bool = False
    settings: list[str] = field(default_factory=list)  # each NAME=value
    words: list[Word] = field(default_factory=list)
    inputs: list[Word] = field(default_factory=list)
    outputs: list[Word] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not (self.settings or self.words or self.inputs or self.outputs)

    @property
    def text(self) -> str:
        return " ".join([*self.settings, *(word.text for word in self.words)])


def parse(command: str) -> list[Simple]:
    if len(command) > LONGEST:
        raise Unreadable("is too long to check")
    if not re.sub("[\t\n]", "", command).isprintable():
        raise Unreadable("holds characters that cannot be seen")
    source = command.encode()
    root = Parser(BASH).parse(source).root_node
    if root.has_error:
        raise Unreadable(UNKNOWN_SYNTAX)
    simples = [Simple(";")]
    for token, gap in _with_gaps(source, list(_tokens(root))):
        if "\n" in gap and not simples[-1].is_empty:
            simples.append(Simple(";"))
        if token.type in OPERATORS:
            is_pipe = token.type == "|"
            if is_pipe:
                simples[-1].is_piped = True
            simples.append(Simple(token.type, is_piped=is_pipe))
        elif token.type != "comment":
            _add(simples[-1], token)
    simples = [simple for simple in simples if simple != Simple(";")]
    if not simples or not all(simple.words for simple in simples):
        raise Unreadable(UNKNOWN_SYNTAX)
    return simples


def _tokens(root: Node) -> Iterator[Node]:
    left = [root]
    while left:
        node = left.pop()
        if node.type in GROUPS:
            left += reversed(node.children)
        else:
            yield node


def _with_gaps(source: bytes, tokens: list[Node]) -> Iterator[tuple[Node, str]]:
    """The parser forgives some things that a shell reads otherwise, and they show between its tokens."""
    ends = [0, *(token.end_byte for token in tokens)]
    starts = [*(token.start_byte for token in tokens), len(source)]
    gaps = [source[end:start].decode() for end, start in zip(ends, starts, strict=True)]
    # A line may be continued between words, but not inside one.
    gaps = [gap.replace(" \\\n", " ") for gap in gaps]
    if any(gap.strip(" \t\n") for gap in gaps):
        raise Unreadable(UNKNOWN_SYNTAX)
    for (before, token), gap in zip(pairwise(tokens), gaps[1:], strict=False):
        may_touch = before.type in OPERATORS or token.type in OPERATORS or _text(token)[:1] in "<>"
        if not (gap or may_touch):
            raise Unreadable(UNKNOWN_SYNTAX)
    return zip(tokens, gaps, strict=False)


def _add(simple: Simple, token: Node) -> None:
    if token.type == "variable_assignment" and not simple.words:
        simple.settings.append(_word(token).text)
    elif token.type == "file_redirect":
        _redirect(simple, token)
    elif token.type in WORDS:
        simple.words.append(_word(token))
    elif token.type in EXPANSIONS:
        raise Unreadable(COMPUTED)
    else:
        raise Unreadable(NOT_FOLLOWED.get(token.type, UNKNOWN_SYNTAX))


def _redirect(simple: Simple, token: Node) -> None:
    text = _text(token)
    if re.fullmatch(r"[12]?>&[12]|(&|[12]?)>>? ?/dev/null|< ?/dev/null", text):
        return
    redirect = re.fullmatch(r"(<|(?:&|[12]?)>>?) *(\S.*)", text)
    targets = token.children_by_field_name("destination")
    if not redirect or [_text(target) for target in targets] != [redirect[2]]:
        raise Unreadable(UNKNOWN_SYNTAX)
    file = _word(targets[0])
    if redirect[1] == "<":
        simple.inputs.append(file)
    else:
        simple.outputs.append(file)


def _word(token: Node) -> Word:
    text = _text(token)
    quoted = QUOTED_TEXT.fullmatch(text)
    if quoted and "EOF" not in quoted[1]:
        return Word(quoted[1])
    unquoted = re.sub(QUOTED, "_", text, flags=re.VERBOSE)
    if not LITERAL.fullmatch(text) or MULTIPLIED.search(unquoted) or "**" in unquoted:
        raise Unreadable(COMPUTED)
    has_wildcard = bool(re.search(r"[*\[]|(?<!\$)\?", unquoted))
    return Word(shlex.split(text)[0], is_pattern=has_wildcard)


def _text(node: Node) -> str:
    return (node.text or b"").decode()
