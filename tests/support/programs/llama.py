"""A real llama.cpp server from conda-forge, with a model that is big enough only to check the wire."""

import json
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import gguf
import httpx
import ml_dtypes  # noqa: F401 (it lets numpy read bfloat16)
import numpy as np
from filelock import FileLock
from huggingface_hub import hf_hub_download
from safetensors import safe_open

from tests.support.cache import CACHE
from tests.support.programs import conda
from tests.support.waiting import free_port, until

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# The model's own template leaves tools out.
WITH_TOOLS = ("--chat-template-file", Path(__file__).with_name("chatml_tools.jinja"))


@contextmanager
def serve(*flags):
    """Gives its address."""
    program, port = conda.environment("llama.cpp", "llama.cpp * cpu*") / "bin/llama-server", free_port()
    command = [program, "-m", _model_file(), "--jinja", "--host", "127.0.0.1", "--port", port]
    command += ["--parallel", 1, "--threads", 1, *flags]
    url = f"http://127.0.0.1:{port}"
    with subprocess.Popen(map(str, command), env={}, stderr=subprocess.DEVNULL) as server:
        try:
            until(lambda: _is_ready(url))
            yield url
        finally:
            server.kill()


def tokens_in(url, request):
    """As the server's own template and tokenizer count them."""
    with httpx.Client(base_url=url, trust_env=False) as server:
        prompt = server.post("/apply-template", json=request).json()["prompt"]
        return len(server.post("/tokenize", json={"content": prompt}).json()["tokens"])


def _is_ready(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/health", trust_env=False).is_success
    return False


def _model_file():
    file = CACHE / "smollm2-135m.gguf"
    with FileLock(f"{file}.lock"), tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        if not file.exists():
            for name in ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"):
                hf_hub_download(MODEL, name, local_dir=scratch)
            _convert(Path(scratch), converted := Path(scratch, "model.gguf"))
            converted.rename(file)
    return file


def _convert(folder, file):
    config = json.loads((folder / "config.json").read_text())
    head_size = config["hidden_size"] // config["num_attention_heads"]
    out = gguf.GGUFWriter(file, "llama")
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_block_count(config["num_hidden_layers"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_rope_dimension_count(head_size)
    _add_tokenizer(out, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with safe_open(folder / "model.safetensors", "np") as weights:
        for name in weights.keys():  # noqa: SIM118 (it is no dictionary)
            tensor = weights.get_tensor(name).astype(np.float32)
            if name.endswith(("q_proj.weight", "k_proj.weight")):  # llama.cpp interleaves the two rotary halves
                tensor = tensor.reshape(-1, 2, head_size // 2, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
            kind = gguf.GGMLQuantizationType.Q8_0 if tensor.ndim == 2 else gguf.GGMLQuantizationType.F32
            out.add_tensor(names.get_name(name, try_suffixes=(".weight",)), gguf.quantize(tensor, kind), raw_dtype=kind)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


def _add_tokenizer(out, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    vocabulary, special = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    out.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(out)
