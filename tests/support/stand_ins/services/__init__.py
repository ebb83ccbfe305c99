"""Stand-ins for real model services, written from their docs and their users' reports and never from our client.

"Recorded" in a comment means real traffic in the test cassettes of pydantic/pydantic-ai.
"""

from tests.support.stand_ins.services.anthropic import Anthropic
from tests.support.stand_ins.services.base import Reply, Service
from tests.support.stand_ins.services.deepseek import DeepSeek
from tests.support.stand_ins.services.gemini import Gemini
from tests.support.stand_ins.services.llamacpp import LlamaCpp
from tests.support.stand_ins.services.lmstudio import LMStudio
from tests.support.stand_ins.services.mistral import Mistral
from tests.support.stand_ins.services.ollama import Ollama
from tests.support.stand_ins.services.openai import OpenAI
from tests.support.stand_ins.services.openrouter import OpenRouter
from tests.support.stand_ins.services.vllm import VLLM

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
