"""Answering one message to the orchestrator: by a command, by the model, or by an agent."""
