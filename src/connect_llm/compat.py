"""What the Java library's API has beyond ours: converter ids and finish reasons."""

from typing import Final

from .core.errors import ConversionError
from .core.format import Format
from .ir.response import FILTERED, LENGTH, TOOL_CALLS, UNFINISHED
from .pipeline.registry import PAIRS
from .protocols.common.finishes import reason_of

_BY_CONVERTER: Final = {
    pair.route.converter: pair.route for row in PAIRS.values() for pair in row.values() if pair.route.steps
}
_CHAT_WORDS: Final = {TOOL_CALLS: "tool_calls", LENGTH: "length", UNFINISHED: "length", FILTERED: "content_filter"}
_CLAUDE_WORDS: Final = {TOOL_CALLS: "tool_use", LENGTH: "max_tokens", UNFINISHED: "max_tokens", FILTERED: "refusal"}


def formats_of(converter: str) -> tuple[Format, Format]:
    """The source and the target that a converter id names."""
    route = _BY_CONVERTER.get(converter) if isinstance(converter, str) else None
    if route is None:
        raise ConversionError(
            f"unknown converter id {converter!r}; it is <source>_to_<target>, such as claude_to_gemini"
        )
    return route.source, route.target


class FinishReasons:
    """Between Claude's stop reasons and Chat's finish reasons. Any other reason becomes a plain stop."""

    @staticmethod
    def from_claude(reason: str) -> str:
        """Chat's finish reason for Claude's stop reason."""
        return _CHAT_WORDS.get(reason_of(reason), "stop")

    @staticmethod
    def to_claude(reason: str) -> str:
        """Claude's stop reason for Chat's finish reason."""
        return _CLAUDE_WORDS.get(reason_of(reason), "end_turn")
