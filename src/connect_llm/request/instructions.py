"""Asking in words for what the target has no setting for."""

from ..core.paths import At
from ..ir.parts import Text
from ..ir.request import Message, Result
from ..ir.roles import SYSTEM


def add_instruction(words: str, at: At, items: list[Message | Result]) -> None:
    """It follows the client's own system prompt, a place that no new turn moves."""
    turns = (place for place, item in enumerate(items) if type(item) is not Message or item.role is not SYSTEM)
    items.insert(next(turns, len(items)), Message(SYSTEM, [Text(words)], at))
