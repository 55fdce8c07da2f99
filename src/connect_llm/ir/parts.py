"""The parts of a message or an answer.

A part's `at` is its place in the source payload. It serves diagnostics, and no decision depends on it. The IR's
commonest classes write out their `__init__`: compiled, that is eight times as fast as a dataclass's.
"""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Final, NamedTuple, final

from ..core.format import Format
from ..core.paths import ROOT, At, Json, Number


class StateKind(StrEnum):
    """The values are those of the envelope's stored format."""

    SIGNATURE = "signature"  # vouches for its reasoning, text or call
    REDACTED = "redacted"  # stands in for reasoning that the provider withholds
    ENCRYPTED = "encrypted"  # a whole reasoning item, which is good only under its own id
    DETAILS = "details"  # a list of reasoning entries, as JSON text
    PHASE = "phase"  # says whether a message is commentary or the final answer
    COMPACTION = "compaction"  # the opaque fields of a summary, as a JSON object of strings
    TAGS = "tags"  # what stood before and after reasoning that came within the text, with U+0000 between
    ENVELOPE = "envelope"  # state of the other kinds, sealed by us


COMMENTARY: Final = "commentary"  # the one phase whose loss matters: any message is taken for a final answer


class State:
    """Something opaque that a provider wants back on the next turn.

    A writer is given only state that the target issued, or an envelope, so it writes whatever state it finds.
    """

    item_id: str = ""  # of the item that encrypted reasoning came in
    vendor_key: str = ""  # the key that a signature came under, where a format has several for it
    summary_lengths: tuple[int, ...] = ()  # of the paragraphs of the reasoning's summary, if it has several
    touches_previous: bool | None = None  # whether a signed block stood right after another; None if unknown
    late: bool = False  # in a stream, it arrived after the part that it belongs to

    def __init__(self, kind: StateKind, data: str, issuer: Format, at: At = ROOT) -> None:
        self.kind = kind
        self.data = data
        self.issuer = issuer
        self.at = at


class MarkStyle(StrEnum):
    """The two families of prompt cache marks, which have no lifetime in common."""

    CACHE_CONTROL = "cache_control"  # Anthropic's
    BREAKPOINT = "prompt_cache_breakpoint"  # OpenAI's


class CacheMark:
    """The end of a prefix that the provider is asked to cache."""

    def __init__(self, style: MarkStyle, ttl: str, at: At) -> None:
        self.style = style
        self.ttl = ttl  # such as `5m`; empty for the provider's default
        self.at = at
        self.written = False  # a mark that no writer found a place for is reported


@final
class Native:
    """A part that the IR has no type for, as its own format spells it."""

    def __init__(self, format: Format, type: str, value: Json, at: At, code: str) -> None:
        self.format = format
        self.type = type
        self.value = value  # still the caller's, until it is known to be kept
        self.at = at
        self.code = code  # of the diagnostic, if the target cannot keep it
        self.state: State | None = None


class Logprob:
    __slots__ = ("alternatives", "logprob", "token", "utf8")

    def __init__(self, token: str, logprob: Number, utf8: bytes) -> None:
        self.token = token
        self.logprob = logprob
        self.utf8 = utf8  # a token may hold part of a character, which `token` cannot spell
        self.alternatives: list[Logprob] = []


@final
class Text:
    __slots__ = ("cache", "state", "text")

    def __init__(self, text: str, cache: CacheMark | None = None, state: State | None = None) -> None:
        self.text = text
        self.cache = cache
        self.state = state


@final
@dataclass(slots=True)
class Refusal:
    text: str
    at: At


@final
class Thought:
    """Reasoning: in full, as a summary, or with no text and only its state."""

    __slots__ = ("at", "state", "summary", "text")

    def __init__(self, text: str, at: At, state: State | None = None, summary: bool = False) -> None:
        self.text = text
        self.at = at
        self.state = state
        self.summary = summary


class FileKind(StrEnum):
    IMAGE = "image"
    AUDIO = "audio"
    VIDEO = "video"
    DOCUMENT = "file"


@final
@dataclass(slots=True)
class Inline:
    """A file's bytes."""

    base64: str
    data_url: str = ""  # kept if the bytes came as one, since building it again would copy them


