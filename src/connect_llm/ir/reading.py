"""What a reader works with. Nothing here tells it the target: a reader only states what its payload says."""

from collections.abc import Iterable, Mapping
from typing import Final

from ..core.format import Format
from ..core.losses import Losses
from ..core.paths import At, Json, label
from ..core.values import Values
from .notes import Notes
from .parts import CacheMark, Native, State, StateKind, Thought

_NOTHING: Final[Json] = {}


class Shape:
    """The keys of one kind of wire object, and what it means to lose any other."""

    def __init__(
        self,
        known: Iterable[str],
        *,
        defaults: Mapping[str, object] = _NOTHING,
        codes: Mapping[str, str] = _NOTHING,
        code: str = "",
    ) -> None:
        self.known = frozenset(known)  # its reader takes these, or they are bookkeeping, whose loss is none
        self.defaults = defaults  # other keys that say nothing while they have this value
        self.codes = codes  # other keys that have a diagnostic of their own
        self.code = code  # the diagnostic for the rest; empty for the usual one


class NativeFields:
    """A wire object that has keys which the IR has no type for."""

    def __init__(self, format: Format, holder: Json, shape: Shape, at: At) -> None:
        self.format = format
        self.holder = holder
        self.shape = shape
        self.at = at


class Reading:
    """One payload, or one stream, that is being read."""

    def __init__(self, format: Format, is_answer: bool, notes: Notes, values: Values, losses: Losses) -> None:
        self.format = format
        self.is_answer = is_answer
        self.notes = notes  # for an answer: what the upstream was asked
        self.values = values
        self.losses = losses
        self.aside: list[NativeFields | Native] = []  # for `natives.settle`
        self.has_natives = False  # some part has a type that the format lacks
        self.has_reasoning = False  # some part is reasoning, or has state
        self.has_summary = False  # some part stands for all the history before it
        self.loaded_tools: list[str] = []  # the deferred tools that the history has loaded
        self.marks: list[CacheMark] = []  # every one that was read, so that none can be lost unseen

    def set_aside(self, holder: Json, shape: Shape, at: At) -> None:
        """Note the keys of `holder` that its shape does not know. Every object that is read goes through here."""
        if not shape.known.issuperset(holder):
            self.aside.append(NativeFields(self.format, holder, shape, at))

    def set_aside_key(self, key: str, at: At, code: str = "") -> None:
        """Note one key of the object at `at` that says something which the IR cannot."""
        self.aside.append(NativeFields(self.format, {key: True}, Shape((), code=code), at))

    def set_aside_type(self, kind: object, at: At, code: str) -> None:
        """Note an object of a type that the IR lacks and that stands in no list of parts, such as a tool."""
        self.aside.append(self.native(kind, _NOTHING, at, code))

    def native(self, kind: object, value: Json, at: At, code: str) -> Native:
        """A part that the IR has no type for. The reader puts it in its place among the others."""
        self.has_natives = True
        return Native(self.format, label(kind), value, at, code)

    def thought(self, text: str, at: At, state: State | None = None, summary: bool = False) -> Thought:
        self.has_reasoning = True
        return Thought(text, at, state, summary)

    def state(self, kind: StateKind, data: str, at: At) -> State:
        self.has_reasoning = True
        return State(kind, data, self.format, at)

    def report(self, code: str, at: At, message: str) -> None:
        """Note a fault of the payload, or something that the IR only approximates, whatever the target."""
        self.losses.report(code, at, message)
