"""The coding agents that a machine can start, and what is particular to each."""
