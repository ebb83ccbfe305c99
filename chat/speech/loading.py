"""What the transcriber and the synthesiser share: one instance per process, and readable failures."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from chat.speech.config import SpeechConfig, SpeechError

Engine = TypeVar("Engine")


def once_per_config(load: Callable[[SpeechConfig], Engine]) -> Callable[[SpeechConfig], Engine]:
    """Like functools.cache, except that threads which arrive together share one load."""
    lock = threading.Lock()
    loaded: dict[SpeechConfig, Engine] = {}

    def get(config: SpeechConfig) -> Engine:
        if config not in loaded:
            with lock:
                if config not in loaded:
                    loaded[config] = load(config)
        return loaded[config]

    return get


@contextmanager
def failing_as(summary: str) -> Iterator[None]:
    """The native libraries raise anything from RuntimeError to a bare Exception."""
    try:
        yield
    except SpeechError:
        raise
    except Exception as error:
        reason = str(error).strip().rstrip(".") or type(error).__name__
        raise SpeechError(f"{summary}: {reason}.") from error
