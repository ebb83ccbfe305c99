"""The parts of a socket: its frames, what it follows, and what it stores."""
