"""What is decided about an agent: its name, role, provider and machine, and what it may do."""
