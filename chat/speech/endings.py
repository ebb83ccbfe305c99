"""Whether a transcript stops in the middle of a sentence."""

import re

DANGLING = set(
    """
    a an the my your our their its every each whose another
    and or but nor so because although unless until whether if while whereas than then plus also
    to of for with from into onto at by as about between without within via towards toward upon during against
    i we they he she i'm i'll i'd we're we'll it's that's there's let's
    um uh er erm hmm like called named using including
    """.split()  # noqa: SIM905
)


def is_unfinished(text: str) -> bool:
    words = re.findall(r"[\w']+", text.lower().replace("’", "'"))
    return bool(words) and (words[-1] in DANGLING or text.rstrip().endswith(("...", "…", ",", "-", "—", ":")))
