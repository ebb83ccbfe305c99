"""Pipecat with its defaults and our models. Runs in its own virtualenv: a job on stdin, the times on stdout."""

import asyncio
import json
import sys
import time
from pathlib import Path

from loguru import logger
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.frames.frames import (
    InputAudioRawFrame,
    LLMContextFrame,
    LLMFullResponseEndFrame,
    LLMFullResponseStartFrame,
    LLMTextFrame,
)
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import LLMContextAggregatorPair, LLMUserAggregatorParams
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.services.piper.tts import PiperTTSService
from pipecat.services.whisper.stt import WhisperSTTService
from pipecat.transports.base_input import BaseInputTransport
from pipecat.transports.base_output import BaseOutputTransport
from pipecat.transports.base_transport import TransportParams
from pipecat.workers.runner import WorkerRunner

from bench.call.clips import RATE, Clip
from bench.call.pacing import Line

TRANSPORT = TransportParams(audio_in_enabled=True, audio_out_enabled=True)


class Microphone(BaseInputTransport):
    async def start(self, frame):
        await super().start(frame)
        await self.set_transport_ready(frame)

    async def send(self, pcm):
        await self.push_audio_frame(InputAudioRawFrame(pcm, RATE, 1))


class Speaker(BaseOutputTransport):
    def __init__(self, line):
        super().__init__(TRANSPORT)
        self.line = line

    async def start(self, frame):
        await super().start(frame)
        await self.set_transport_ready(frame)

    async def write_audio_frame(self, frame):
        self.line.answered.append(time.monotonic())
        return True


class InstantAnswer(FrameProcessor):
    """Takes the model's place and costs no time, whatever was heard."""

    text = ""

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if not isinstance(frame, LLMContextFrame):
            await self.push_frame(frame, direction)
            return
        for part in LLMFullResponseStartFrame(), LLMTextFrame(self.text), LLMFullResponseEndFrame():
            await self.push_frame(part)


async def measure(job):
    microphone, voice = Microphone(TRANSPORT), Path(job["voice"])
    line = Line(microphone.send)
    user, assistant = LLMContextAggregatorPair(
        LLMContext(), user_params=LLMUserAggregatorParams(vad_analyzer=SileroVADAnalyzer())
    )
    mind = InstantAnswer() if job["answers"] else OpenAILLMService(base_url=job["model_url"], api_key="none")
    whisper = WhisperSTTService(settings=WhisperSTTService.Settings(model=job["whisper"]))
    piper = PiperTTSService(settings=PiperTTSService.Settings(voice=voice.stem), download_dir=voice.parent)
    worker = PipelineWorker(Pipeline([microphone, whisper, user, mind, piper, Speaker(line), assistant]))
    started = asyncio.Event()
    worker.add_event_handler("on_pipeline_started", lambda *_: started.set())
    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    running = asyncio.create_task(runner.run())
    await asyncio.wait_for(started.wait(), 60)
    times = await line.time_answers(
        [Clip(**clip) for clip in job["clips"]],
        before=lambda clip: setattr(mind, "text", job["answers"].get(clip.text)),
    )
    await runner.cancel()
    await running
    return times


if __name__ == "__main__":
    logger.remove()
    logger.add(sys.stderr, level="ERROR")
    print(json.dumps(asyncio.run(measure(json.load(sys.stdin)))))
