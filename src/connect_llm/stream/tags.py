"""Reasoning between tags, in a stream, where a tag may be split anywhere. The rules are in `reasoning/tags.py`."""

import re
from enum import Enum, auto
from typing import Final

from ..core.paths import At
from ..ir.parts import Call, Citation, Logprob
from ..ir.reading import Reading
from ..ir.response import STOP, Choice, Finish
from ..ir.stream import Buffer, LivePart, LiveText, PartSink
from ..reasoning.tags import find_opening, may_open, shifted, tags_state
from .arguments import OpenCall
from .choice import TEXT, THOUGHT, ChoiceStream, TextKind


class _Stage(Enum):
    START = auto()  # the text so far may be the start of an opening tag
    INSIDE = auto()
    CLOSED = auto()  # only white space has followed the closing tag
    PAST = auto()  # deltas pass as they are


_START: Final = _Stage.START
_INSIDE: Final = _Stage.INSIDE
_CLOSED: Final = _Stage.CLOSED
_PAST: Final = _Stage.PAST


class _Span:
    """The text that has become reasoning, as it came."""

    def __init__(self, closing_tag: str, choice: int, buffer: Buffer) -> None:
        self.closing_tag = closing_tag
        self.before = LivePart(choice, buffer)  # the opening tag, with the white space around it
        self.inside = LivePart(choice, buffer)  # the reasoning's own part, once it has begun
        self.after = LivePart(choice, buffer)  # the closing tag, and the white space after it
        self.unclosed = ""  # all of it, if it was left open: other reasoning may then go on in `inside`
        self.may_be_mention = True  # it is not closed, and no call has come
        self.before.keep()
        self.after.keep()
        self._kept = [self.before, self.after]  # the parts whose text is held for the span alone

    def begin_inside(self, thought: LiveText) -> None:
        """Deltas that cannot begin the closing tag may then take the short way, straight into `thought`."""
        self.inside = thought
        thought.doubt = re.compile(re.escape(self.closing_tag[0]))
        if thought.kept is None:
            thought.keep()
            self._kept.append(thought)

    def release(self) -> None:
        """Once it is closed and over, only its size matters."""
        for part in self._kept:
            part.kept = None
            part.buffer.release(part.size)

    def size(self) -> int:
        return len(self.unclosed) or self.before.size + self.inside.size + self.after.size


class TaggedChoiceStream(ChoiceStream):
    def __init__(self, choice: Choice, sink: PartSink, buffer: Buffer, reading: Reading) -> None:
        super().__init__(choice, sink, buffer, reading)
        self._stage = _START
        self._waiting = ""  # what may be the start of a tag
        self._span: _Span | None = None  # once an opening tag has come

    def text(self, kind: TextKind, text: str, at: At) -> LiveText | None:
        if self._stage is _PAST or text == "":
            return super().text(kind, text, at)
        if kind is not TEXT:
            self._leave_span()
            return super().text(kind, text, at)
        text, self._waiting = self._waiting + text, ""
        if self._span is None:
            text = self._read_start(text)
        span = self._span
        if span is not None and self._stage is _INSIDE:
            text = self._read_inside(text, span)
        if span is not None and self._stage is _CLOSED:
            text = _skip_blank(text, span.after)
        if text:
            self._leave_span()
            return super().text(TEXT, text, at)
        return self.growing() if self._stage is _INSIDE and not self._waiting else None

    def _read_start(self, text: str) -> str:
        """This and `_read_inside` return the text that they leave to a later stage."""
        if (opening := find_opening(text, self._reading.notes)) is not None:
            self._stage, self._span = _INSIDE, _Span(opening.closing_tag, self.choice.index, self._buffer)
            self._span.before.grow(text[: opening.end])
            return text[opening.end :]
        if may_open(text):
            self._waiting = text
            return ""
        return text

    def _read_inside(self, text: str, span: _Span) -> str:
        if self.live is None:
            text = _skip_blank(text, span.before)
        inside, closing, rest = text.partition(span.closing_tag)
        cut = -1 if closing else inside.rfind(span.closing_tag[0])
        if cut >= 0 and span.closing_tag.startswith(inside[cut:]):  # the text may end within the closing tag
            inside, self._waiting = inside[:cut], inside[cut:]
        self._think(inside, span)
        if closing:
            span.after.grow(closing)
            self._stage, span.may_be_mention = _CLOSED, False
        return rest

    def _think(self, text: str, span: _Span) -> None:
        stage, self._stage = self._stage, _PAST  # to open a part is to call `end_text`, which must not end the span
        if text and self.live is None and (thought := self.open_text(THOUGHT, self.choice.at, None)):
            span.begin_inside(thought)
        super().text(THOUGHT, text, self.choice.at)
        self._stage = stage

    def _leave_span(self) -> None:
        stage, waiting, span, at = self._stage, self._waiting, self._span, self.choice.at
        self._stage, self._waiting = _PAST, ""
        if span is None:
            super().text(TEXT, waiting, at)
        elif stage is _INSIDE:
            self._think(waiting, span)
            span.unclosed = span.before.text() + span.inside.text() + self._half_pair
        elif stage is _CLOSED:
            self.end_thought(tags_state(span.before.text(), span.after.text(), self._reading.format, at), at)
            span.release()

    def end_text(self) -> None:
        if self._stage is not _PAST:
            self._leave_span()
        super().end_text()

    def begin_call(self, call: Call) -> OpenCall:
        if self._span is not None:
            self._span.may_be_mention = False
        return super().begin_call(call)

    def cite(self, citation: Citation) -> None:
        super().cite(citation if self._span is None else shifted(citation, self._span.size()))

    def logprobs(self, logprobs: list[Logprob], at: At) -> None:
        if logprobs and self._stage is _START:
            self._leave_span()
        super().logprobs(logprobs, at)

    def finish(self, finish: Finish) -> None:
        """What was only a mention has left as reasoning by now. It comes again as text, so that there is an answer."""
        span = self._span
        if span is not None and span.may_be_mention and finish.reason is STOP and not self.finished:
            self._leave_span()
            super().text(TEXT, span.unclosed, self.choice.at)
        super().finish(finish)


def _skip_blank(text: str, skipped: LivePart) -> str:
    rest = text.lstrip()
    skipped.grow(text[: len(text) - len(rest)])
    return rest
