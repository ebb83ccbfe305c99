"""How well a model chooses the orchestrator's tools: `python -m bench.orchestrator --url URL --model NAME`.

The key is read from VOICEDEV_MODEL_KEY. No agent is started, and your own data is not touched.
"""

import logging
import os
import sys
import tempfile
from argparse import ArgumentParser
from collections import defaultdict
from pathlib import Path
from statistics import median

import django
import yaml

from bench.orchestration.scoring import mistakes

CONVERSATIONS = Path(__file__).with_name("orchestration") / "conversations.yaml"
# So many failed turns at the start mean that the endpoint does not work, and a score would mislead.
HOPELESS = 5


def load_conversations():
    return yaml.safe_load(CONVERSATIONS.read_text(encoding="utf-8"))


def parse_arguments():
    parser = ArgumentParser(prog="python -m bench.orchestrator", description=__doc__)
    parser.add_argument("--model", required=True, metavar="NAME")
    parser.add_argument("--url", default="", help="(default: VOICEDEV_MODEL_URL, else OpenAI)")
    parser.add_argument("--small", action="store_true", help="as a model that is marked small")
    parser.add_argument("--only", action="append", metavar="NAME", help="a group or a conversation; repeatable")
    parser.add_argument("--verbose", action="store_true", help="print every turn, and not only the wrong ones")
    options = parser.parse_args()
    if options.model.lower() == "none" or options.model.startswith("agent:"):
        parser.error("--model must name a model at an endpoint")
    options.conversations = [
        one for one in load_conversations() if not options.only or {one["name"], one["group"]} & set(options.only)
    ]
    if not options.conversations:
        parser.error(f"--only matches no name or group in {CONVERSATIONS}")
    return options


def open_workspace(options, home):
    for name in ("VOICEDEV_DATABASE_URL", "VOICEDEV_REDIS_URL", "VOICEDEV_MACHINE"):
        os.environ.pop(name, None)
    os.environ |= {"VOICEDEV_HOME": home, "VOICEDEV_MODEL": options.model, "VOICEDEV_PROVIDER": "claude"}
    os.environ |= {"VOICEDEV_MODEL_URL": options.url} if options.url else {}
    os.environ["DJANGO_SETTINGS_MODULE"] = "voicedev.settings"
    django.setup()
    logging.getLogger("chat.runtime.background").setLevel(logging.ERROR)  # there is no broker, and none is needed
    from bench.orchestration.workspace import Workspace

    return Workspace(small=options.small)


def play(workspace, conversation, *, verbose):
    """Each turn as it was played, with its mistakes."""
    workspace.begin(conversation)
    turns = []
    for turn in conversation["turns"]:
        played = workspace.play(turn)
        wrong = mistakes(turn, played.calls) + ["the turn failed"] * played.failed
        turns.append((played, wrong))
        if wrong or verbose:
            print(f"{conversation['name']}: {'; '.join(wrong) or 'right'}")
            print(f"  said:   {turn['say']}")
            print(f"  called: {', '.join(map(str, played.calls)) or 'nothing'}")
            print(f"  reply:  {' '.join(played.reply.split())[:500]}", flush=True)
    return turns


def report(results):
    print("\n| Group | Conversations right | Turns right | Unwanted effects | Invalid calls | Failed | Median turn |")
    print("|---|---|---|---|---|---|---|")
    everything = [conversation for group in results.values() for conversation in group]
    for group, conversations in (*results.items(), ("all", everything)):
        turns = [turn for conversation in conversations for turn in conversation]
        right = sum(not any(wrong for _, wrong in conversation) for conversation in conversations)
        cells = [
            group,
            f"{right} of {len(conversations)}",
            f"{sum(not wrong for _, wrong in turns)} of {len(turns)}",
            sum(mistake.startswith("unwanted") for _, wrong in turns for mistake in wrong),
            sum(played.invalid for played, _ in turns),
            sum(played.failed for played, _ in turns),
            f"{median(played.seconds for played, _ in turns):.1f} s",
        ]
        print(f"| {' | '.join(map(str, cells))} |")


def main():
    options, results, failures = parse_arguments(), defaultdict(list), []
    with tempfile.TemporaryDirectory() as home:
        workspace = open_workspace(options, home)
        for conversation in options.conversations:
            turns = play(workspace, conversation, verbose=options.verbose)
            results[conversation["group"]].append(turns)
            failures += [played.failed for played, _ in turns]
            if len(failures) >= HOPELESS and all(failures):
                sys.exit("Every turn so far has failed, so there is no score.")
    report(results)


if __name__ == "__main__":
    main()
