"""What the benchmarks that run the whole product share."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.stack import Stack


@contextmanager
def scratch_stack(**settings):
    """Not yet started."""
    with tempfile.TemporaryDirectory() as folder:
        stack = Stack(Path(folder), **settings)
        try:
            yield stack
        finally:
            stack.__exit__()


def percentile(values, share):
    return sorted(values)[min(len(values) - 1, int(len(values) * share))]


def report(rows):
    """Each row is a label, a figure, a target and whether it is met. Returns the exit status."""
    print("| | Figure | Target | Met |\n|---|---|---|---|")
    for label, figure, target, met in rows:
        print(f"| {label} | {figure} | {target} | {'' if met is None else 'yes' if met else '**no**'} |")
    return int(any(met is False for *_, met in rows))
