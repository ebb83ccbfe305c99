"""Sentences as vectors, from a small local model. Until that is downloaded, there are none."""

import logging
import threading
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import TypeAlias

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

logger = logging.getLogger(__name__)

# Of length 1, so that `a @ b` is the cosine.
Vector: TypeAlias = NDArray[np.float32]

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = "onnx/model_quantized.onnx"
TOKENIZER = "tokenizer.json"
MOST_TOKENS = 64
MOST_CHARACTERS = 600

_loading = threading.Lock()


def embed(text: str) -> Vector | None:
    """Only the start of a long text counts."""
    with _loading:
        encode = _encoder(folder()) if is_there() else None
    return encode(text[:MOST_CHARACTERS]) if encode else None


def folder() -> Path:
    own = settings.MEANING
    return Path(own).expanduser() if own else settings.CACHE / "meaning"


def is_off() -> bool:
    return settings.MEANING.lower() == "none"


def is_there() -> bool:
    return not is_off() and all((folder() / name).is_file() for name in (WEIGHTS, TOKENIZER))


def fetch() -> None:
    """Each file arrives whole or not at all. A folder of the user's own is left alone."""
    if settings.MEANING or is_there():
        return
    from huggingface_hub import hf_hub_download

    for name in (WEIGHTS, TOKENIZER):
        hf_hub_download(REPOSITORY, name, local_dir=folder())


def prepare() -> None:
    """Fetches and loads the model in the background."""
    threading.Thread(target=_prepare, name="meaning", daemon=True).start()


def _prepare() -> None:
    try:
        fetch()
    except Exception as error:
        logger.error("The model for meaning could not be downloaded: %s", error)
    embed("")


@cache
def _encoder(source: Path) -> Callable[[str], Vector] | None:
    import onnxruntime
    from tokenizers import Tokenizer

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = False
    try:
        session = onnxruntime.InferenceSession(source / WEIGHTS, options, providers=["CPUExecutionProvider"])
        tokenizer = Tokenizer.from_file(str(source / TOKENIZER))
    except Exception as error:  # both libraries raise a bare Exception
        logger.error("The model for meaning in %s could not be loaded: %s", source, error)
        return None
    tokenizer.no_padding()
    tokenizer.enable_truncation(MOST_TOKENS)

    @lru_cache(maxsize=1024)
    def encode(text: str) -> Vector:
        ids = np.array([tokenizer.encode(text.encode(errors="replace").decode()).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)

    return encode
