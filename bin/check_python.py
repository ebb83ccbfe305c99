"""Exits with the reason if the Python that runs this cannot run Voice Dev. Written for Python 3.6."""

import importlib
import platform
import sys
import sysconfig

OLDEST = (3, 11)
NEWEST = (3, 14)  # the last for which onnxruntime has wheels


def newest_here() -> "tuple[int, int]":
    """onnxruntime has stopped building for older Macs, and its last wheels know only the Pythons of their day."""
    macos = platform.mac_ver()[0].partition(".")[0]
    if macos in ("11", "12"):
        return (3, 12)
    # An Intel build of Python counts as an Intel Mac, also where Rosetta runs it on Apple silicon.
    if macos == "13" or (macos and platform.machine() == "x86_64"):
        return (3, 13)
    return NEWEST


def fault() -> str:
    version, newest = sys.version_info[:2], newest_here()
    if not OLDEST <= version <= newest:
        return f"is Python {dotted(version)}, and this computer needs {dotted(OLDEST)} to {dotted(newest)}"
    if platform.python_implementation() != "CPython" or sysconfig.get_config_var("Py_GIL_DISABLED"):
        return "is not the standard build of CPython, for which the speech libraries are made"
    for module in ("ctypes", "sqlite3", "ssl"):
        try:
            importlib.import_module(module)
        except ImportError:
            return f"was built without {module}"
    return ""


def dotted(version: "tuple[int, int]") -> str:
    return f"{version[0]}.{version[1]}"


if __name__ == "__main__":
    reason = fault()
    if reason:
        print(reason)
        sys.exit(1)
