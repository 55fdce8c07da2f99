"""The formats, and the table that finds each one's protocol."""

from enum import StrEnum
from functools import cache
from importlib import import_module
from typing import Any

from .errors import ConversionError


class Format(StrEnum):
    """A wire format. Every call that takes one also takes its name."""

    OPENAI_CHAT = "openai"
    OPENAI_RESPONSES = "openai_responses"
    CLAUDE = "claude"
    GEMINI = "gemini"

    @property
    def wire_name(self) -> str:
        """The name used in converter ids and on the command line."""
        return self.value

    @property
    def sse_end(self) -> bytes:
        """The bytes that close an SSE stream: `data: [DONE]` for Chat, else none."""
        end: bytes = protocol_of(self).sse_end
        return end

    @staticmethod
    def parse(name: str) -> "Format":
        """The format called `name`, in any case. Also takes `chat`, `openai_chat`, `responses` and `anthropic`."""
        found = _BY_NAME.get(name.strip().lower()) if isinstance(name, str) else None
        if found is None:
            raise ConversionError(f"unknown format {name!r}; use one of {', '.join(Format)}")
        return found


# The protocol's folder, then other names for the format.
_PROTOCOLS = {
    Format.OPENAI_CHAT: ("chat", "openai_chat"),
    Format.OPENAI_RESPONSES: ("responses",),
    Format.CLAUDE: ("claude", "anthropic"),
    Format.GEMINI: ("gemini",),
}
_BY_NAME = {name: format for format, names in _PROTOCOLS.items() for name in (format.value, *names)}


def protocol_of(format: str) -> Any:
    """The format's `Protocol`. Loading it by name keeps imports one-way, and a host pays only for what it uses."""
    return _load(Format.parse(format))


@cache
def _load(format: Format) -> Any:
    return import_module(f"..protocols.{_PROTOCOLS[format][0]}", __package__).PROTOCOL
