"""Undoing, checking and landing. Their wordings are close in meaning, so single words decide between them."""

import re

from routing.context import Situation
from routing.meaning.reading import Reading, calling
from routing.meaning.sentence import Sentence
from routing.meaning.targets import in_focus, targets_in

UNDOING = ("undo", "revert", "rollback", "unmerge", "uncommit")
FILE = re.compile(r"[\w./-]*\w\.[A-Za-z]\w{0,4}\b")
OTHER_WAY = re.compile(r"\b(?:main|master|develop)(?: branch)? (?:in ?to|with)\b")
UNCHECKED = re.compile(r"\b(?:skip|skipping|without|ignore|ignoring)(?: \w+){0,2} checks?\b")


def merge(sentence: Sentence, situation: Situation) -> list[Reading]:
    words = " ".join(sentence.said.words)
    is_on_the_forge = sentence.has("pr") or "pull request" in words
    is_only_a_push = sentence.has("push") and not sentence.has("merge", "main", "master")
    if sentence.has(*UNDOING) or is_on_the_forge or is_only_a_push or OTHER_WAY.search(words):
        return []
    terms = {"squash": sentence.has("squash", "squashed"), "skip_check": bool(UNCHECKED.search(words))}
    return _about_each("merge", "merge_changes", sentence, **{name: True for name, holds in terms.items() if holds})


def pull_request(sentence: Sentence, situation: Situation) -> list[Reading]:
    is_about_an_open_one = sentence.has("how", "status", "close") or sentence.said.word(0) == "merge"
    return [] if is_about_an_open_one else _about_each("pull_request", "open_pull_request", sentence)


def commit(sentence: Sentence, situation: Situation) -> list[Reading]:
    is_partial = FILE.search(sentence.text)
    return [] if sentence.has(*UNDOING) or is_partial else _about_each("commit", "commit_changes", sentence)


def undo(sentence: Sentence, situation: Situation) -> list[Reading]:
    files = FILE.findall(sentence.text)
    if len(files) > 1 or sentence.has("merge", "commit"):
        return []
    return _about_each("undo", "undo_turn", sentence, **({"path": files[0]} if files else {}))


def redo(sentence: Sentence, situation: Situation) -> list[Reading]:
    is_a_bare_undo = set(sentence.said.words) <= {"undo", "it", "that", "please"}
    return undo(sentence, situation) if is_a_bare_undo else _about_each("redo", "redo_turn", sentence)


def check(sentence: Sentence, situation: Situation) -> list[Reading]:
    """A plain “run the tests” is for the agent."""
    is_ours = sentence.has("check", "checks", "recheck", "yourself", "ourselves") or targets_in(sentence)
    return _about_each("check", "run_check", sentence) if is_ours else []


def _about_each(intent: str, tool: str, sentence: Sentence, **arguments: object) -> list[Reading]:
    targets = [one for one in targets_in(sentence) or in_focus(sentence, intent) if one.agents]
    return [calling(intent, tool, *(each | arguments for each in one.each), is_sure=one.is_sure) for one in targets]
