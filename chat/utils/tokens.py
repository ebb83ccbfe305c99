"""Tokens are stored only as digests."""

import hashlib


def digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def bearer_digest(authorization: str) -> str | None:
    """Of the token in an Authorization header."""
    scheme, _, token = authorization.partition(" ")
    return digest(token.strip()) if scheme.lower() == "bearer" else None
