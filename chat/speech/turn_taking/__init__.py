"""Deciding, from sound and words, when the user has begun and finished speaking."""
