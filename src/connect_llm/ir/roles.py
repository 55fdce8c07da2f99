"""Who speaks in a conversation."""

from enum import StrEnum
from typing import Final


class Role(StrEnum):
    SYSTEM = "system"
    USER = "user"
    ASSISTANT = "assistant"
    TOOL = "tool"  # speaks in a `Result`, and never in a `Message`


SYSTEM: Final = Role.SYSTEM
USER: Final = Role.USER
ASSISTANT: Final = Role.ASSISTANT
TOOL: Final = Role.TOOL
