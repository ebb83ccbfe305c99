"""From a provider to the command and environment that start it, installing its adapter if need be."""

import asyncio
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from filelock import AsyncFileLock

from agents.runner.processes import Tree
from agents.runner.protocol import Option, ProviderInfo, RunnerError
from agents.runner.providers.registry import NODE_VERSION, Provider

OURS = ("VOICEDEV_", "CELERY_", "DJANGO_SETTINGS_MODULE", "_MP_FORK_")


def users_environment() -> dict[str, str]:
    env = {name: value for name, value in os.environ.items() if not name.startswith(OURS)}
    if sys.prefix != sys.base_prefix:
        ours = Path(sys.prefix, "bin")
        folders = env.get("PATH", "").split(os.pathsep)
        env["PATH"] = os.pathsep.join(folder for folder in folders if Path(folder) != ours)
        if Path(env.get("VIRTUAL_ENV", "")) == Path(sys.prefix):
            del env["VIRTUAL_ENV"]
    return env


def environment(provider: Provider) -> dict[str, str]:
    return provider.make_it_ask(users_environment() | provider.env)


def which(provider: Provider, name: str) -> str | None:
    if not name:
        return None
    env = users_environment() | provider.env
    return shutil.which(os.path.expanduser(name), path=env.get("PATH"))  # noqa: PTH111 (Path would raise)


def describe(provider: Provider, cache: Path) -> ProviderInfo:
    return ProviderInfo(
        name=provider.name,
        label=provider.label,
        found=bool(program(provider, cache) or which(provider, provider.vendor_command)),
        install=provider.install,
        mode=provider.mode,
        modes=[Option(id=mode, label=label) for mode, label in provider.modes.items()],
        asking_modes=None if provider.asking_modes is None else list(provider.asking_modes),
    )


async def command(provider: Provider, cache: Path, progress: Callable[[str], None]) -> list[str]:
    if not program(provider, cache) and which(provider, provider.vendor_command):
        await _install_adapter(provider, cache, progress)
    found = program(provider, cache)
    if not found:
        remedy = f"Install it with `{provider.install}`." if provider.install else "Check providers.toml."
        raise RunnerError(f"The command `{provider.command[0]}` was not found on PATH.", remedy=remedy)
    return [found, *provider.command[1:]]


def _adapter_folder(provider: Provider, cache: Path) -> Path:
    return cache / "adapters" / provider.adapter_package.rpartition("/")[2]


def program(provider: Provider, cache: Path) -> str | None:
    found = which(provider, provider.command[0])
    if found or not provider.adapter_package:
        return found
    return shutil.which(_adapter_folder(provider, cache) / "node_modules" / ".bin" / provider.command[0])


async def _install_adapter(provider: Provider, cache: Path, progress: Callable[[str], None]) -> None:
    npm = which(provider, "npm")
    if not npm:
        raise RunnerError(
            f"{provider.label} needs an adapter from npm, and `npm` was not found.",
            remedy=f"Install Node.js {NODE_VERSION} or newer.",
        )
    folder = _adapter_folder(provider, cache)
    partial = folder.with_name(folder.name + ".partial")
    partial.parent.mkdir(parents=True, exist_ok=True)
    doing = f"Installing the adapter for {provider.label} (about 400 MB, once)"
    progress(f"{doing}…")
    async with AsyncFileLock(f"{folder}.lock"):
        if folder.exists():
            return
        shutil.rmtree(partial, ignore_errors=True)
        tree = Tree()
        options = ("--prefix", str(partial), "--ignore-scripts", "--no-audit")
        process = await asyncio.create_subprocess_exec(
            *(npm, "install", *options, provider.adapter_package),
            env=users_environment() | provider.env | tree.env,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        output = asyncio.ensure_future(process.communicate())
        try:
            while True:
                await asyncio.wait([output], timeout=2)
                if output.done():
                    break
                size = await asyncio.to_thread(_megabytes, partial)
                progress(f"{doing}: {size} MB so far…")
        finally:
            await asyncio.to_thread(tree.end)
        if process.returncode:
            printed, _ = output.result()
            raise RunnerError(
                f"npm could not install {provider.adapter_package}.",
                detail=printed.decode(errors="replace")[-2000:],
                remedy=f"Check the network, the free disk space, and that Node.js is {NODE_VERSION} or newer.",
            )
        partial.rename(folder)
    progress(f"Installed the adapter for {provider.label}.")


def _megabytes(folder: Path) -> int:
    try:
        return sum(file.lstat().st_size for file in folder.rglob("*")) // 1_000_000
    except OSError:  # npm moved a file while we counted
        return 0
