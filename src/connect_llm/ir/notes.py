"""What a request leaves in its context for its answer."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Final, Protocol

from ..core.context import ConversionContext
from .parts import Part, Text, ToolKey


@dataclass(slots=True)
class SentTool:
    """A tool that the upstream knows otherwise than the client does."""

    key: ToolKey
    own_names: Mapping[str, str] = field(default_factory=dict)  # the client's names of arguments, by their aliases


class Edits:
    """What must be done to the answer's text, because the upstream was not asked for just what the client wants."""

    def __init__(self) -> None:
        self.stops: set[str] = set()  # to cut it at
        self.finds_json = False  # the JSON may have words or a code fence around it
        self.wrapped = False  # it is the one property of an object
        self.answer_tool = ""  # it comes as the arguments of a call of this tool
        self.null_keys: frozenset[str] = frozenset()  # a null under one of these stands for an absent property
        self.unquoted = False  # it is a string, which the client wants as bare text


class _HasParts(Protocol):
    @property
    def parts(self) -> Sequence[Part]: ...


class Prompt:
    """Some of a request's messages. Only their texts are pickled, and those are picked out only when asked for."""

    def __init__(self, items: Sequence[_HasParts], texts: Sequence[str] = ()) -> None:
        self._items = items
        self._texts = texts

    def texts(self) -> Sequence[str]:
        return self._texts or [part.text for item in self._items for part in item.parts if type(part) is Text]

    def __reduce__(self) -> tuple[object, ...]:
        return Prompt, ((), self.texts())


class Notes:
    def __init__(self, asked_model: str = "", wants_usage: bool = True, streams: bool = False) -> None:
        self.asked_model = asked_model  # the name that the client used
        self.wants_usage = wants_usage  # in a stream, where its format makes that optional
        self.streams = streams  # the upstream is asked to
        self.tools: Mapping[str, SentTool] = _NO_TOOLS  # by the name that the upstream was given
        self.call_ids: Set[str] = _NO_IDS  # that the client's conversation has used
        self.token_limit = 0  # that the upstream was given; 0 if there was none, or it is not known
        self.wants_summary = False  # the answer is to be one `Compaction` part
        self.searches: bool | None = None  # the client asked for a hosted tool; None if that is not known
        self.wants_json = False  # the client will parse the answer's text
        self.answer_only = False  # the client would take reasoning for the answer
        self.prompt: Prompt | None = None  # the system prompt and the last turn, which may ask for tags
        self.one_answer = False  # the upstream is known to have been asked for just one
        self.custom_as_function = False  # the client knows a custom tool's calls only in the shape of a function's
        self.legacy_calls = False  # the client declared `functions`, and the upstream was given them as tools
        self.needs_mending = False  # the upstream's answers break their format's rules, so they cannot be copied
        self.asked_stops: tuple[object, ...] | None = None  # the client's stop sequences; None if they are not known
        self.edits: Edits | None = None

    def edit(self) -> Edits:
        self.edits = self.edits or Edits()
        return self.edits


_NO_TOOLS: Final[Mapping[str, SentTool]] = {}
_NO_IDS: Final[Set[str]] = frozenset()
NO_NOTES: Final = Notes()


def notes_of(context: ConversionContext) -> Notes:
    return context._notes if isinstance(context._notes, Notes) else NO_NOTES
