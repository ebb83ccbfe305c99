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

TOOLS = {
    "list": "list_agents",
    "run": "spawn_agent",
    "send": "steer_agent",
    "wait": "wait_agent",
    "logs": "read_agent",
}
AGENT_ROW = "{name:<12}{state:<13}{provider:<10}{directory}"
MESSAGE_ROW = "[{kind}] {text}"
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Command(QuickCommand):
    help = "Start, steer and read the owner's agents from the terminal."

    def add_arguments(self, parser: ArgumentParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True, parser_class=ArgumentParser)

        def add_verb(name: str, help: str) -> ArgumentParser:
            verb = verbs.add_parser(name, help=help)
            verb.add_argument("--json", action="store_true", help="print the tool's result")
            return verb

        add_verb("list", "the open agents")

        run = add_verb("run", "start one")
        run.add_argument("directory", help="a path, or a project's name")
        run.add_argument("task", nargs="?", default="")
        for option in ("provider", "role", "lane", "machine", "name", "mode"):
            run.add_argument(f"--{option}")
        run.add_argument("--fresh", action="store_true", help="never reuse an agent")
        run.add_argument("--wait", dest="blocking", action="store_true", help="print its answer")

        send = add_verb("send", "send one a message")
        send.add_argument("agent", help="a name or an id")
        send.add_argument("text")

        wait = add_verb("wait", "wait for one")
        wait.add_argument("agent", help="a name or an id")
        wait.add_argument("--timeout", type=float, default=3600, metavar="SECONDS")

        logs = add_verb("logs", "read its chat")
        logs.add_argument("agent", help="a name or an id")
        logs.add_argument("--last", type=int, metavar="N")

    def handle(self, *, verb: str, **options: Any) -> None:
        migrate.migrate()
        # A path is the terminal's, and anything else is a project's name.
        if verb == "run" and not options["machine"] and Path(options["directory"]).is_dir():
            options["directory"] = str(Path(options["directory"]).absolute())
        try:
            outcome = _run(verb, options)
        except Refused as error:
            if options["json"]:
                print(json.dumps({"error": error.as_json()}))
            sys.exit(str(error))
        if options["json"]:
            print(json.dumps(outcome.result))
        else:
            # An agent's text must not be able to drive the terminal.
            print(CONTROL_CHARACTERS.sub("\ufffd", _plain(verb, outcome)))
        if "reply" in outcome.result and outcome.result["state"] != "idle":
            sys.exit(2)


def _run(verb: str, arguments: dict[str, Any]) -> Outcome:
    if verb in ("run", "send", "wait") and "broker" in health.missing_parts():
        raise Refused("Voice Dev is not running. Start it with `voicedev up --detach`.", code="offline")
    owner = accounts.owner()
    caller = Caller(owner, latest_conversation(owner), "api")
    return asyncio.run(run_tool(caller, TOOLS[verb], arguments))


def _plain(verb: str, outcome: Outcome) -> str:
    result = outcome.result
    if verb == "list" and result["agents"]:
        return "\n".join(map(AGENT_ROW.format_map, result["agents"]))
    if verb == "logs":
        return "\n".join(map(MESSAGE_ROW.format_map, result["messages"]))
    if result.get("reply") and result["state"] == "idle":
        return result["reply"]
    return outcome.say
