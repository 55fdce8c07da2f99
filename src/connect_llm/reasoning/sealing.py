"""Sealing the reasoning state of one choice into envelopes. `carriers.py` decides where those go."""

from typing import Final

from ..core.format import Format
from ..core.losses import Losses
from ..ir.parts import COMMENTARY, ENVELOPE, Call, File, Part, State, StateKind, Text
from .envelope import NEXT_CALL, NEXT_TEXT, OWN_BLOCK, Entry, Owner, entry_for, seal

_Place = tuple[int, int]  # in an answer: after this many calls and this many characters of its text
_START: Final = (0, 0)
_NOWHERE: Final = (-1, -1)  # equal to no place
_SIGNED: Final = (StateKind.SIGNATURE, StateKind.REDACTED)
_PHASE: Final = StateKind.PHASE


class Sealer:
    """Collects state as entries, each with its place: after `calls` calls and `chars` characters of the answer."""

    def __init__(self, issuer: Format, upstream_id: str, losses: Losses, repeats_reasoning: bool) -> None:
        self.repeats_reasoning = repeats_reasoning  # the text may not come back by itself, so the envelope has it too
        self.calls = 0
        self.chars = 0
        self.due = False  # something that is worth an envelope has been in none yet
        self._issuer = issuer
        self._upstream_id = upstream_id
        self._entries: list[Entry] = []
        self._sent = 0  # how many of them have been in an envelope
        self._unsigned_at: _Place = _START  # the latest reasoning that had no state
        self._signed_at: _Place | None = None  # the latest signed block
        self._losses = losses
        self._unsent_phases: list[State] = []  # that wait for an envelope

    def add_thought(self, text: str | None, summary: bool, state: State | None) -> None:
        """`text` is None where the client will send it back beside the envelope."""
        here = (self.calls, self.chars)
        if state is not None and state.kind in _SIGNED:
            state.touches_previous = None if self._signed_at is None else self._signed_at == here
            self._signed_at = here
        else:
            self.pass_part()
        if state is None:
            self._unsigned_at = here
        entry = self._add(OWN_BLOCK, state)
        entry.summary, entry.shown = summary, text is None
        if text and (state is not None or not summary):  # a summary alone never goes back
            entry.text = text

    def pass_part(self) -> None:
        """The answer has a part here, so signed blocks before and after it do not touch."""
        if self._signed_at is not None:
            self._signed_at = _NOWHERE

    def add_attached(self, state: State, part: Part, shown: bool) -> None:
        """State that came on something other than reasoning. `shown` says that the client gets some of that part."""
        if state.kind is _PHASE and not self._entries:
            self._report_phase(state)  # a later envelope would give it to a later text
        elif isinstance(part, Text):
            if shown:
                self._add(NEXT_TEXT, state)
            else:
                self._add(Owner.LAST_TEXT if state.late else Owner.EMPTY_TEXT, state)
        elif isinstance(part, Call):
            self._add(NEXT_CALL if shown else Owner.LAST_TEXT, state)
        else:
            self._add(Owner.NEXT_FILE if shown and isinstance(part, File) else Owner.LAST_TEXT, state)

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
