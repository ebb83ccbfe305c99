import asyncio
import json
import re
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from chat.access import latest_conversation
from chat.errors import Refused
from routing.tools import Caller, Outcome, run_tool
from voicedev.auth import accounts
from voicedev.management.base import QuickCommand
from voicedev.ops import migrate
from voicedev.server import health

TOOLS = {"list": "list_agents", "run": "spawn_agent", "send": "steer_agent", "wait": "wait_agent", "logs": "read_agent"}
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Command(QuickCommand):
    help = "Start, steer and read the owner's agents from the terminal."

    def add_arguments(self, parser: ArgumentParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True, parser_class=ArgumentParser)
        about = {
            "list": "the open agents",
            "run": "start one",
            "send": "send one a message",
            "wait": "wait for one",
            "logs": "read its chat",
        }
        each = {verb: verbs.add_parser(verb, help=text) for verb, text in about.items()}
        for verb, one in each.items():
            one.add_argument("--json", action="store_true", help="print the tool's result")
            if verb in ("send", "wait", "logs"):
                one.add_argument("agent", help="a name or an id")
        each["run"].add_argument("directory", help="a path, or a project's name")
        each["run"].add_argument("task", nargs="?", default="")
        for option in ("provider", "role", "lane", "machine", "name", "mode"):
            each["run"].add_argument(f"--{option}")
        each["run"].add_argument("--fresh", action="store_true", help="never reuse an agent")
        each["run"].add_argument("--wait", dest="blocking", action="store_true", help="print its answer")
        each["send"].add_argument("text")
        each["wait"].add_argument("--timeout", type=float, default=3600, metavar="SECONDS")
        each["logs"].add_argument("--last", type=int, metavar="N")

    def handle(self, *, verb: str, **options: Any) -> None:
        migrate.migrate()
        # A path is the terminal's, and anything else is a project's name.
        if verb == "run" and not options["machine"] and Path(options["directory"]).is_dir():
            options["directory"] = str(Path(options["directory"]).absolute())
        try:
            if verb in ("run", "send", "wait") and "broker" in health.missing_parts():
                raise Refused("Voice Dev is not running. Start it with `voicedev up --detach`.", code="offline")
            caller = Caller(owner := accounts.owner(), latest_conversation(owner), "api")
            outcome = asyncio.run(run_tool(caller, TOOLS[verb], options))
        except Refused as error:
            if options["json"]:
                print(json.dumps({"error": error.as_json()}))
            sys.exit(str(error))
        # An agent's text must not be able to drive the terminal.
        print(
            json.dumps(outcome.result) if options["json"] else CONTROL_CHARACTERS.sub("\ufffd", _plain(verb, outcome))
        )
        if "reply" in outcome.result and outcome.result["state"] != "idle":
            sys.exit(2)


def _plain(verb: str, outcome: Outcome) -> str:
    result = outcome.result
    if verb == "list" and result["agents"]:
        return "\n".join(
            f"{one['name']:<12}{one['state']:<13}{one['provider']:<10}{one['directory']}" for one in result["agents"]
        )
    if verb == "logs":
        return "\n".join(f"[{message['kind']}] {message['text']}" for message in result["messages"])
    return result["reply"] if result.get("reply") and result["state"] == "idle" else outcome.say
