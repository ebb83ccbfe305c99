"""A machine that dials in to a hub over HTTP."""
