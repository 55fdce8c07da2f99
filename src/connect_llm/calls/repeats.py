"""Arguments that an upstream says more than once, or encodes twice.

A fragment should only add to the arguments. Compatible servers also send all the arguments so far in each fragment,
send the whole again at the end, put `{}` before or after them, or wrap them in a JSON string. What has left for the
client cannot be taken back, so a stream holds such fragments, and these functions say what they add.
"""

from itertools import pairwise
from typing import Final

from ..core.jsontext import decode_exact

_NO_ARGUMENTS: Final = ("null", '""')


def opens_oddly(text: str) -> bool:
    """Whether arguments that begin so may be something else than one JSON object."""
    return text.startswith(('"', "{}", "null"))


def are_snapshots(fragments: list[str]) -> bool:
    """Whether each fragment holds all of the one before."""
    return all(later.startswith(earlier) for earlier, later in pairwise(fragments))


def rest_of(sent: str, held: list[str]) -> str:
    """What the held fragments add to the arguments that have been sent."""
    joined = "".join(held)
    meant = _meaning(sent + joined)
    if meant and meant.startswith(sent):
        return meant[len(sent) :]
    return held[-1][len(sent) :] if sent and are_snapshots([sent, *held]) else joined


def plain_arguments(text: str) -> str:
    """The one JSON object that a call's whole arguments mean. If they mean none, or several, they stay as they are."""
    return _meaning(text) or text


def _meaning(text: str) -> str:
    if text in _NO_ARGUMENTS:
        return "{}"
    try:
        if not text.startswith('"'):
            return _only_object(text)
        inner, end = decode_exact(text)
        return _only_object(inner) if end == len(text.rstrip()) else ""
    except (ValueError, RecursionError):
        return ""


def _only_object(text: str) -> str:
    """The text of the one object in a row of them, repeats and empty ones aside. Empty if there is no such one."""
    found: object = None
    found_text, start = "", 0
    while (brace := text.find("{", start)) >= 0 and not text[start:brace].strip():
        value, start = decode_exact(text, brace)
        if not found_text or (value and not found):
            found, found_text = value, text[brace:start]
        elif value and value != found:
            return ""
    return "" if text[start:].strip() else found_text


def fingerprint(arguments: str) -> int:
    """Knows arguments again without keeping them, even if the server has spaced them anew."""
    return hash(arguments.replace(" ", "").strip() or "{}")
