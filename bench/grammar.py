"""Scores the instant grammar on public utterances: python -m bench.grammar FOLDER [--show unchecked|missed].

FOLDER holds .jsonl files of {"text", "source_label"}. A label that CLINC150 gives to everyday talk is listed below;
any other label marks work, which has to be passed on. The exit status is 1 if a target is missed.
"""

import argparse
import json
import math
import re
import statistics
import sys
import time
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from text_to_num import alpha2digit

from routing.instant import Command, KnownAgent, Scene, understand

SCENE = Scene(
    now=datetime(2026, 3, 10, 14, 5, tzinfo=ZoneInfo("Europe/London")),
    agents=(
        KnownAgent("1", "Atlas", "claude", "shop", "working"),
        KnownAgent("2", "Juno", "codex", "blog", "idle"),
        KnownAgent("3", "Felix", "gemini", "shop", "waiting"),
    ),
    projects=("shop", "blog"),
    providers=("claude", "codex", "gemini", "opencode", "shell"),
    focus="1",
    last_project="shop",
)

SOCIAL = {"greeting", "how_are_you", "thanks", "goodbye", "acknowledge"}
RIGHT_INTENTS = {
    "greeting": {"greeting", "how_are_you"},
    "thank_you": {"thanks", "acknowledge"},
    "goodbye": SOCIAL,
    "time": {"time"},
    "date": {"date", "time"},
    "calculator": {"sum"},
    "timer": {"remind"},
    "reminder_update": {"remind"},
    "yes": {"yes", "acknowledge"},
    "no": {"no"},
}
COVERAGE = [
    ("Greetings and thanks", ("greeting", "thank_you"), 0.85),
    ("Time and date", ("time", "date"), 0.70),
    ("Sums", ("calculator",), 0.50),
]

CARRIERS = ("Start an agent in shop and {}", "Tell Atlas to {}", "Juno, {}")
OTHER_COMMANDS = (
    "Thanks", "Hello", "Yes", "Stop", "Stop Atlas", "Close Juno", "Status", "What time is it", "What is 2 plus 2",
    "Run git status in shop", "Run ls", "Open settings", "Switch to quick mode", "Approve Felix",
    "Remember that I like tabs", "Forget that I like tabs", "Remind me in ten minutes to stretch",
    "Cancel my reminder about lunch", "What do you remember about tabs", "Thanks for fixing the header",
)  # fmt: skip
JOINTS = (" and ", ", then ", ". ", ", ")
TASKS = ("fix the login bug", "count the lines in main.py", "squash my last two commits")


class Line(NamedTuple):
    text: str
    label: str
    command: Command | None
    seconds: float


def read(folder):
    for path in sorted(folder.glob("*.jsonl")):
        for row in map(json.loads, filter(str.strip, path.read_text(encoding="utf-8").split("\n"))):
            began = time.perf_counter()
            command = understand(row["text"], SCENE)
            yield Line(row["text"], row["source_label"], command, time.perf_counter() - began)


# The checks below share no code with the grammar. Each gives None for a wording that it cannot read.

NUMBER = r"(\d+(?:\.\d+)?)"
REWRITES = [
    (r"(?<=\d),(?=\d{3})|\$", ""),
    (r"(\d+/\d+)", r"(\1)"),
    (rf"{NUMBER} ?(?:%|percent) off {NUMBER}", r"\2*(1-\1/100)"),
    (r" ?(?:%|percent) of", "/100*"),
    (rf"square root of {NUMBER}", r"\1**0.5"),
    (rf"subtract {NUMBER} from {NUMBER}", r"\2-\1"),
    (rf"(?:add|add up|sum of) {NUMBER} (?:and|to) {NUMBER}", r"\1+\2"),
    (rf"multiply {NUMBER} (?:and|by) {NUMBER}", r"\1*\2"),
    (rf"divide {NUMBER} by {NUMBER}", r"\1/\2"),
    (rf"times (?:does|can) {NUMBER} go into {NUMBER}", r"\2/\1"),
    (r"to the (\d{1,2})(?:st|nd|rd|th) power", r"**\1"),
    (r"\bplus\b", "+"),
    (r"\bminus\b", "-"),
    (r"\b(?:times|x|multiplied by)\b", "*"),
    (r"divided by", "/"),
]
US_ZONES = {
    "eastern|est": "America/New_York",
    "central|cst": "America/Chicago",
    "mountain|mst": "America/Denver",
    "pacific|pst|california": "America/Los_Angeles",
}
ZONES = US_ZONES | {
    zone.partition("/")[2].replace("_", " ").lower(): zone
    for zone in sorted(available_timezones())
    if zone.count("/") == 1 and zone.startswith(("Europe", "Asia", "America", "Australia", "Africa", "Pacific"))
}


def check_sum(text, answer):
    for pattern, replacement in REWRITES:
        text = re.sub(pattern, replacement, text)
    found = re.fullmatch(r"([a-z'’ ]*)([\d(][\d.+*/() -]*)(?:is|equals?|please|for me|[ ,?=])*", text)
    if not found or re.search("root|half|double|twice|triple|negative|factorial", found[1]):
        return None
    try:
        # The pattern lets only digits and signs through, and floats keep a tower of powers quick.
        value = eval(re.sub(NUMBER, r"float('\1')", found[2]))
    except (SyntaxError, TypeError, ArithmeticError):
        return None
    given = re.fullmatch(r"That's (?:about )?(-?[\d.]+)\.", answer)
    return bool(given) and math.isclose(float(given[1]), value, rel_tol=1e-6)


