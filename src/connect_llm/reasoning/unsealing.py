"""Reasoning in a request's history: envelopes are opened for their issuer, and all other state is dropped.

A source's bare state belongs to the source's own format, so it never crosses. Clients split, merge and reorder a
turn, so each entry goes back by the place that it recorded and not only by where its envelope stands.
"""

from collections import deque
from operator import attrgetter
from typing import Final

from ..core.conversion import Conversion
from ..core.paths import At
from ..ir.parts import COMMENTARY, Call, Compaction, File, Part, Refusal, State, StateKind, Text, Thought
from ..ir.request import Message, Result
from ..ir.roles import ASSISTANT
from ..ir.traits import PlainReasoning, RequestTraits
from .envelope import NEXT_CALL, NEXT_FILE, NEXT_TEXT, OWN_BLOCK, TAG, Entry, Owner, unseal
from .tags import with_tags_in_text

_PLACE: Final = attrgetter("calls", "chars", "order")
_PHASE: Final = StateKind.PHASE
_COMPACTION: Final = StateKind.COMPACTION
_TAGS: Final = StateKind.TAGS
_ANYONE: Final = PlainReasoning.ANYONE
_NEVER: Final = PlainReasoning.NEVER
_BARE_CODES: Final = {
    StateKind.REDACTED: "redacted_thinking_omitted",
    StateKind.ENCRYPTED: "encrypted_reasoning_omitted",
}


