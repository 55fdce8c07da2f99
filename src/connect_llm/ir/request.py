"""A request, as it was read and as it is fitted to a target."""

from collections.abc import Sequence
from enum import Enum, StrEnum, auto
from typing import Any, Final, NamedTuple, final

from ..core.paths import At, Json
from ..core.reasoning import NO_INTENT, Intent
from .hosted import HostedTool, McpServer
from .notes import Notes
from .parts import CacheMark, Call, Part, Text, ToolKey
from .roles import SYSTEM, Role
from .traits import RequestTraits


@final
class Message:
    __slots__ = ("at", "parts", "role")

    def __init__(self, role: Role, parts: list[Part], at: At) -> None:
        self.role = role
        self.parts = parts
        self.at = at


@final
class Result:
    """What a tool returned."""

    __slots__ = ("at", "cache", "content", "id", "is_error", "name")

    def __init__(self, id: str, content: str | list[Part], at: At, name: str = "", is_error: bool = False) -> None:
        self.id = id  # of its call, as the client gave it
        # Once fitted, a lone text with no cache mark is a string, and a list has only files and text that is not empty.
        self.content = content
        self.at = at
        self.name = name  # of the tool, in a format that pairs results by name
        self.is_error = is_error
        self.cache: CacheMark | None = None

    @property
    def parts(self) -> Sequence[Part]:
        if isinstance(self.content, str):
            return [Text(self.content)] if self.content else []
        return self.content

    def make_editable(self) -> list[Part]:
        """Turn its content into a list of parts, which the caller can change in place."""
        self.content = parts = list(self.parts)
        return parts


@final
class Round:
    """An assistant's message that calls tools, with one result for each call, in the same order."""

    __slots__ = ("calls", "message", "results")

    def __init__(self, message: Message, calls: list[Call], results: list[Result]) -> None:
        self.message = message
        self.calls = calls  # those among the message's parts
        self.results = results


Turn = Message | Round


class Grammar(NamedTuple):
    syntax: str
    definition: str


class Tool:
    """A tool that the client runs."""

    def __init__(
        self,
        name: str,
        description: str,
        schema: Json | None,
        at: At,
        schema_key: str,
        strict: bool = False,
        openapi: bool = False,
        key: ToolKey | None = None,
        deferred: bool = False,
    ) -> None:
        self.name = name
        self.description = description
        self.schema = schema  # still the caller's own object, until it is fitted; None for a tool with no arguments
        self.at = at
        self.schema_key = schema_key  # the key under `at` that holds the schema
        self.strict = strict
        self.openapi = openapi  # the schema is in OpenAPI's dialect, not JSON Schema
        self.key = key  # None for a plain function; once fitted, set only for a custom tool that stays one
        self.cache: CacheMark | None = None
        self.grammar: Grammar | None = None  # that a custom tool's input must follow
        self.deferred = deferred  # the model is not to see it until a result loads it
        self.strict_at: At | None = None  # the setting that made it strict, if that is not its own `strict`

    def place_of_strict(self) -> At:
        return self.strict_at or (self.at, "strict")


class Mode(StrEnum):
    AUTO = "auto"
    NONE = "none"
    REQUIRED = "required"


class ToolChoice:
    def __init__(self, mode: Mode, at: At, allowed: list[ToolKey] | None = None, named: bool = False) -> None:
        self.mode = mode
        self.at = at
        self.allowed = allowed or []  # if it names none, all are allowed
        self.named = named  # one tool is forced, as opposed to a list that happens to hold one
        self.hosted: list[HostedTool] = []  # once fitted: those that it names, beside `allowed`


class Given:
    """A setting's value, and its place. The table that names the setting says what type the value has."""

    __slots__ = ("at", "value")

    def __init__(self, value: Any, at: At) -> None:
        self.value = value
        self.at = at


class OutputFormat:
    """JSON output: to a schema, or free-form if there is none."""

    def __init__(
        self,
        at: At,
        schema: Json | None = None,
        name: str = "",
        description: str = "",
        strict: bool | None = None,
        openapi: bool = False,
        unquoted: bool = False,
    ) -> None:
        self.at = at
        self.schema = schema  # still the caller's own object, until it is fitted
        self.name = name
        self.description = description
        self.strict = strict  # None where the source always enforces what it can
        self.openapi = openapi
        self.unquoted = unquoted  # the value is a string, which the client wants as bare text

    def described(self, schema: Json) -> Json:
        """The schema, for a target that has no other place for the description."""
        own = schema.get("description")
        if not self.description or own == self.description:
            return schema
        return schema | {"description": f"{self.description}\n\n{own}" if own else self.description}


class StoredHistory(NamedTuple):
    """A reference to earlier turns that only the source's provider holds."""

    code: str  # of the diagnostic, if the host lets it be dropped
    at: At
    name: str = ""  # what to call it, where its path does not say


class Thoughts(Enum):
    """Whether a client that does not say so wants to see the model's thoughts, by its format's custom."""

    UNWANTED = auto()
    EXPECTED = auto()  # its format shows them unasked, so the upstream is asked for them
    AS_NAMED_MODEL = auto()  # expected, unless the Claude that it named hides them; settled before writing


UNWANTED: Final = Thoughts.UNWANTED
EXPECTED: Final = Thoughts.EXPECTED
AS_NAMED_MODEL: Final = Thoughts.AS_NAMED_MODEL


class Request:
    """What a client sent. A reader fills it in, and judges nothing."""

    def __init__(self, intent_at: At, notes: Notes) -> None:
        self.notes = notes  # for its answer
        self.items: list[Message | Result] = []  # the conversation, in the order in which it came
        self.stored: tuple[StoredHistory, ...] = ()
        self.tools: list[Tool] = []
        self.choice: ToolChoice | None = None
        self.hosted: list[HostedTool] = []
        self.mcp_servers: Sequence[McpServer] = ()
        self.output: OutputFormat | None = None
        self.settings: dict[str, Given] = {}  # by the names in `protocols/common/settings.py`
        self.limit: int | None = None  # of output tokens
        self.limit_at: At = "max_tokens"
        self.intent: Intent = NO_INTENT
        self.intent_at = intent_at  # the place of its reasoning controls, or where they would be
        self.thoughts = UNWANTED


class FittedRequest(Request):
    """What a writer is given: a request that the target and its model accept. `request/fit.py` makes it so, in place.

    A reader knows the same object only as a `Request`. Its `items` then become `system` and `turns`.
    """

    def __init__(self, intent_at: At, notes: Notes, model: str, traits: RequestTraits) -> None:
        Request.__init__(self, intent_at, notes)
        self.model = model  # the name to write
        self.rules = traits.rules  # what that model accepts
        self.traits = traits  # what the target can hold for it
        self.stream = notes.streams
        self.system: list[Message] = []  # those before the first turn
        self.turns: list[Turn] = []
        self.marks: Sequence[CacheMark] = ()  # all that were read; one that the writer does not write is reported
        self.default_limit = False  # the token limit is not the client's, and so may grow

    def instruct(self, words: str, at: At) -> None:
        """Ask in words for what the target has no setting for. Only while `items` is still the conversation.

        The words follow the client's own system prompt, a place that no new turn moves.
        """
        turns = (place for place, item in enumerate(self.items) if type(item) is not Message or item.role is not SYSTEM)
        self.items.insert(next(turns, len(self.items)), Message(SYSTEM, [Text(words)], at))

    def place_of(self, setting: str) -> At:
        return self.settings[setting].at if setting in self.settings else setting


def message_of(turn: Turn) -> Message:
    return turn.message if isinstance(turn, Round) else turn
