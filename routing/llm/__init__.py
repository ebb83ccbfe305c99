"""The orchestrator's language model, and what is particular to each service that offers one."""
