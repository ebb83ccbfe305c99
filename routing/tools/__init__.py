"""The one registry of tools, which serves instant commands, the model and the HTTP API alike."""

from routing.tools import agents, changes, direct, memory, schedules, workspace  # noqa: F401 (importing registers them)
from routing.tools.registry import MODEL_WAIT, TOOLS, Caller, Outcome, Tool, offered, run_tool, served_by_orchestrator

__all__ = ["MODEL_WAIT", "TOOLS", "Caller", "Outcome", "Tool", "offered", "run_tool", "served_by_orchestrator"]
