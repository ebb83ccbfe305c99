"""One function for each thing that can happen to an exchange, a schedule, a memory or a conversation."""
