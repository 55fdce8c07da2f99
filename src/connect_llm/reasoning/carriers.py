"""Where envelopes go, for each style of client. Responses and streams both drive these classes.

A driver tells the carrier of each part in order: `before` it, and `after_...` once it is over. The carrier takes the
part's own state. The driver then asks for envelopes at the three places where one can stand: on the reasoning block
before a part (`seal_new`), on the part itself (`place`), and at the end (`close`). A stream must ask as it goes. A
response calls `place` only once all its state is in, so its first envelope has it all.
"""

from ..ir.parts import Call, Compaction, Part, State, StateKind, Text, Thought, take_state
from .envelope import pack_into_id
from .sealing import Sealer


class Carrier(Sealer):
    uses_blocks = False  # so a reasoning block is shown even if it has no text

    def before(self, part: Part, shown: bool) -> None:
        """`shown` says that the client gets something of the part."""
        if type(part) is Compaction:
            if (state := take_state(part)) is not None and part.text:  # one that failed has no text, and does nothing
                self.add_thought(part.text, False, state)
        elif type(part) is not Thought:
            self.pass_part()
            if (state := take_state(part)) is not None:
                self.add_attached(state, part, shown)
            if shown and type(part) is Call:
                self.calls += 1

    def after_text(self, length: int) -> None:
        self.chars += length

    def after_thought(self, thought: Thought, text: str, length: int) -> None:
        """`text` is needed only if the envelope repeats it."""
        sealed_text = text if self.repeats_reasoning or not length else None
        self.add_thought(sealed_text, thought.summary, take_state(thought))

    def after_call(self, call: Call) -> None:
        """In a stream, a call's signature may come with a later fragment."""
        state = call.state
        if state is not None and state.kind is not StateKind.ENVELOPE:
            call.state, state.late = None, True
            self.add_attached(state, call, True)

    def recall(self, call: Call) -> None:
        """The client will not get this call after all, so an envelope on it has not been sent."""
        if call.state is not None:
            self.due = True

    def place(self, part: Part) -> None:
        """Give a part that the client gets the envelope that it should carry."""

    def close(self) -> State | None:
        """The envelope for the end of the choice, if it needs one."""
        return None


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
