"""The oldest and the newest Python that bin/setup takes on this computer, from conda-forge."""

from bin import check_python
from tests.support.programs import conda

OLDEST = check_python.dotted(check_python.OLDEST)
NEWEST = check_python.dotted(check_python.newest_here())


def python(version):
    not_free_threaded = f"python_abi {version}.* *_cp{version.replace('.', '')}"
    return conda.environment(f"python-{version}", f"python {version}.*", not_free_threaded) / "bin/python3"
