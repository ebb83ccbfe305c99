"""Starting points for the model form in Settings."""

from typing import NamedTuple

from routing.llm.model import DEFAULT_MODEL, OPENAI


class Preset(NamedTuple):
    label: str
    url: str
    name: str
    hint: str
    small: bool = False


PRESETS = {
    "openai": Preset("OpenAI", OPENAI, DEFAULT_MODEL, "Add a key from platform.openai.com."),
    "anthropic": Preset(
        "Anthropic", "https://api.anthropic.com/v1", "claude-haiku-5-5", "Add a key from platform.claude.com."
    ),
    "gemini": Preset(
        "Gemini",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "gemini-3.5-flash-lite",
        "Add a key from aistudio.google.com.",
    ),
    "openrouter": Preset(
        "OpenRouter", "https://openrouter.ai/api/v1", "google/gemini-3.5-flash-lite", "Add a key from openrouter.ai."
    ),
    # Both start a model with a context of 4,096 tokens on most machines.
    "ollama": Preset(
        "Ollama",
        "http://localhost:11434/v1",
        "gemma4",
        "It needs no key. Name a model from “ollama list” that has tools.",
        small=True,
    ),
    "lmstudio": Preset(
        "LM Studio",
        "http://localhost:1234/v1",
        "qwen/qwen3-4b-2507",
        "It needs no key. Start its server, and name a model that it has.",
        small=True,
    ),
}
