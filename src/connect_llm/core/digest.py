"""Stable stand-ins for names and ids that a target refuses."""

from hashlib import sha256


def digest(text: str) -> str:
    """64 hex digits that depend on the text alone."""
    return sha256(text.encode("utf-8", "surrogatepass")).hexdigest()
