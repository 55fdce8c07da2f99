"""Editing a choice's text by the rules in `answer/editing.py`: a sink that stands in front of the one that presents.

The writer never sees the upstream's text parts. It sees parts of our own, which start with the first character that is
certain, and stay open for what is held back until the next thing begins.
"""

import re

from ..answer.editing import Editor
from ..ir.parts import Citation, Logprob, Text, Whole
from ..ir.response import Choice
from ..ir.stream import LiveCall, LivePart, LiveText, PartSink
from .presenting import PresentedChoice


class _Bypass(LivePart):
    """The short way for deltas that the editor is sure to leave as they are.

    Each still reaches all that the general way would: the upstream's part, the editor, and our own part for the writer.
    """

    def __init__(self, upstream: LivePart, own: LivePart, editor: Editor, doubt: re.Pattern[str]) -> None:
        super().__init__(own.choice, own.buffer)
        self.build = own.build
        self.doubt = doubt if upstream.doubt is None else re.compile(f"{doubt.pattern}|{upstream.doubt.pattern}")
        self._upstream = upstream
        self._own = own
        self._editor = editor

    def grow(self, text: str) -> None:
        self._upstream.grow(text)
        self._own.grow(self._editor.push(text))


class EditedChoice(PartSink):
    def __init__(self, sink: PresentedChoice, editor: Editor) -> None:
        self._sink = sink
        self._editor = editor
        self._edited: set[LivePart] = set()  # the open parts that the editor takes
        self._passed: set[LivePart] = set()  # and those that go on as they are; any other came after a stop
        self._next: Text | None = None  # the part that the next text starts
        self._open: LiveText | None = None  # our own part, which the edited text goes into
        self._in_other_text = False  # reasoning or a refusal is open, so a call's text must wait
        self._waiting: list[str] = []  # that text
        self._citations: list[Citation] = []  # their text may be held back, so they wait until one of ours ends

    def start_text(self, live: LiveText) -> None:
        if isinstance(live.part, Text):
            if live.empty:
                self._write(self._editor.interrupt())
            self._begin_editing(live, live.part)
        elif self._let_pass(live):
            self._in_other_text = True
            self._sink.start_text(live)

    def end_text(self, live: LiveText) -> None:
        self._edited.discard(live)
        if live in self._passed:
            self._passed.remove(live)
            self._sink.end_text(live)
            self._in_other_text = False
            self._write("")  # sends what has waited for this part's end

    def start_call(self, live: LiveCall) -> None:
        if self._editor.takes_as_text(live.call):
            self._begin_editing(live, Text("", None, live.call.state))
            live.call.state = None
            return
        if not self._edited:
            self._write(self._editor.flush())
        if self._let_pass(live):
            self._sink.start_call(live)

    def end_call(self, live: LiveCall) -> None:
        if live in self._passed:
            self._passed.remove(live)
            self._sink.end_call(live)
            return
        if live in self._edited and not live.size:  # its arguments came whole
            self.delta(live, self._editor.arguments_of(live.call))
        self._edited.discard(live)
        live.buffer.release(live.size)

    def delta(self, live: LivePart, text: str) -> None:
        if live in self._edited:
            self._write(self._editor.push(text))
        elif live in self._passed:
            self._sink.delta(live, text)

    def _bypass_for(self, live: LivePart) -> LivePart | None:
        """None if the editor may change any next delta, or if that would start a part."""
        doubt = self._editor.doubt()
        return None if doubt is None or self._open is None else _Bypass(live, self._open, self._editor, doubt)

    def whole(self, choice: int, part: Whole) -> None:
        if not self._editor.stopped:
            self._write(self._editor.interrupt())
            self._end_own_part()
            self._sink.whole(choice, part)

    def cite(self, choice: int, citation: Citation) -> None:
        self._citations.append(citation)

    def _give_citations(self) -> None:
        for citation in self._citations:
            if (moved := self._editor.moved(citation)) is not None:
                self._sink.cite(self._sink.index, moved)
        self._citations.clear()

    def logprobs(self, live: LiveText, logprobs: list[Logprob]) -> None:
        given = self._editor.given_logprobs(logprobs)
        if not given:  # the editor holds them until their text is given
            self._sink.writer.hold_logprobs(logprobs)
        elif self._open is not None:
            self._sink.logprobs(self._open, given)

    def end_choice(self, choice: Choice) -> None:
        self._write(self._editor.flush())
        self._end_own_part()
        self._give_citations()
        choice.finish = self._editor.finish(choice.finish, choice.at)
        self._sink.end_choice(choice)

    def _begin_editing(self, live: LivePart, part: Text) -> None:
        self._end_own_part()
        self._edited.add(live)
        live.bypass = self._bypass_for
        self._next = part

    def _let_pass(self, live: LivePart) -> bool:
        """Make way for a part that is not edited. False if it comes after a stop, and so is dropped."""
        if not self._editor.stopped:
            self._write(self._editor.interrupt())
            self._end_own_part()
            self._passed.add(live)
        return live in self._passed

    def _write(self, text: str) -> None:
        if self._in_other_text:
            self._waiting.append(text)
            return
        if self._waiting:
            text, self._waiting = "".join(self._waiting) + text, []
        if text:
            live = self._open or self._start_own_part(self._editor.size - len(text), empty=False)
            live.grow(text)
            self._sink.delta(live, text)

    def _start_own_part(self, offset: int, empty: bool) -> LiveText:
        live = self._open = LiveText(self._sink.index, self._sink.writer.buffer, self._next or Text(""), offset, empty)
        self._next = None
        self._sink.start_text(live)
        return live

    def _end_own_part(self) -> None:
        if self._next is not None and self._next.state is not None:  # none of its text is left, but its state counts
            self._start_own_part(self._editor.size, empty=True)
        if self._open is not None:
            if self._open.size:
                self._give_citations()
            self._sink.logprobs(self._open, self._editor.given_logprobs([]))
            self._sink.end_text(self._open)
        self._next = self._open = None
