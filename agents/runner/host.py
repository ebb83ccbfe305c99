"""This machine: its providers and folders, and its answers to the hub's questions about them."""

import asyncio
import re
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from agents.runner import folders, launching
from agents.runner.processes import Tree
from agents.runner.protocol import Capabilities, RunnerError, Work
from agents.runner.providers import BUILT_IN, Provider, load_providers
from agents.runner.session import Session

SCAN_EVERY = 120


class Host:
    def __init__(self, home: Path, cache: Path, roots: Sequence[Path]) -> None:
        self.home, self.cache = home, cache
        self.roots = [root.expanduser().resolve() for root in roots]
        self.tree = Tree()
        self._projects: list[Path] = []
        self._scanned_at = float("-inf")

    def providers(self) -> dict[str, Provider]:
        return load_providers(self.home / "providers.toml")

    def provider(self, name: str) -> Provider:
        providers = self.providers()
        if name not in providers:
            raise RunnerError(f"There is no provider called “{name}”. There are: {', '.join(providers)}.")
        return providers[name]

    def projects(self, max_age: float = SCAN_EVERY) -> list[Path]:
        if time.monotonic() - self._scanned_at > max_age:
            self._projects, self._scanned_at = folders.find_projects(self.roots), time.monotonic()
        return self._projects

    def capabilities(self, max_age: float = SCAN_EVERY) -> Capabilities:
        try:
            providers, problem = tuple(self.providers().values()), ""
        except RunnerError as error:
            providers, problem = BUILT_IN, str(error)
        return Capabilities(
            providers=[launching.describe(provider, self.cache) for provider in providers],
            roots=list(map(str, self.roots)),
            projects=list(map(str, self.projects(max_age))),
            problem=problem,
        )

    def folder(self, typed: str) -> Path:
        """A folder from its path or from a project's name."""
        name = folders.unquoted(typed).rstrip("/")
        if name and "/" not in name and not name.startswith(("~", ".")):
            named = _named(name, self.projects()) or _named(name, self.projects(max_age=0))
            if len(named) > 1:
                raise RunnerError(f"Several projects are called {name}: {', '.join(map(str, named))}. Give the path.")
            typed = str(named[0]) if named else typed
        return folders.allowed_folder(typed, self.roots)

    async def start(self, name: str, directory: str, progress: Callable[[str], None] = lambda text: None) -> Session:
        provider, folder = self.provider(name), folders.allowed_folder(directory, self.roots)
        command = await launching.command(provider, self.cache, progress)
        return await Session.start(provider, command, launching.environment(provider) | self.tree.env, folder)

    def answer(self, work: Work) -> dict[str, Any]:
        """Blocks. The result has `error` if the question cannot be answered."""
        try:
            return self._answer(work)
        except RunnerError as error:
            return {"error": f"{error} {error.remedy}".strip()}

    def _answer(self, work: Work) -> dict[str, Any]:
        context = work.context
        match work.type:
            case "scan":
                return self.capabilities(max_age=1).dump()
            case "check":
                provider = launching.describe(self.provider(context.provider), self.cache)
                return {"directory": str(self.folder(context.directory)), "provider": provider.dump()}
            case "folders":
                folder = self.folder(context.directory or str(self.roots[0]))
                return {
                    "directory": str(folder),
                    "parent": str(folder.parent) if any(root in folder.parents for root in self.roots) else "",
                    "folders": list(map(str, folders.subfolders(folder)[:500])),
                }
            case "files":
                return {"files": folders.find_files(self.folder(context.directory), context.arguments["query"])}
            case "sessions":
                return {"sessions": asyncio.run(self._sessions(context.provider, self.folder(context.directory)))}
        raise RunnerError(f"This machine does not know the errand “{work.type}”.")

    async def _sessions(self, provider: str, folder: Path) -> list[dict[str, str]]:
        session = await self.start(provider, str(folder))
        try:
            return await session.earlier_sessions()
        finally:
            await session.close()


def _named(name: str, projects: list[Path]) -> list[Path]:
    def plain(text: str) -> str:
        return re.sub(r"[\s_.-]", "", text.casefold())

    living = [project for project in projects if plain(project.name) == plain(name) and project.is_dir()]
    return [project for project in living if project.name == name] or living
