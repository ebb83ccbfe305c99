"""Scores routing with no model on sentences as people say them: python -m bench.understanding [--held-out].

Every third sentence is spoken by Piper and heard by Whisper. --public FOLDER adds the files that bench.grammar reads.
"""

import argparse
import json
import logging
import os
import statistics
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import django
import psutil

from bench.call.script import VOICES
from bench.measuring import percentile, report
from tests.support.cache import CACHE

HERE = Path(__file__).parent
HEARD = CACHE / "understanding-heard.json"
PUBLIC = {"greeting": "greeting", "thank_you": "thanks", "time": "time", "date": "date"}


class Turn(NamedTuple):
    group: str
    text: str
    want: list
    result: tuple
    seconds: float
    baseline_seconds: float


def read(path):
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line.strip()]


def hear(rows, scenes):
    """Replaces every third row's words with what is heard of them."""
    heard = json.loads(HEARD.read_text()) if HEARD.exists() else {}
    for place, row in enumerate(rows[::3]):
        row["spoken"] = True
        for turn in row.get("turns", [row]):
            key = f"{row['scene']} {VOICES[place % len(VOICES)]} {turn['say']}"
            if key not in heard:
                heard[key] = _through_speech(turn["say"], VOICES[place % len(VOICES)], scenes[row["scene"]].hints())
                HEARD.write_text(json.dumps(heard))
            turn["say"] = heard[key] or turn["say"]


def _through_speech(text, voice, hints):
    from chat.speech.config import SpeechConfig
    from chat.speech.transcription import load_transcriber
    from tests.support.clients.voice import spoken

    return load_transcriber(SpeechConfig(CACHE)).utterance(spoken(text, voice), hints)


def play(row, scene):
    from bench.understanding.scoring import scored

    turns = row.get("turns", [row])
    spoken = row.get("spoken") or any(turn["want"] == ["nothing"] for turn in turns)
    with scene.undone_afterwards():
        for turn in turns:
            command, situation, seconds = scene.say(turn["say"], spoken=bool(spoken))
            baseline = _by_the_grammar_alone(turn["say"], scene)
            result = scored(command, situation, turn["want"])
            scene.act(result.intent, result.calls if result.is_right or not result.asked else [])
            yield Turn(_group(row, turn), turn["say"], turn["want"], result, seconds, baseline)


def _by_the_grammar_alone(text, scene):
    """The seconds that routing takes without the rung of meaning, and without the queries that only it needs."""
    from routing import context
    from routing.instant import understand

    with mock.patch.multiple(context, recent_in=lambda *_: context.Recent(), tasks_of=lambda _: {}):
        began = time.perf_counter()
        understand(text, context.situation_of(scene.user, scene.chat.id, answering=scene.exchange).scene)
        return time.perf_counter() - began


def _group(row, turn):
    if row["group"] != "dialogue":
        return row["group"]
    if turn["want"] == ["nothing"]:
        return "aside"
    return "smalltalk" if turn["want"][0] in PUBLIC.values() else "command"


def public_rows(folder):
    for path in sorted(folder.glob("*.jsonl")):
        for row in read(path):
            if row["source_label"] in PUBLIC:
                yield {"scene": "A", "group": "public", "say": row["text"], "want": [PUBLIC[row["source_label"]]]}
            elif path.stem == "nl2bash":
                yield {"scene": "A", "group": "shell", "say": row["text"], "want": ["send Juno"]}


def share(label, turns, counts, target, *, at_most=False):
    count = sum(map(bool, map(counts, turns)))
    part = count / len(turns)
    met = None if target is None else part <= target if at_most else part >= target
    goal = "" if target is None else f"{'at most ' if at_most and target else ''}{target:.0%}"
    return label, f"{part:.1%} ({count} of {len(turns)})", goal, met