class Restorer:
    """Leaves a conversation with only the reasoning that the target takes."""

    def __init__(self, searches: bool, traits: RequestTraits, job: Conversion) -> None:
        self.searches = searches  # the request has a hosted tool
        self.traits = traits
        self.job = job
        self.found_summary = False  # an envelope held a summary of the history before it
        # The rest is about the turn that is being rebuilt.
        self.out: list[Part] = []
        self.pending: deque[Entry] = deque()  # those whose place has not come yet
        self.calls = self.chars = 0  # the place that has been reached
        self.at: At = ""  # of the latest envelope
        self.thoughts = 0  # how many have been put back
        self.has_tags = False  # some reasoning came within the text

    def restore(self, items: list[Message | Result]) -> list[Message | Result]:
        restored: list[Message | Result] = []
        turn: list[Message] = []  # neighbouring assistant messages, which are one turn if any holds an envelope
        sealed = False
        for item in items:
            if type(item) is Message:
                if item.parts:
                    sealed |= _keep_envelopes(item, self.traits, self.job)
                    if not item.parts:
                        continue
                if item.role is ASSISTANT:
                    turn.append(item)
                    continue
            if turn:
                restored += [self._restore_turn(turn)] if sealed else turn
                turn, sealed = [], False
            restored.append(item)
        restored += [self._restore_turn(turn)] if sealed else turn
        return restored

    def _restore_turn(self, messages: list[Message]) -> Message:
        first = messages[0]
        for message in messages[1:]:
            first.parts += message.parts
        self.out, self.has_tags = [], False
        self.calls = self.chars = self.thoughts = 0
        self._rebuild(first.parts)
        first.parts = with_tags_in_text(self.out) if self.has_tags else self.out
        if self.thoughts > 1 and not self.traits.regrouped_reasoning:
            first.parts = _without_regrouped(first.parts, self.searches, self.job)
        return first

    def _rebuild(self, parts: list[Part]) -> None:
        """Fill `out` from a turn's visible parts and its envelopes."""
        for item in self._in_order(parts):
            if isinstance(item, Entry):
                if self.pending or item.owner != OWN_BLOCK or item.calls > self.calls or item.chars > self.chars:
                    self.pending.append(item)
                else:
                    self._place(item, None, None)
            elif type(item) is Text:
                self._add_text(item)
            elif type(item) is Call:
                self._add_call_or_file(item, NEXT_CALL)
                self.calls += 1
            elif type(item) is File:
                self._add_call_or_file(item, NEXT_FILE)
            else:
                self.out.append(item)
        if self.pending and self.pending[0].owner == OWN_BLOCK and self.pending[0].chars < self.chars:
            self._move_text_back()
        while self.pending:
            self._place(self.pending.popleft(), None, None)

    def _move_text_back(self) -> None:
        """Reasoning came between a call and some text, and the client has put all its text first. Move that text."""
        position = max(index for index, part in enumerate(self.out) if isinstance(part, Text))
        text = self.out[position]
        assert isinstance(text, Text)
        kept = max(0, len(text.text) - (self.chars - self.pending[0].chars))
        moved, text.text = Text(text.text[kept:]), text.text[:kept]
        self.chars -= len(moved.text)
        self._add_text(moved)

    def _in_order(self, parts: list[Part]) -> list[Entry | Part]:
        """The visible parts, with each entry where its envelope stood. An envelope supersedes shown reasoning."""
        ordered: list[Entry | Part] = []  # the earlier answers of this turn: a retry leaves two
        early: list[Entry] = []  # those that go back to the start of their answer, to wait for their place
        items: list[Entry | Part] = []  # the rest of that answer
        seen: set[tuple[int, str, str]] = set()
        latest = ("", "")  # a Gemini client has one envelope on both its text and its call, and we open it once
        for part in parts:
            if type(part) is not Refusal and part.state is not None:
                envelope, shown = part.state.data, part.text if type(part) is Thought else ""
                self.at, part.state = part.state.at, None
                entries = [] if (envelope, shown) == latest else open_envelope(envelope, self.at, self.job)
                latest = (envelope, shown)
                for entry in entries:
                    if entry.shown:
                        entry.text, shown = shown, ""
                    identity = (entry.order, entry.data, entry.text)
                    if identity in seen:
                        continue
                    seen.add(identity)
                    if entry.order == 0 and early:
                        ordered += [*sorted(early, key=_PLACE), *items]
                        early, items = [], []
                    if type(part) is Thought and not entry.late:
                        items.append(entry)
                    else:
                        early.append(entry)
            if type(part) is not Thought:
                items.append(part)
        if len(early) > 1:
            early.sort(key=_PLACE)
        return [*ordered, *early, *items]

    def _add_text(self, text: Text) -> None:
        """The client may have joined texts that had state between them, so cut where an entry stood."""
        start, whole, cut = self.chars, text.text, 0
        self.chars += len(whole)
        if not self.pending:
            self.out.append(text)
            return
        piece = Text("")
        while self.pending and self.pending[0].calls <= self.calls and self.pending[0].chars < self.chars:
            if self.pending[0].owner in (NEXT_CALL, NEXT_FILE):
                break
            entry = self.pending.popleft()
            if entry.chars - start > cut:
                piece.text, cut = whole[cut : entry.chars - start], entry.chars - start
                self.out.append(piece)
                piece = Text("")
            self._place(entry, piece, NEXT_TEXT)
        text.text, text.state = whole[cut:], piece.state
        self.out.append(text)

    def _add_call_or_file(self, part: Call | File, owner: Owner) -> None:
        """Add the part, after the entries that stood before it."""
        while self.pending and self.pending[0].calls <= self.calls and part.state is None:
            if owner is NEXT_FILE and (self.pending[0].owner == NEXT_CALL or self.pending[0].chars > self.chars):
                break
            self._place(self.pending.popleft(), part, owner)
        self.out.append(part)

    def _place(self, entry: Entry, following: Text | Call | File | None, owner: Owner | None) -> None:
        """`following` is the part that comes next, and `owner` is what an entry for that part would say."""
        state = entry.state(self.job.route.target, self.at)
        if state is not None and not self.traits.takes_state(state, entry.owner == OWN_BLOCK):
            message = "an envelope holds state that its issuer never gives"
            self.job.report("reasoning_envelope_invalid", self.at, message)
        elif entry.kind == _COMPACTION:
            self.out.append(Compaction(entry.text, self.at, None, state))
            self.found_summary = True
        elif entry.owner == OWN_BLOCK:
            if state or (entry.text and not entry.summary and self.traits.plain_reasoning is not _NEVER):
                self.out.append(Thought(entry.text, self.at, state, entry.summary))
                self.thoughts += 1
                self.has_tags |= entry.kind == _TAGS
        elif following is not None and entry.owner == owner and following.state is None:
            following.state = state
        elif state is not None:
            self._place_loose(state, entry.owner)

    def _place_loose(self, state: State, owner: Owner) -> None:
        """State whose part has passed, or did not come back."""
        last = self.out[-1] if self.out else None
        if owner != Owner.EMPTY_TEXT and isinstance(last, Call if owner == NEXT_CALL else Text) and last.state is None:
            last.state = state
        elif state.kind is not _PHASE:
            self.out.append(Text("", state=state))


