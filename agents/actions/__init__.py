"""One function for each thing that can happen to an agent. Each checks, writes and announces."""
