"""The order of one choice of a stream, whatever its format.

A reader says what arrived; this decides where parts start and end, so that a sink sees every part start once, take
deltas, and end once. At most one text, refusal or reasoning block is open, and anything else ends it. Calls stay open
side by side, since their fragments may interleave, and end in the order in which they began.
"""

from collections import deque
from enum import Enum, auto
from typing import Final

from ..core.jsontext import split_last_half
from ..core.paths import At
from ..ir.parts import Call, Citation, Logprob, Part, Refusal, State, Text, Thought, WebPage
from ..ir.reading import Reading
from ..ir.response import FILTERED, LENGTH, STOP, TOOL_CALLS, UNFINISHED, Choice, Finish
from ..ir.stream import PART_COST, Buffer, LiveCall, LiveText, PartSink
from .arguments import OpenCall


class TextKind(Enum):
    """What a delta is part of. Deltas of one kind join, and another kind starts a new part."""

    TEXT = auto()
    REFUSAL = auto()
    THOUGHT = auto()
    SUMMARY = auto()  # of reasoning


TEXT: Final = TextKind.TEXT
REFUSAL: Final = TextKind.REFUSAL
THOUGHT: Final = TextKind.THOUGHT
SUMMARY: Final = TextKind.SUMMARY
_PLAIN: Final = (STOP, TOOL_CALLS)  # the finishes that a later one may replace