def check_date(text, answer):
    if re.search(r"after|before|ago|next|last|weeks|\ba (day|week)|\bin (?!\d)", text):
        return None
    ahead = re.search(r"(\d+) days?", text)
    day = SCENE.now + timedelta(days=int(ahead[1]) if ahead else ("tomorrow" in text) - ("yesterday" in text))
    return f"{day:%A, %B} {day.day}, {day.year}" in answer


def check_time(text, answer):
    zone = next((zone for name, zone in ZONES.items() if re.search(rf"\b(?:{name})\b", text)), None)
    if not zone and not re.fullmatch(r"It's \S+ [AP]M\.", answer):
        return None
    if not zone and re.search(r"\bin\b", text):
        return False
    there = SCENE.now.astimezone(ZoneInfo(zone)) if zone else SCENE.now
    return answer.startswith(f"It's {there:%I:%M %p}".replace(" 0", " "))


def check_reminder(text, at):
    lengths = re.findall(r"(\d+)[ -](second|min|hour)", text)
    if len(lengths) != 1 or "half" in text:
        return None
    seconds = int(lengths[0][0]) * {"second": 1, "min": 60, "hour": 3600}[lengths[0][1]]
    return datetime.fromisoformat(at) == SCENE.now + timedelta(seconds=seconds)


def is_right(line):
    text, command = alpha2digit(line.text.lower(), "en", threshold=0), line.command
    if command.intent not in RIGHT_INTENTS[line.label]:
        return False
    if command.intent == "remind":
        return check_reminder(text, command.calls[0].arguments["at"])
    check = {"sum": check_sum, "date": check_date, "time": check_time}.get(command.intent)
    return check(text, command.answer) if check else True


def joined(work, answered):
    """Messages with a task joined to a command: real tasks after our commands, and ours after real utterances."""
    for at, line in enumerate(work):
        task = line.text[0].lower() + line.text[1:]
        yield CARRIERS[at % len(CARRIERS)].format(task), task
        for turn, command in enumerate(OTHER_COMMANDS):
            yield command + JOINTS[(at + turn) % len(JOINTS)] + task, task
    for at, line in enumerate(answered):
        for turn, joint in enumerate(JOINTS):
            task = TASKS[(at + turn) % len(TASKS)]
            yield line.text + joint + task, task


def drops(message, task):
    command = understand(message, SCENE)
    if command is None:
        return False
    carried = [call.arguments.get("task") or call.arguments.get("text", "") for call in command.calls]
    return command.intent not in ("start", "tell", "run") or not any(task.strip() in text for text in carried)


def describe(line):
    return f"{line.text!r} -> {line.command and (line.command.answer or line.command.calls or line.command.intent)}"


def none_of(title, failures, total):
    print(f"{title}: {len(failures)} of {total} (target 0)")
    for failure in failures[:20]:
        print(f"    {failure}")
    return not failures


def at_least(title, lines, target):
    count = sum(bool(line.command) and is_right(line) is not False for line in lines)
    print(f"{title}: {count} of {len(lines)}, {count / len(lines):.1%} (target {target:.0%})")
    return count >= target * len(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", choices=["unchecked", "missed"], help="list the lines that are only counted")
    options = parser.parse_args()
    lines = list(read(options.folder))
    if not lines:
        parser.error(f"There are no utterances in {options.folder}.")
    work = [line for line in lines if line.label not in RIGHT_INTENTS]
    answered = [line for line in lines if line.label in RIGHT_INTENTS and line.command]
    unchecked = [line for line in answered if is_right(line) is None]
    messages = list(joined(work, answered))

    met = []
    for label in dict.fromkeys(line.label for line in work):
        group = [line for line in work if line.label == label]
        met.append(none_of(f"Swallowed, {label}", [describe(line) for line in group if line.command], len(group)))
    met.append(none_of("Joined tasks dropped", [pair[0] for pair in messages if drops(*pair)], len(messages)))
    wrong = [describe(line) for line in answered if is_right(line) is False]
    met.append(none_of("Wrong answers", wrong, len(answered) - len(unchecked)))
    print(f"Answers left to read: {len(unchecked)}")
    for title, labels, target in COVERAGE:
        if group := [line for line in lines if line.label in labels]:
            met.append(at_least(title, group, target))
    taken = sorted(line.seconds * 1000 for line in lines)
    print(
        f"Time per utterance: median {statistics.median(taken):.2f} ms, "
        f"99th percentile {taken[len(taken) * 99 // 100]:.2f} ms, slowest {taken[-1]:.2f} ms"
    )

    covered = {label for _, labels, _ in COVERAGE for label in labels}
    missed = [line for line in lines if line.label in covered and not line.command]
    for line in {"unchecked": unchecked, "missed": missed}.get(options.show, ()):
        print(describe(line))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
