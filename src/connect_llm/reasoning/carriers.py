"""Sealing an answer's state into envelopes, and where those go for each style of client.

A response or a stream tells the carrier of each part in order: `before` it, and `after_...` once it is over. The
carrier takes the part's own state. It is then asked for envelopes at the three places where one can stand: on the
reasoning block before a part (`seal_new`), on the part itself (`place`), and at the end (`close`). A stream must ask as
it goes. A response calls `place` only once all its state is in, so its first envelope has it all.
"""

from typing import Final

from ..core.format import Format
from ..core.losses import Losses
from ..ir.parts import COMMENTARY, ENVELOPE, Call, Compaction, File, Part, State, StateKind, Text, Thought, take_state
from .envelope import NEXT_CALL, NEXT_TEXT, OWN_BLOCK, Entry, Owner, entry_for, pack_into_id, seal

_Place = tuple[int, int]  # in an answer: after this many calls and this many characters of its text
_NOWHERE: Final = (-1, -1)  # equal to no place
_SIGNED: Final = (StateKind.SIGNATURE, StateKind.REDACTED)
_PHASE: Final = StateKind.PHASE


class Carrier:
    """Collects one choice's state as entries, each with its place: after `calls` calls and `chars` characters."""

    uses_blocks = False  # so a reasoning block is shown even if it has no text

    def __init__(self, issuer: Format, upstream_id: str, losses: Losses, repeats_reasoning: bool) -> None:
        self.repeats_reasoning = repeats_reasoning  # the text may not come back by itself, so the envelope has it too
        self.calls = 0
        self.chars = 0
        self.due = False  # something that is worth an envelope has been in none yet
        self._issuer = issuer
        self._upstream_id = upstream_id
        self._entries: list[Entry] = []
        self._sent = 0  # how many of them have been in an envelope
        self._unsigned_at: _Place = (0, 0)  # the latest reasoning that had no state
        self._signed_at: _Place | None = None  # the latest signed block
        self._losses = losses
        self._unsent_phases: list[State] = []  # that wait for an envelope

    def before(self, part: Part, shown: bool) -> None:
        """`shown` says that the client gets something of the part."""
        if type(part) is Compaction:
            if (state := take_state(part)) is not None and part.text:  # one that failed has no text, and does nothing
                self._add_thought(part.text, False, state)
        elif type(part) is not Thought:
            if self._signed_at is not None:  # signed blocks before and after this part do not touch
                self._signed_at = _NOWHERE
            if (state := take_state(part)) is not None:
                self._add_attached(state, part, shown)
            if shown and type(part) is Call:
                self.calls += 1

    def after_text(self, length: int) -> None:
        self.chars += length

    def after_thought(self, thought: Thought, text: str, length: int) -> None:
        """`text` is needed only if the envelope repeats it."""
        sealed_text = text if self.repeats_reasoning or not length else None
        self._add_thought(sealed_text, thought.summary, take_state(thought))

    def after_call(self, call: Call) -> None:
        """In a stream, a call's signature may come with a later fragment."""
        state = call.state
        if state is not None and state.kind is not ENVELOPE:
            call.state, state.late = None, True
            self._add_attached(state, call, True)

    def recall(self, call: Call) -> None:
        """The client will not get this call after all, so an envelope on it has not been sent."""
        if call.state is not None:
            self.due = True

    def place(self, part: Part) -> None:
        """Give a part that the client gets the envelope that it should carry."""

    def close(self) -> State | None:
        """The envelope for the end of the choice, if it needs one."""
        return None

    def _add_thought(self, text: str | None, summary: bool, state: State | None) -> None:
        """`text` is None where the client will send it back beside the envelope."""
        here = (self.calls, self.chars)
        if state is not None and state.kind in _SIGNED:
            state.touches_previous = None if self._signed_at is None else self._signed_at == here
            self._signed_at = here
        elif self._signed_at is not None:
            self._signed_at = _NOWHERE
        if state is None:
            self._unsigned_at = here
        entry = self._add(OWN_BLOCK, state)
        entry.summary, entry.shown = summary, text is None
        if text and (state is not None or not summary):  # a summary alone never goes back
            entry.text = text

    def _add_attached(self, state: State, part: Part, shown: bool) -> None:
        """State that came on something other than reasoning. `shown` says that the client gets some of that part."""
        if state.kind is _PHASE and not self._entries:
            self._report_phase(state)  # a later envelope would give it to a later text
        elif shown and isinstance(part, Text):
            self._add(NEXT_TEXT, state)
        elif shown and isinstance(part, Call):
            self._add(NEXT_CALL, state)
        elif shown and isinstance(part, File):
            self._add(Owner.NEXT_FILE, state)
        else:
            self._add(Owner.EMPTY_TEXT if isinstance(part, Text) and not state.late else Owner.LAST_TEXT, state)

    def _add(self, owner: Owner, state: State | None) -> Entry:
        entry = entry_for(len(self._entries), owner, state)
        entry.calls, entry.chars = self.calls, self.chars
        if state is not None and state.late and owner is not Owner.LAST_TEXT:  # it belongs at a place that has passed
            entry.late = True
            if owner is NEXT_CALL:
                entry.calls -= 1
            else:
                entry.calls, entry.chars = self._unsigned_at
        self._entries.append(entry)
        if state is not None and state.kind is _PHASE:  # it is worth no envelope of its own
            self._unsent_phases.append(state)
        else:
            self.due = True
        return entry

    def report_unsent(self) -> None:
        for phase in self._unsent_phases:
            self._report_phase(phase)

    def _report_phase(self, phase: State) -> None:
        if phase.data == COMMENTARY:  # a final answer is what any message is taken for
            self._losses.report("unsupported_response_field", phase.at, "phase has no equivalent in the target")

    def seal_new(self) -> State | None:
        """An envelope of what has not been sent, for a client that keeps each one in its place."""
        return self._seal(self._entries[self._sent :]) if self.due else None

    def seal_all(self) -> State | None:
        """An envelope of everything so far, for a client that may keep only one."""
        return self._seal(self._entries) if self.due or self._sent else None

    def _seal(self, entries: list[Entry]) -> State:
        self.due, self._sent = False, len(self._entries)
        self._unsent_phases.clear()
        return State(ENVELOPE, seal(self._issuer, self._upstream_id, entries), self._issuer)


class BlockCarrier(Carrier):
    """For clients that send back each reasoning block, in its place."""

    uses_blocks = True


class TurnCarrier(Carrier):
    """For clients that send back one field of the whole message. Some drop it and keep only the ids of calls."""

    id_is_due = False  # the next call's id is to hold an envelope

    def place(self, part: Part) -> None:
        if self.id_is_due and type(part) is Call:
            self.id_is_due = False
            if (envelope := self.seal_all()) is not None:
                part.id = pack_into_id(part.id, envelope.data)

    def close(self) -> State | None:
        return self.seal_all()


class PartCarrier(Carrier):
    """For clients that send back a signature on text and calls. They keep either, so the first of each carries it."""

    _text_is_due = True
    _call_is_due = True

    def place(self, part: Part) -> None:
        if self._text_is_due and type(part) is Text:
            part.state, self._text_is_due = self.seal_all(), False
        elif self._call_is_due and type(part) is Call:
            part.state, self._call_is_due = self.seal_all(), False

    def close(self) -> State | None:
        return self.seal_all() if self.due else None
