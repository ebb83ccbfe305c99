"""Matching a message's words against the grammar's sentences."""