class ChoiceStream:
    def __init__(self, choice: Choice, sink: PartSink, buffer: Buffer, reading: Reading) -> None:
        self.choice = choice
        self.sink = sink
        self.live: LiveText | None = None  # the open text, refusal or reasoning
        self.kind: TextKind | None = None  # and which of them it is
        self.calls: deque[OpenCall] = deque()  # the open ones
        self.finished = False
        self._buffer = buffer
        self._reading = reading
        self._ended_length = 0  # of the plain texts that have ended
        self._early_citations: list[Citation] = []  # that came before their text
        self.kept_texts: list[LiveText] | None = None  # the plain texts, if the reader will need them whole
        self._half_pair = ""  # half a surrogate pair that waits for its partner
        self._trailing_states: list[State] = []  # that arrived in the middle of text, and wait for its end

    def text_length(self) -> int:
        """The place, as citations count, at which the next text would start."""
        return self._ended_length + (self.live.size if self.live is not None and self.kind is TEXT else 0)

    def text(self, kind: TextKind, text: str, at: At) -> LiveText | None:
        """Take a delta. Returns its part if the next delta could simply follow."""
        if text == "":
            return None
        live = self.live if kind is self.kind else self.open_text(kind, at, None)
        if live is None:
            return None
        if self._half_pair or not text.isascii():
            text, self._half_pair = split_last_half(self._half_pair + text)
        if text:
            live.grow(text)
            if not live.withheld:
                self.sink.delta(live, text)
        return None if self._half_pair else live

    def growing(self) -> LiveText | None:
        """The open part, if the next delta could simply follow."""
        return None if self._half_pair else self.live

    def open_text(self, kind: TextKind, at: At, state: State | None) -> LiveText | None:
        """Begin a new part, for which a delta must follow. None if it comes too late."""
        if not self._make_way(at):
            return None
        self._buffer.hold(PART_COST)
        part: Text | Refusal | Thought
        if kind is TEXT:
            part = Text("", None, self._counted(state))
        else:
            part = Refusal("", at) if kind is REFUSAL else Thought("", at, None, kind is SUMMARY)
        live = self.live = LiveText(self.choice.index, self._buffer, part, self._ended_length, False)
        self.kind = kind
        if self.kept_texts is not None and kind is TEXT:
            live.keep()
            self.kept_texts.append(live)
        self.sink.start_text(live)
        return live

    def end_text(self) -> None:
        live, kind = self.live, self.kind
        if live is None or kind is None:
            return
        if self._half_pair:
            self._half_pair = ""
            self.text(kind, "\ufffd", self.choice.at)
        self._ended_length = self.text_length()
        if self._early_citations and kind is TEXT:
            self._cite_early()
        self.live = self.kind = None
        self.sink.end_text(live)
        if self._trailing_states:
            for state in self._trailing_states:
                self._add_empty(Text("", None, state))
            self._trailing_states.clear()

    def end_thought(self, state: State | None, at: At) -> None:
        """The end of a reasoning block, with its state. If its text has already ended, the state stands alone."""
        if self.live is not None and isinstance(self.live.part, Thought):
            self.live.part.state = self._counted(state)
            self.end_text()
        elif state is not None and self._make_way(at):
            self._add_empty(Thought("", state.at, self._counted(state)))

    def add(self, part: Part) -> None:
        """Take a part that came whole. Text and reasoning join the open part of their kind."""
        if isinstance(part, Text):
            self._add_text(part)
        elif isinstance(part, Thought):
            self.text(SUMMARY if part.summary else THOUGHT, part.text, part.at)
            if part.state is not None:
                self.end_thought(part.state, part.at)
        elif isinstance(part, Refusal):
            self.text(REFUSAL, part.text, part.at)
        elif isinstance(part, Call):
            arguments, call = part.arguments, self.begin_call(part)
            if isinstance(arguments, str):
                call.add(arguments)
            self.end_call(call)
        elif self._make_way(part.at):
            self._counted(part.state)
            self.sink.whole(self.choice.index, part)

    def _add_text(self, part: Text) -> None:
        state = part.state
        if state is not None and part.text and self.kind is not TEXT:
            self.open_text(TEXT, state.at, state)
            state = None
        self.text(TEXT, part.text, self.choice.at)
        if state is not None and self.kind is TEXT:
            state.late = bool(part.text)
            self._counted(state)
            self._trailing_states.append(state)
        elif state is not None and self._make_way(state.at):
            self._add_empty(Text("", None, self._counted(state)))

    def _add_empty(self, part: Text | Thought) -> None:
        """A part that only carries state."""
        live = LiveText(self.choice.index, self._buffer, part, self._ended_length, True)
        self.sink.start_text(live)
        self.sink.end_text(live)

    def cite(self, citation: Citation) -> None:
        source = citation.source
        size = len(source.title) + len(citation.quote) + (len(source.url) if isinstance(source, WebPage) else 0)
        self._buffer.hold(PART_COST + size)
        has_its_text = self.text_length() >= max(citation.end, 1)  # even one with no span needs some text to stand on
        if self.finished or (has_its_text and not self._early_citations):
            self.sink.cite(self.choice.index, citation)
        else:
            self._early_citations.append(citation)

    def _cite_early(self) -> None:
        early, self._early_citations = self._early_citations, []
        for citation in early:
            self.sink.cite(self.choice.index, citation)

    def logprobs(self, logprobs: list[Logprob], at: At) -> None:
        """Those of the latest delta. Only plain text has any, in the IR."""
        if self.live is not None and self.kind is TEXT:
            self.sink.logprobs(self.live, logprobs)
        elif logprobs:
            self._reading.set_aside_key("logprobs", at)

    def begin_call(self, call: Call) -> OpenCall:
        """The sink hears of the call once it has a name."""
        self._counted(call.state)
        opened = OpenCall(LiveCall(self.choice.index, self._buffer, call), self.sink, self._reading)
        if self._make_way(call.at):
            self._buffer.hold(PART_COST + len(call.id) + len(call.name))
            self.calls.append(opened)
            self.announce(opened)
        else:
            opened.closed = True
        return opened

    def announce(self, opened: OpenCall) -> None:
        """Start the call, if it now has its name."""
        if opened.call.name and not (opened.started or opened.closed):
            opened.started = True
            self.end_text()
            self.sink.start_call(opened.live)
            if opened.live.size and not opened.live.withheld:
                self.sink.delta(opened.live, opened.live.text())

    def end_call(self, opened: OpenCall) -> None:
        """Blank arguments may have been cut off, and only the finish reason tells, so such a call waits."""
        opened.ended = True
        opened.settle()
        calls = self.calls
        while calls and calls[0].ended and (calls[0].live.size or calls[0].call.arguments != ""):
            calls.popleft().close()

    def finish(self, finish: Finish) -> None:
        """No terminal event has left yet, so a filter or a limit that comes after a plain finish replaces it."""
        cut_short = finish.reason is LENGTH or finish.reason is UNFINISHED
        if not self.finished or ((cut_short or finish.reason is FILTERED) and self.choice.finish.reason in _PLAIN):
            self.choice.finish = finish
        self.end_text()
        if self._early_citations:
            self._cite_early()
        if cut_short and self.calls:
            self.calls[-1].live.cut_off = True
        while self.calls:
            self.calls.popleft().close()
        self.finished = True

    def report_late(self, at: At) -> None:
        self._reading.report("late_stream_content_ignored", at, "content arrived after the finish")

    def _make_way(self, at: At) -> bool:
        """Something new begins: end what is over. False if it comes too late."""
        if self.finished:
            self.report_late(at)
            return False
        self.end_text()
        while self.calls and (self.calls[0].ended or self.calls[0].is_whole()):
            self.calls.popleft().close()
        return True

    def _counted(self, state: State | None) -> State | None:
        """Count the state against the buffer's limit, and return it."""
        if state is not None:
            self._buffer.hold(PART_COST + len(state.data))
        return state