def figures(turns, megabytes):
    def of(*groups):
        return [turn for turn in turns if turn.group in groups]

    def done(turn):
        return turn.result.is_right and not turn.result.asked

    def swallowed(turn):
        return not turn.result.asked and not any(act.startswith(("send", "start")) for act in turn.result.acts)

    ours = of("command", "lookalike", "work", "aside", "smalltalk")
    yield share("A command is done, or is the first choice", of("command"), lambda turn: turn.result.is_right, 0.92)
    yield share("It is done with no question", of("command"), done, 0.75)
    yield share("A wrong effect, or the wrong agent", ours, lambda turn: turn.result.wrong, 0, at_most=True)
    yield share("Work that sounds like a command goes to an agent", of("lookalike"), done, 0.97)
    yield share("Other work does", of("work"), done, None)
    yield share("Work is swallowed", of("lookalike", "work"), swallowed, 0, at_most=True)
    yield share(
        "Talk that is not for us has an effect", of("aside"), lambda turn: turn.result.wrong, 0.02, at_most=True
    )
    yield share("It gets no answer", of("aside"), done, None)
    yield share("Greetings, thanks, time and date", of("smalltalk"), done, 0.9)
    if of("public"):
        yield share("The same, in public text", of("public"), done, 0.9)
        yield share("Public shell requests go to an agent", of("shell"), done, None)
        yield share("They are swallowed", of("shell"), swallowed, None)
    baseline = statistics.median(1000 * turn.baseline_seconds for turn in ours)
    added = [1000 * (turn.seconds - turn.baseline_seconds) for turn in ours]
    median = statistics.median(added)
    yield "Routing by the grammar alone, median", f"{baseline:.1f} ms", "", None
    yield "Added to that, median / p95", f"{median:.1f} / {percentile(added, 0.95):.1f} ms", "15 ms", median <= 15
    libraries, own = megabytes
    yield "Memory added", f"{own:.0f} MB", "60 MB", own <= 60
    yield "The libraries that it shares with speech", f"{libraries:.0f} MB", "", None


def prepare():
    from tests.support.samples.scenes import SCENES, Scene
    from voicedev.ops import migrate

    migrate.migrate()
    return {name: Scene(name) for name in SCENES}


def loading():
    """The megabytes that the libraries add to the process, and then the first guess."""
    from chat.runtime import embeddings
    from routing.meaning.corpus import vocabulary_of
    from routing.meaning.intents import odds_of

    embeddings.fetch()
    memory = psutil.Process().memory_info
    before = memory().rss
    for name in ("onnxruntime", "tokenizers"):
        import_module(name)
    imported = memory().rss
    odds_of("how is it all going")
    vocabulary_of()
    return (imported - before) / 1e6, (memory().rss - imported) / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true", help="score the half that is never tuned on")
    parser.add_argument("--public", type=Path, metavar="FOLDER")
    parser.add_argument("--show", action="store_true", help="list the sentences that were not simply done")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        for name in ("VOICEDEV_DATABASE_URL", "VOICEDEV_REDIS_URL", "VOICEDEV_MACHINE"):
            os.environ.pop(name, None)
        os.environ |= {
            "VOICEDEV_HOME": home,
            "VOICEDEV_CACHE": str(CACHE),
            "DJANGO_SETTINGS_MODULE": "voicedev.settings",
        }
        os.environ |= {"VOICEDEV_MODEL": "none", "VOICEDEV_PROVIDER": "claude"}
        django.setup()
        logging.getLogger("chat.runtime.background").setLevel(logging.ERROR)  # there is no broker, and none is needed
        scenes = prepare()
        megabytes = loading()
        rows = read(HERE / ("held_out.jsonl" if options.held_out else "tuning.jsonl"))
        hear(rows, scenes)
        rows += public_rows(options.public) if options.public else []
        turns = [turn for row in rows for turn in play(row, scenes[row["scene"]])]
    for turn in turns if options.show else []:
        result = turn.result
        if result.asked or not result.is_right:
            mark = "WRONG" if result.wrong else "asked" if result.is_right else "missed"
            print(mark, turn.group, repr(turn.text), turn.want, "?" if result.asked else "->", result.acts)
    return report(list(figures(turns, megabytes)))


if __name__ == "__main__":
    sys.exit(main())
