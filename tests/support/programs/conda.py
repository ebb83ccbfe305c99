"""Programs from conda-forge, kept in the tests' cache."""

import asyncio
import shutil

from filelock import FileLock
from rattler import Gateway, VirtualPackage, install, solve

from tests.support.cache import CACHE


def environment(name, *packages):
    folder = CACHE / name
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / "complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            asyncio.run(_fetch(packages, folder))
            (folder / "complete").touch()
    return folder


async def _fetch(wanted, folder):
    gateway = Gateway(cache_dir=CACHE / "conda" / "index")
    packages = await solve(["conda-forge"], wanted, gateway, virtual_packages=VirtualPackage.detect())
    await install(packages, folder, cache_dir=CACHE / "conda" / "packages", show_progress=False)
