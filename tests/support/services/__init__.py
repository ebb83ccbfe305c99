"""Stand-ins for real model services, written from their docs and their users' reports and never from our client.

"Recorded" in a comment means real traffic in the test cassettes of pydantic/pydantic-ai.
"""

from tests.support.services.anthropic import Anthropic
from tests.support.services.base import Reply, Service
from tests.support.services.deepseek import DeepSeek
from tests.support.services.gemini import Gemini
from tests.support.services.llamacpp import LlamaCpp
from tests.support.services.lmstudio import LMStudio
from tests.support.services.mistral import Mistral
from tests.support.services.ollama import Ollama
from tests.support.services.openai import OpenAI
from tests.support.services.openrouter import OpenRouter
from tests.support.services.vllm import VLLM

__all__ = ["SERVICES", "Reply", "Service"]

SERVICES = {
    "openai": OpenAI,
    "deepseek": DeepSeek,
    "openrouter": OpenRouter,
    "gemini": Gemini,
    "anthropic": Anthropic,
    "mistral": Mistral,
    "vllm": VLLM,
    "ollama": Ollama,
    "lmstudio": LMStudio,
    "llamacpp": LlamaCpp,
}
