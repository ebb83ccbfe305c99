"""Ordinary talk that the grammar does not match, and where work is delivered. See docs/understanding.md."""
