"""Speaking the Agent Client Protocol to an agent's process."""
