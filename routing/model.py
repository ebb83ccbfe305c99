"""The released names of the model's client, which is in `routing.llm`."""

from routing.llm.completion import LONGEST_REPLY, Completion, load_client
from routing.llm.model import DEFAULT_MODEL, Json, Model
from routing.llm.wire import ToolRequest
from routing.trial import try_model

__all__ = ["DEFAULT_MODEL", "LONGEST_REPLY", "Completion", "Json", "Model", "ToolRequest", "load_client", "try_model"]