@final
@dataclass(slots=True)
class Link:
    url: str


@final
@dataclass(slots=True)
class Upload:
    """A file that a vendor stores, and that only its own formats can name."""

    id: str
    vendor: str


@final
@dataclass(slots=True)
class File:
    kind: FileKind
    source: Inline | Link | Upload
    at: At
    mime: str = ""  # empty while it is not known
    name: str = ""
    detail: str = ""  # how closely the model is to look at an image
    detail_at: At = ROOT
    cache: CacheMark | None = None
    state: State | None = None

    def as_url(self) -> str:
        """The file's address, or its bytes as a data URL. An upload has neither."""
        if isinstance(self.source, Inline):
            return self.source.data_url or f"data:{self.mime};base64,{self.source.base64}"
        return self.source.url if isinstance(self.source, Link) else ""


class ToolKind(StrEnum):
    FUNCTION = "function"  # takes a JSON object
    CUSTOM = "custom"  # takes free text
    BUILT_IN = "built_in"  # the client runs it, but its format defines it and gives its calls a shape of their own


class ToolKey(NamedTuple):
    """A tool as its client knows it."""

    name: str
    namespace: str = ""
    kind: ToolKind = ToolKind.FUNCTION


@final
class Call:
    """A call of a tool that the client runs."""

    __slots__ = ("arguments", "at", "cache", "id", "key", "name", "state")

    def __init__(
        self,
        id: str,
        name: str,
        arguments: str | Json,
        at: At,
        key: ToolKey | None = None,
        state: State | None = None,
        cache: CacheMark | None = None,
    ) -> None:
        self.id = id
        self.name = name
        self.arguments = arguments  # text or an object: as they came, and once fitted, as the target takes them
        self.at = at
        self.key = key  # None for a plain function outside any namespace
        self.state = state
        self.cache = cache


@dataclass(slots=True)
class WebPage:
    url: str
    title: str = ""


@dataclass(slots=True)
class Document:
    """A file of the request, or of the provider's store."""

    title: str


class Citation:
    """A span of an answer, and what supports it. Places count the code points of all the choice's `Text` parts."""

    def __init__(self, start: int, end: int, source: WebPage | Document, quote: str, at: At, code: str) -> None:
        self.start = start
        self.end = end  # the same as `start` for a source of the answer as a whole
        self.source = source
        self.quote = quote  # the words of the source, if the provider gives them
        self.at = at
        self.code = code  # of the diagnostic, if the target cannot hold it


class Hosted(StrEnum):
    """The tools that a provider runs itself, and that more than one format has."""

    WEB_SEARCH = "web_search"
    WEB_FETCH = "web_fetch"
    CODE = "code_execution"


@final
@dataclass(slots=True)
class HostedCall:
    tool: Hosted
    id: str  # its result has the same; with none, a result belongs to the latest call
    inputs: list[str]  # the queries, the URLs or the one piece of code
    at: At
    state: State | None = None
    language: str = "python"  # of code
    native: Native | None = None  # as its own format spells it, for a client of that format


@final
@dataclass(slots=True)
class HostedResult:
    tool: Hosted
    id: str
    at: At
    pages: list[WebPage] = field(default_factory=list)  # that were found or fetched
    output: str = ""  # what the code printed, or the text of the page
    error: str = ""  # why it failed, if it did
    state: State | None = None
    native: Native | None = None  # as its own format spells it, for a client of that format


@final
@dataclass(slots=True)
class Compaction:
    """A summary that the model reads in place of all the conversation before it."""

    text: str
    at: At
    cache: CacheMark | None = None
    state: State | None = None


Whole = File | HostedCall | HostedResult | Compaction | Native  # the parts that a stream gives in one piece
Part = Text | Refusal | Thought | Call | Whole

# Python 3.11 is slow to look up an enum's member on its class, so those on the usual path have names here.
SIGNATURE: Final = StateKind.SIGNATURE
ENVELOPE: Final = StateKind.ENVELOPE
FUNCTION: Final = ToolKind.FUNCTION


def take_state(part: Part) -> State | None:
    """Remove a part's state and return it."""
    if isinstance(part, Refusal):
        return None
    state, part.state = part.state, None
    return state
