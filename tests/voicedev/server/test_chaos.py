import pytest

from bench import chaos

pytestmark = pytest.mark.real


def test_a_short_chaos_run_loses_and_repeats_nothing():
    """One of each fault. How long recovery takes is the benchmark's business."""
    _, _, *checks, _, _ = chaos.run(faults=7, seed=1, pause_seconds=17)

    assert [(label, figure) for label, figure, _, met in checks if met is False] == []
