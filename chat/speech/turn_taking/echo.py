"""Telling our own voice, come back through the microphone, from the user's."""

import re
from importlib.metadata import version

from rapidfuzz import fuzz
from text_to_num import alpha2digit

SHORT = 3
ALIKE = 85
# One of these among our own words is the user talking over us.
INTERRUPTIONS = {"stop", "wait", "no", "cancel", "quiet"}
# Intel Macs have text2num 2, as there is no wheel of 3 for them. It takes no threshold.
EVERY_NUMBER = {} if version("text2num").startswith("2.") else {"threshold": 0}


def is_echo(heard: str, recently_spoken: str) -> bool:
    words = _words(heard)
    spoken = _words(recently_spoken)
    if not words or not spoken:
        return False
    text = " ".join(words)
    source = " ".join(spoken)
    if len(words) <= SHORT:
        return f" {text} " in f" {source} "
    if INTERRUPTIONS.intersection(words).difference(spoken):
        return False
    # An echo may be any part of what we said, but it cannot hold more than that.
    likeness = fuzz.partial_ratio if len(text) < len(source) else fuzz.ratio
    return likeness(text, source) >= ALIKE


def _words(text: str) -> list[str]:
    without_apostrophes = re.sub(r"['’]", "", text.casefold())
    with_digits = alpha2digit(without_apostrophes, "en", **EVERY_NUMBER)
    return re.findall(r"[^\W_]+", with_digits)
