"""How a turn ended for the user. To its agent, a result, a question and a surrender are all the same end."""

import re

from agents.models import Agent
from agents.policy.replies import closing_question

LOOKED_AT = 600  # characters at each end of a reply
# Only about the task as a whole: finished work also tells of much that could not be done on the way.
GAVE_UP = re.compile(
    r"""\bi(?:\ (?:still\ )?(?:couldn't|could\ not|can't|cannot|wasn't\ able\ to|haven't\ been\ able\ to)
          | (?:\ was|\ am|'m|'ve\ been|\ have\ been)\ (?:still\ )?(?:unable|not\ able)\ to)
        \ (?:fix|complete|finish|resolve|solve|proceed|continue|go\ (?:on|any\ further)|make\ (?:any\ )?progress
          | (?:do|help\ with|implement)\ (?:that|this|it) | find\ a\ (?:way|fix|solution)
          | (?:get|make)\ [^.\n]{1,40}?(?:work|working|pass|passing|green|build|compile))\b
      | \bi\ (?:couldn't|could\ not|was\ unable\ to)\ [^.\n]{1,80}?
        ,\ so\ (?:nothing\ (?:was|has)|the\ \w+\ (?:did|has|was)\ ?n[o']t)
      | \bi(?:'m|\ am)\ (?:stuck|blocked|giving\ up)\b | \bi\ (?:have\ to\ )?(?:give|gave)\ up\b(?!\ on)""",
    re.IGNORECASE | re.VERBOSE,
)
FOUND_A_WAY = re.compile(
    r"\b(?:instead|at first|initially|so i(?!'m| am| was| could| did| have (?:stopped|reverted)"
    r"| (?:stopped|reverted|left)))\b",
    re.IGNORECASE,
)


def outcome_of(reply: str) -> Agent.Outcome:
    if closing_question(reply):
        return Agent.Outcome.ASKED
    paragraphs = reply.replace("’", "'").strip().split("\n\n")
    for text in (paragraphs[0][:LOOKED_AT], paragraphs[-1][-LOOKED_AT:]):
        if GAVE_UP.search(text) and not FOUND_A_WAY.search(text):
            return Agent.Outcome.FAILED
    return Agent.Outcome.DONE
