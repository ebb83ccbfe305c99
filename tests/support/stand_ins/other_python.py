"""Stands in for the Python of another version or computer, which the first argument describes in JSON.

It really runs bin/check_python.py, and only notes down an install.
"""

import json
import platform
import runpy
import shutil
import sys
import sysconfig
from pathlib import Path


def pretend(version, macos="", chip="x86_64", free_threaded=False, lacks=()):
    sys.version_info = (*map(int, version.split(".")), 0, "final", 0)
    platform.mac_ver = lambda: (macos, ("", "", ""), chip if macos else "")
    platform.machine = lambda: chip
    sysconfig.get_config_var = {"Py_GIL_DISABLED": int(free_threaded)}.get
    sys.modules |= dict.fromkeys(lacks)


if __name__ == "__main__":
    facts, program, arguments = json.loads(sys.argv[1]), sys.argv[2], sys.argv[3:]
    if arguments == ["-m", "venv", "--clear", ".venv"]:
        shutil.rmtree(".venv", ignore_errors=True)
        Path(".venv/bin").mkdir(parents=True)
        shutil.copy(program, ".venv/bin/python")
        sys.exit("ensurepip" in facts.get("lacks", ()))
    elif arguments[0] == "bin/install.py":
        with Path("installs").open("a") as installs:
            print(facts["version"], *arguments[1:], file=installs)
    elif arguments != ["-m", "pip", "--version"]:
        pretend(**facts)
        runpy.run_path(arguments[0], run_name="__main__")
