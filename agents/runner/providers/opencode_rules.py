"""Reading the user's permission rules from OpenCode itself, which alone knows every place that they come from."""

import asyncio
import json
import re
import tempfile
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from agents.runner.processes import Tree
from agents.runner.protocol import Checkout, RunnerError

PATIENCE_SECONDS = 120
PROJECT_FILES = (
    "opencode.json*",
    ".opencode/opencode.json*",
    ".opencode/agent*/**/*.md",
    ".opencode/mode*/*.md",
)
SCHEMA_LINE = b'\n  "$schema": "https://opencode.ai/config.json",'  # OpenCode adds it to the files that it reads
HEADING = re.compile(r"^(?P<name>.+) \((?P<kind>primary|subagent|all)\)\s+(?=\[)", re.MULTILINE)


class Rule(NamedTuple):
    tool: str
    pattern: str
    action: str

    @property
    def denies(self) -> bool:
        return self.action == "deny"

    def covers(self, tool: str) -> bool:
        return fnmatchcase(tool, self.tool.removesuffix(" *"))


class Agent(NamedTuple):
    is_primary: bool
    rules: list[Rule]


async def list_agents(command: Sequence[str], env: dict[str, str], folder: Path) -> dict[str, Agent]:
    """Empty if the command is a script that takes no other arguments, or an OpenCode that prints no rules."""
    if "acp" not in command:
        return {}
    at = command.index("acp")
    flags = [flag for flag in command[at:] if flag == "--pure"]
    printed = await _run([*command[:at], "agent", "list", *flags], env, folder)
    agents = {}
    try:
        for heading in HEADING.finditer(printed):
            listed, _ = json.JSONDecoder().raw_decode(printed, heading.end())
            rules = [Rule(one["permission"], one["pattern"], one["action"]) for one in listed]
            agents[heading["name"]] = Agent(heading["kind"] == "primary", rules)
    except (ValueError, TypeError, KeyError) as error:
        remedy = f"Check what `opencode agent list` prints in {folder}."
        raise RunnerError("OpenCode's list of your permission rules could not be read.", remedy=remedy) from error
    return agents


def folder_with_other_rules(folder: Path, checkout: Checkout | None) -> Path | None:
    """For a folder in a worktree, the same folder in the user's checkout, unless its files of rules are the same."""
    if not (checkout and checkout.worktree):
        return None
    repository = Path(checkout.repository)
    worktree = Path(checkout.worktree).resolve()
    inside = folder.relative_to(worktree)
    levels = [level for level in (inside, *inside.parents) if (repository / level).is_dir()]
    try:
        same = all(_rule_files(repository / level) == _rule_files(worktree / level) for level in levels)
    except OSError:  # OpenCode says which file it cannot read
        same = False
    return None if same else repository / levels[0]


def _rule_files(folder: Path) -> dict[Path, bytes]:
    files = [file for pattern in PROJECT_FILES for file in folder.glob(pattern) if file.is_file()]
    return {file.relative_to(folder): file.read_bytes().replace(SCHEMA_LINE, b"") for file in files}


async def _run(command: list[str], env: dict[str, str], folder: Path) -> str:
    tree = Tree()
    # Files, because OpenCode exits without waiting for a full pipe to drain.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        try:
            process = await asyncio.create_subprocess_exec(
                *command,
                cwd=folder,
                env=env | tree.env | {"PWD": str(folder)},
                stdin=asyncio.subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                start_new_session=True,
            )
            await asyncio.wait_for(process.wait(), PATIENCE_SECONDS)
        except TimeoutError as error:
            raise RunnerError(f"OpenCode did not read its configuration in {PATIENCE_SECONDS} s.") from error
        except OSError as error:
            cause = "its interpreter is missing" if isinstance(error, FileNotFoundError) else error.strerror
            raise RunnerError(f"The command `{command[0]}` could not start: {cause}.", detail=str(error)) from error
        finally:
            await asyncio.to_thread(tree.end)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            complaint = errors.read().decode(errors="replace")
            cause = _cause(complaint) or f"It exited with code {process.returncode}."
            remedy = f"Correct that. `opencode agent list` in {folder} shows whether it is mended."
            raise RunnerError(f"OpenCode could not read its configuration. {cause}", remedy=remedy)
        return output.read().decode(errors="replace")


def _cause(complaint: str) -> str:
    """Without colours, and without OpenCode's copy of the broken file, which may hold keys."""
    plain = re.sub(r"\x1b\[[\d;]*m", "", complaint)
    if "\0" in plain:
        opening = plain.splitlines()[0].removeprefix("Error: ")
        return f"{opening}it looks like UTF-16. Save it as UTF-8."
    plain = re.sub(r"(?s)--- JSONC Input ---.*--- Errors ---", "", plain)
    plain = re.sub(r"(?m)^\s*(Line \d+:.*|\^|--- End ---)$", "", plain)
    lines = dict.fromkeys(line.strip() for line in plain.splitlines() if line.strip())
    return " ".join(lines).removeprefix("Error: ")[:600]
