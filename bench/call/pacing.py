"""The same microphone and the same stopwatch for both pipelines."""

import asyncio
import time

from bench.call.clips import RATE

CHUNK = RATE // 50
PATIENCE_SECONDS = 8
# An answer is over when no audio has come for this long.
SETTLE_SECONDS = 1.5


class Line:
    """`send` takes 16-bit samples. The pipeline adds the time.monotonic() of each piece of its audio to `answered`."""

    def __init__(self, send):
        self.send = send
        self.answered = []

    async def time_answers(self, clips, before=lambda clip: None):
        """For each clip, milliseconds from the end of speech to the first audio after it, or None if none comes."""
        times = []
        # The first turn of a call pays for loading, so it is played twice and counted once.
        for clip in [clips[0], *clips]:
            before(clip)
            times.append(await self._time_answer(clip))
        return times[1:]

    async def _time_answer(self, clip):
        pcm, began, sent = clip.pcm(), time.monotonic(), 0
        ended = began + clip.end
        while time.monotonic() < self._deadline(ended):
            sent += CHUNK
            # A microphone gives a chunk only once its last sample has been spoken.
            await asyncio.sleep(began + sent / RATE - time.monotonic())
            await self.send(pcm[(sent - CHUNK) * 2 : sent * 2].ljust(CHUNK * 2, b"\0"))
        return next((round((at - ended) * 1000) for at in self.answered if at > ended), None)

    def _deadline(self, ended):
        is_answered = self.answered and self.answered[-1] > ended
        return self.answered[-1] + SETTLE_SECONDS if is_answered else ended + PATIENCE_SECONDS
