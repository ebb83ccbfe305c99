"""The oldest and the newest Python that bin/setup takes on this computer, from conda-forge."""

import asyncio
import shutil

from filelock import FileLock
from rattler import Gateway, VirtualPackage, install, solve

from bin import check_python
from tests.support.cache import CACHE

OLDEST = check_python.dotted(check_python.OLDEST)
NEWEST = check_python.dotted(check_python.newest_here())


def python(version):
    folder = CACHE / f"python-{version}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / "complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            asyncio.run(_fetch(version, folder))
            (folder / "complete").touch()
    return folder / "bin" / "python3"


async def _fetch(version, folder):
    gateway = Gateway(cache_dir=CACHE / "conda" / "index")
    # The second names the standard build, as against the free-threaded one.
    wanted = [f"python {version}.*", f"python_abi {version}.* *_cp{version.replace('.', '')}"]
    packages = await solve(["conda-forge"], wanted, gateway, virtual_packages=VirtualPackage.detect())
    await install(packages, folder, cache_dir=CACHE / "conda" / "packages", show_progress=False)
