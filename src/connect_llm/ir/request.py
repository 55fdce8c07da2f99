"""A request."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..core.context import ToolKey
from ..core.conversion import CacheMark
from ..core.paths import ROOT, At, Json
from ..core.reasoning import NO_INTENT, Intent
from .parts import Call, Part, Result

SYSTEM, USER, ASSISTANT = "system", "user", "assistant"


@dataclass(slots=True)
class Message:
    role: str
    parts: list[Part]
    at: At
    calls: Sequence[Call] = ()  # the calls among `parts`, once the history is paired


@dataclass(slots=True)
class Tool:
    name: str
    description: str
    schema: Any  # still the caller's, until the tool pass fits it to the target
    at: At
    schema_key: str
    strict: bool = False
    origin: ToolKey | None = None  # for any tool but a plain function
    cache: CacheMark | None = None
    grammar: tuple[str, str] | None = None  # a custom tool's syntax and definition
    deferred: bool = False
    openapi: bool = False  # the schema is in the OpenAPI dialect, not JSON Schema


@dataclass(slots=True)
class ToolChoice:
    mode: str  # auto, none or required
    at: At
    allowed: list[ToolKey] = field(default_factory=list)  # empty for all tools
    named: bool = False  # one tool is forced, as opposed to a list that happens to hold one


@dataclass(slots=True)
class WebSearch:
    config: Json  # the source's own, for the host's callback
    at: At
    options: dict[str, tuple[Any, At]] = field(default_factory=dict)
    position: int = sys.maxsize  # among the tools, so that those declared later stay last


@dataclass(slots=True)
class OutputFormat:
    """JSON output: to a schema, or free-form when `schema` is None."""

    at: At
    schema: Any = None
    name: str = ""
    description: str = ""
    strict: bool | None = None  # None where the source always enforces what it can
    openapi: bool = False

    def described_schema(self) -> Any:
        """For a target that has no place for a description but the schema."""
        own = self.schema.get("description")
        if not self.description or own == self.description:
            return self.schema
        return self.schema | {"description": f"{self.description}\n\n{own}" if own else self.description}


Settings = dict[str, tuple[Any, At]]  # by the names in `protocols.common.settings`: the value and its place


@dataclass(slots=True)
class Request:
    """As decoded, the conversation is `items`. The history pass turns it into `system` and `messages`."""

    items: list[Message | Result]
    tools: list[Tool]
    settings: Settings
    choice: ToolChoice | None = None
    web_search: WebSearch | None = None
    output: OutputFormat | None = None
    stream: bool = False
    model: str = ""  # the name to write
    family: str = ""  # the name whose rules apply
    system: Sequence[Message] = ()
    messages: Sequence[Message] = ()
    intent: Intent = NO_INTENT  # the one to write
    intent_at: At = ROOT
    default_limit: bool = False  # the token limit is the host's default, and so may grow

    def place_of(self, setting: str) -> At:
        return self.settings[setting][1] if setting in self.settings else setting