def _keep_envelopes(message: Message, traits: RequestTraits, job: Conversion) -> bool:
    """Drop a message's bare state. Returns whether it has an envelope; if not, the reasoning that cannot cross goes."""
    has_envelope = has_thought = False
    for part in message.parts:
        if type(part) is Thought:
            has_thought = True
        if type(part) is not Refusal and part.state is not None:
            if part.state.data.startswith(TAG) and message.role is ASSISTANT:
                has_envelope = True
            else:
                _report_bare(part.state, type(part) is Thought, job)
                part.state = None
    if has_thought and not has_envelope:
        message.parts = [part for part in message.parts if type(part) is not Thought or _stays(part, traits, job)]
    return has_envelope


def _stays(thought: Thought, traits: RequestTraits, job: Conversion) -> bool:
    """For reasoning that came with no envelope."""
    if not thought.text:
        return False
    if thought.summary:
        job.report("reasoning_summary_not_replayable", thought.at, "a summary of reasoning is not history")
    elif traits.plain_reasoning is _ANYONE:
        return True
    else:
        job.report("reasoning_history_not_replayable", thought.at, "the target takes only reasoning that it issued")
    return False


def _report_bare(state: State, on_thought: bool, job: Conversion) -> None:
    if state.kind is _PHASE:
        if state.data == COMMENTARY:
            job.report("unsupported_request_field", state.at, "phase has no equivalent in the target")
        return
    code = _BARE_CODES.get(state.kind) or ("reasoning_signature_omitted" if on_thought else "thought_signature_omitted")
    job.report(code, state.at, "opaque reasoning state goes back only to its issuer")


def _without_regrouped(parts: list[Part], searches: bool, job: Conversion) -> list[Part]:
    """Drop the thinking blocks that would stand side by side only because what stood between them is gone.

    Claude refuses those: "`thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified".
    It accepts the turn without the later one. A hosted tool's blocks never return as they were, so this is common.
    """
    kept: list[Part] = []
    before: State | None = None  # of the block that the next would touch
    broken = False  # one after it was dropped
    for part in parts:
        if type(part) is Thought and part.state is not None:
            if before is not None and (broken or not _were_adjacent(before, part.state, searches)):
                message = "a thinking block cannot return without what stood before it"
                job.report("reasoning_history_not_replayable", part.at, message)
                broken = True
                continue
            before = part.state
        elif type(part) is Call or (isinstance(part, (Text, Refusal)) and part.text.strip()):
            before, broken = None, False
        kept.append(part)
    return kept


def _were_adjacent(first: State, second: State, searches: bool) -> bool:
    """Older envelopes have no mark. Redacted thinking usually touches other thinking, unless a search came between."""
    if second.touches_previous is not None:
        return second.touches_previous
    return StateKind.REDACTED in (first.kind, second.kind) and not searches


def open_envelope(envelope: str, at: At, job: Conversion) -> list[Entry]:
    """The entries that may go to this request's target."""
    opened = unseal(envelope)
    if opened is None:
        job.report("reasoning_envelope_invalid", at, "a reasoning envelope is damaged or of an unknown version")
        return []
    issuer, upstream_id, entries = opened
    if issuer == job.route.target and upstream_id == job.context.upstream_id:
        return entries
    report_foreign(at, job)
    summaries = [entry for entry in entries if entry.kind == _COMPACTION]
    for summary in summaries:  # any model can read one, though not its state
        summary.data = ""
    return summaries


def report_foreign(at: At, job: Conversion) -> None:
    job.report("reasoning_envelope_foreign", at, "reasoning state goes back only to the upstream that issued it")
