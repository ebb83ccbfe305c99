"""Making room on a machine, which both transports do in the same way."""

import asyncio

from agents.runner.driver import Driver, evict_idle
from agents.runner.protocol import Work


async def accept(events):
    return ()


def test_the_longest_idle_driver_is_evicted_first_and_a_busy_one_never():
    async def scene():
        drivers = {name: Driver(None, accept, lambda: None) for name in ("busy", "older", "newer")}
        drivers["busy"].give(Work(work_id="w", type="release"))

        assert evict_idle(drivers, -1) == []
        assert evict_idle(drivers, 1) == ["older"]
        assert evict_idle(drivers, 3) == ["older", "newer"]
        await drivers["busy"].close()

    asyncio.run(scene())
