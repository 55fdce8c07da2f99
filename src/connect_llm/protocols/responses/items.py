"""Which item of a stream an event is about.

By OpenAI's rule an item has an index and an id of its own. Ollama gives parallel calls one index, llama.cpp gives no
index and no id but a call's `call_id`, and Copilot gives an item a new id in every event. So each is only a clue.
"""

from collections import deque
from enum import StrEnum, auto
from typing import Final

from ...core import fields
from ...core.paths import At, Json
from ...ir.parts import State
from ...ir.reading import Reading
from ...stream.arguments import OpenCall
from ...stream.choice import SUMMARY, TextKind
from .wire import ARGUMENT_KEYS


class Group(StrEnum):
    """The kinds of item that an event's type tells apart."""

    MESSAGE = auto()
    REASONING = auto()
    CALL = auto()
    OTHER = auto()


MESSAGE: Final = Group.MESSAGE
REASONING: Final = Group.REASONING
CALL: Final = Group.CALL
OTHER: Final = Group.OTHER
GROUPS: Final = {"message": MESSAGE, "reasoning": REASONING, **dict.fromkeys(ARGUMENT_KEYS, CALL)}


class Identity:
    """What an event says of its item. Anything but the type may be missing."""

    def __init__(self, given: Json, index: int | None, at: At) -> None:
        self.type = fields.required_string(given, "type", at)
        self.group = GROUPS.get(self.type, OTHER)
        self.index = index
        self.id = fields.string(given, "id", at)
        self.call_id = fields.string(given, "call_id", at) if self.group is CALL else ""
        self.name = fields.string(given, "name", at) if self.group is CALL else ""

    def may_be(self, known: "Identity") -> bool:
        """Whether nothing that it says is at odds with a known item."""
        return self.id in ("", known.id, known.call_id) and self.index in (None, known.index)

    def surely_is(self, known: "Identity") -> bool:
        """Parallel calls can share any one of the id, the index and the call id, so two must agree."""
        same_id, same_index = self.id != "" and self.id == known.id, self.index == known.index
        if self.call_id or known.call_id:
            return self.call_id == known.call_id and (same_id or same_index)
        return same_id and same_index


class Progress:
    """How much of one part of an item has passed."""

    def __init__(self, kind: TextKind, offset: int) -> None:
        self.kind = kind
        self.offset = offset  # its place in the choice's text, as citations count
        self.size = 0
        self.annotations = 0
        self.opening = ""  # the start of its text, by which to know that a whole text is the same one


class Item:
    def __init__(self, identity: Identity) -> None:
        self.identity = identity
        self.content: dict[int, Progress] = {}  # its parts, by their index
        self.summary: dict[int, Progress] = {}  # these have indexes of their own
        self.call: OpenCall | None = None  # once it has a name
        self.first_arguments: str | Json = ""  # those that it was announced with
        self.early_arguments: list[str] = []  # fragments that came before its name
        self.phase: State | None = None  # until its first text takes it
        self.has_state = False  # its encrypted reasoning has passed
        self.done = False

    def parts_of(self, kind: TextKind) -> dict[int, Progress]:
        return self.summary if kind is SUMMARY else self.content


def report_mismatch(at: At, reading: Reading) -> None:
    """A part's final form does not go on from its deltas, which cannot be taken back."""
    reading.report("response_content_omitted", at, "a finished text holds more than the deltas that have left")


class Items:
    """The items of one stream, in the order in which they began."""

    def __init__(self) -> None:
        self.all: list[Item] = []
        self.by_index: dict[tuple[Group, int], Item] = {}  # each by group
        self.by_id: dict[tuple[Group, str], Item] = {}  # also by call id
        self.shared_ids: set[str] = set()  # that more than one item has
        self.latest: dict[Group, Item] = {}

    def add(self, identity: Identity) -> Item:
        item, group = Item(identity), identity.group
        self.all.append(item)
        self.latest[group] = item
        if identity.index is not None:
            self.by_index[group, identity.index] = item
        for id in filter(None, (identity.call_id, identity.id)):
            if self.by_id.get((group, id), item) is not item:
                self.shared_ids.add(id)
            self.by_id[group, id] = item
        return item

    def find(self, group: Group, index: int | None, id: str) -> Item | None:
        """The item of a delta, or of another event that only points at one."""
        placed = None if index is None else self.by_index.get((group, index))
        if placed is not None and placed.identity.id == id:
            return placed
        return self.by_id.get((group, id)) or placed or (self.latest.get(group) if index is None else None)

    def has(self, identity: Identity) -> bool:
        """Whether an `added` event only repeats a known item. A call that is done needs both its ids to count."""
        item = self._likely(identity)
        if item is None or not identity.surely_is(item.identity):
            return False
        return not item.done or bool(identity.id and identity.call_id)

    def ended_by(self, identity: Identity) -> Item | None:
        """The item that a `done` event is about. None if the event is the first to mention it."""
        item = self._likely(identity)
        if item is None or not item.done:
            return item
        known = item.identity
        is_repeat = identity.surely_is(known) or (identity.id == known.id and identity.call_id == known.call_id)
        return item if is_repeat else None

    def _likely(self, identity: Identity) -> Item | None:
        item = self.find(identity.group, identity.index, identity.id or identity.call_id)
        return item if item is not None and item.identity.type == identity.type else None

    def pair(self, identities: list[Identity]) -> list[Item | None]:
        """The stream's item for each of the final response's: by id, and else in order among those of a type."""
        unpaired = dict.fromkeys(self.all)
        paired: list[Item | None] = []
        for identity in identities:
            id = identity.call_id or identity.id
            item = None if id in self.shared_ids else self.by_id.get((identity.group, id))
            if item is not None and item.identity.type == identity.type:
                unpaired.pop(item, None)
                paired.append(item)
            else:
                paired.append(None)
        if not unpaired:
            return paired
        queues: dict[tuple[str, str], deque[Item]] = {}
        for item in unpaired:
            queues.setdefault((item.identity.type, item.identity.name), deque()).append(item)
        for position, identity in enumerate(identities):
            queue = queues.get((identity.type, identity.name)) or queues.get((identity.type, ""))
            if paired[position] is None and queue:
                paired[position] = queue.popleft()
        return paired
