"""The parts of a message or an answer. `at` is a part's place in the source payload."""

from dataclasses import dataclass, field
from typing import Any

from ..core.context import ToolKey
from ..core.conversion import CacheMark
from ..core.paths import ROOT, At, Json

# The kinds of opaque state.
SIGNATURE = "signature"  # vouches for its reasoning, text or call
REDACTED = "redacted"  # stands in for reasoning that is withheld
ENCRYPTED = "encrypted"  # a whole reasoning item, tied to its `id`
DETAILS = "details"  # a list of reasoning entries, as JSON text
PHASE = "phase"  # whether a message is commentary or the final answer; between equal formats, also an item's id
ENVELOPE = "envelope"  # another format's state, sealed


@dataclass(slots=True)
class State:
    """Something that a provider wants back on the next turn.

    As decoded, its issuer is the payload's own format. As encoded, it is the target's own or an envelope, which
    names its issuer: the envelope passes see to that, so encoders write whatever state they find.
    """

    kind: str
    data: str
    at: At = ROOT
    id: str = ""  # of its item, or for a signature that came through Chat, the key that it came under
    parts: str = ""  # the lengths of its summary's parts, with commas between, if it has several
    late: bool = False  # in a stream, it came after the part that it belongs to


@dataclass(slots=True)
class Citation:
    url: str = ""
    title: str = ""
    start: int = 0
    end: int = 0
    own: Json | None = None  # between equal formats, any other kind of citation, as it came


@dataclass(slots=True)
class Annotations:
    """What an answer says about its text. Log probabilities have OpenAI's shape, which holds the most."""

    at: At
    citations: list[Citation] = field(default_factory=list)
    logprobs: list[Json] = field(default_factory=list)


@dataclass(slots=True)
class Text:
    text: str
    cache: CacheMark | None = None
    state: State | None = None
    annotations: Annotations | None = None


@dataclass(slots=True)
class Refusal:
    text: str
    at: At
    state: State | None = None  # never set; every part has the field


@dataclass(slots=True)
class Thought:
    """Reasoning: in full, as a summary (in one or more paragraphs), or only as opaque state."""

    text: str
    at: At
    state: State | None = None
    summary: bool = False


@dataclass(slots=True)
class File:
    """Media, given by exactly one of `data` (base64), `url` and `file_id`."""

    kind: str  # image, audio, video or file
    at: At
    mime: str = ""
    data: str = ""
    url: str = ""
    file_id: str = ""
    name: str = ""
    detail: str = ""
    detail_at: At = ROOT
    cache: CacheMark | None = None
    state: State | None = None
    data_url: str = ""  # kept when the data came as one, to save building it again

    def as_url(self) -> str:
        return self.url or self.data_url or f"data:{self.mime};base64,{self.data}"


@dataclass(slots=True)
class Opaque:
    """A part of an answer that only the source's format can hold, such as a hosted tool's call."""

    type: str
    value: Json
    at: At
    code: str
    state: State | None = None


@dataclass(slots=True)
class Result:
    id: str
    content: "str | list[Part]"
    at: At
    name: str = ""  # of the tool, where results pair by name
    is_error: bool = False
    cache: CacheMark | None = None

    @property
    def parts(self) -> "list[Part]":
        return [Text(self.content, self.cache)] if isinstance(self.content, str) else self.content


@dataclass(slots=True)
class Call:
    id: str
    name: str
    arguments: Any  # as they came, text or object, until a pass puts them in the target's form
    at: At
    origin: ToolKey | None = None  # for any call but a plain function's
    state: State | None = None
    cache: CacheMark | None = None
    result: Result | None = None  # in a request, once the history is paired
    free_text: bool = False  # in an answer, the upstream gave a custom tool's raw input


Part = Text | Refusal | Thought | File | Call | Opaque


class Content:
    """What a message or an answer holds.

    Most are plain: one text, calls, or one text and then calls, with no state or cache mark. Then `content` is that
    text, and passes have nothing to look through. Otherwise it is a list of parts, calls included.
    """

    __slots__ = ("calls", "content")

    content: str | list[Part]
    calls: list[Call] | None

    @property
    def parts(self) -> list[Part]:
        """The content as a list, which it then stays. From then on `calls` may lack some, until a pass lists them."""
        content = self.content
        if isinstance(content, list):
            return content
        parts: list[Part] = [] if content == "" else [Text(content)]
        if self.calls is not None:
            parts += self.calls
        self.content = parts
        return parts

    def add_content(self, content: str | list[Part]) -> None:
        if self.calls is None and not self.content:
            self.content = content
        elif isinstance(content, str):
            self.parts.append(Text(content))
        else:
            self.parts.extend(content)

    def add_call(self, call: Call) -> None:
        if type(self.content) is list:
            self.content.append(call)
        elif call.state is not None or call.cache is not None:
            self.parts.append(call)
        elif self.calls is None:
            self.calls = [call]
        else:
            self.calls.append(call)
