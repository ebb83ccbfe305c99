"""Messages as safe HTML."""
