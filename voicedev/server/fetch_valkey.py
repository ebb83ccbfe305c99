"""Installs conda-forge's Valkey into the cache folder that is given as the argument."""

import asyncio
import sys
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve


async def fetch(cache: Path) -> None:
    gateway = Gateway(cache_dir=cache / "conda" / "index")
    packages = await solve(["conda-forge"], ["valkey-server"], gateway, virtual_packages=VirtualPackage.detect())
    await install(packages, cache / "valkey", cache_dir=cache / "conda" / "packages", show_progress=False)
    (cache / "valkey" / "complete").touch()


if __name__ == "__main__":
    asyncio.run(fetch(Path(sys.argv[1])))
