"""Turn Whisper's safetensors weights into a CTranslate2 model, without torch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np

Weights = dict[str, Any]


def convert_whisper(source: Path, target: Path) -> None:
    from ctranslate2.specs import WhisperSpec

    shape = _read_json(source / "config.json")
    generation = _read_json(source / "generation_config.json")
    weights = _read_weights(source)
    spec = WhisperSpec(
        shape["encoder_layers"],
        shape["encoder_attention_heads"],
        shape["decoder_layers"],
        shape["decoder_attention_heads"],
    )
    _fill_stack(spec.encoder, weights, "encoder")
    _fill_stack(spec.decoder, weights, "decoder")
    _fill_linear(spec.encoder.conv1, weights, "encoder.conv1")
    _fill_linear(spec.encoder.conv2, weights, "encoder.conv2")
    embeddings = weights["decoder.embed_tokens.weight"]
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = embeddings
    spec.register_vocabulary(_vocabulary(source, shape["vocab_size"]))
    spec.config.suppress_ids = generation.get("suppress_tokens", [])
    spec.config.suppress_ids_begin = generation.get("begin_suppress_tokens", [])
    spec.config.alignment_heads = generation.get("alignment_heads", [])
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize(quantization="int8")
    target.mkdir(parents=True, exist_ok=True)
    spec.save(str(target))
    shutil.copy(source / "tokenizer.json", target)


def _read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def _read_weights(source: Path) -> Weights:
    from safetensors.numpy import load_file

    whole = source / "model.safetensors"
    files = [whole] if whole.exists() else source.glob("model-*.safetensors")
    return {
        name.removeprefix("model."): tensor.astype(np.float32, copy=False)
        for file in files
        for name, tensor in load_file(file).items()
    }


def _vocabulary(source: Path, size: int) -> list[str]:
    tokenizer = _read_json(source / "tokenizer.json")
    added = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | added
    # Older tokenizers leave out the timestamp tokens that end the vocabulary.
    return sorted(ids, key=ids.get) + [f"<|{step * 0.02:.2f}|>" for step in range(size - len(ids))]


def _fill_stack(stack: Any, weights: Weights, side: str) -> None:
    stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
    _fill_norm(stack.layer_norm, weights, f"{side}.layer_norm")
    for index, layer in enumerate(stack.layer):
        name = f"{side}.layers.{index}"
        _fill_attention(layer.self_attention, weights, f"{name}.self_attn", fused=["q k v", "out"])
        if side == "decoder":
            _fill_attention(
                layer.attention,
                weights,
                f"{name}.encoder_attn",
                fused=["q", "k v", "out"],
            )
        _fill_linear(layer.ffn.linear_0, weights, f"{name}.fc1")
        _fill_linear(layer.ffn.linear_1, weights, f"{name}.fc2")
        _fill_norm(layer.ffn.layer_norm, weights, f"{name}.final_layer_norm")


def _fill_attention(attention: Any, weights: Weights, name: str, fused: list[str]) -> None:
    for linear, parts in zip(attention.linear, fused, strict=True):
        _fill_linear(linear, weights, *(f"{name}.{part}_proj" for part in parts.split()))
    _fill_norm(attention.layer_norm, weights, f"{name}_layer_norm")


def _fill_linear(linear: Any, weights: Weights, *names: str) -> None:
    linear.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
    # The key projection has no bias.
    biases = []
    for name in names:
        zeros = np.zeros(len(weights[f"{name}.weight"]), np.float32)
        biases.append(weights.get(f"{name}.bias", zeros))
    linear.bias = np.concatenate(biases)


def _fill_norm(norm: Any, weights: Weights, name: str) -> None:
    norm.gamma = weights[f"{name}.weight"]
    norm.beta = weights[f"{name}.bias"]
