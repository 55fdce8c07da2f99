"""Writing a stream. Steps cannot interleave, so a call goes whole, once it has ended and no text is under way."""

from typing import final

from ...answer.citations import clipped_to_part
from ...core.conversion import Conversion
from ...core.deltas import Builder
from ...core.failure import Failure
from ...core.paths import Json
from ...ir.parts import Citation, Logprob, Thought, Whole
from ...ir.response import Response
from ...ir.stream import PART_COST, LiveCall, LiveText, StreamWriter
from ...ir.utf8 import Utf8Places
from . import events
from .citations import write_citations
from .content_writer import write_step, write_steps
from .errors import write_error
from .response_writer import write_ending, write_head


@final
class InteractionsStreamWriter(StreamWriter):
    def __init__(self, job: Conversion) -> None:
        super().__init__(job)
        self._index = 0  # of the open step, or of the next
        self._is_speaking = False  # a text or a thought has started, and not ended
        self._waiting: list[Json] = []  # the calls that ended meanwhile
        # The text of the open `model_output`. The step stays open after a text's end, for the next and for citations.
        self._places: Utf8Places | None = None
        self._offset = 0  # of that text in its choice
        self._citations: list[Citation] = []

    def start(self, response: Response) -> None:
        self.out.append({"event_type": events.CREATED, "interaction": write_head(response.head, "in_progress")})

    def start_text(self, live: LiveText) -> None:
        self._is_speaking = True
        if isinstance(live.part, Thought):
            self._close_output()
            self.out.append(events.start(self._index, {"type": "thought"}))
            live.build = _summary_builder(self._index)
            return
        if self._places is None:
            self._places, self._offset = Utf8Places(), live.offset
            self.out.append(events.start(self._index, {"type": "model_output"}))
        live.places, live.build = self._places, _text_builder(self._index)

    def end_text(self, live: LiveText) -> None:
        self._is_speaking = False
        if isinstance(live.part, Thought):
            if live.part.state is not None:
                signature = {"type": "thought_signature", "signature": live.part.state.data}
                self.out.append(events.delta(self._index, signature))
            self._stop()
        for step in self._waiting:
            self._add(step)
        self._waiting.clear()

    def start_call(self, live: LiveCall) -> None: ...

    def end_call(self, live: LiveCall) -> None:
        step = write_step(live.call)
        if self._is_speaking:
            self.buffer.hold(PART_COST + live.size)
            self._waiting.append(step)
        else:
            self._add(step)

    def whole(self, choice: int, part: Whole) -> None:
        for step in write_steps([part], "model_output"):
            self._add(step)

    def cite(self, choice: int, citation: Citation) -> None:
        if self._places is None:
            self.job.report(citation.code, citation.at, "a citation came when no text's step was open")
            return
        if citation.start < min(citation.end, self._offset):
            self.job.report("citation_approximated", citation.at, "a citation's span starts in a step that has ended")
        self._citations.append(citation)

    def logprobs(self, live: LiveText, logprobs: list[Logprob]) -> None:
        """The traits admit none."""

    def finish(self, response: Response) -> None:
        self._close_output()
        self.out.append({"event_type": events.COMPLETED, "interaction": write_ending(response, self.include_usage)})

    def fail(self, response: Response, failure: Failure) -> None:
        self.out.append({"event_type": "error"} | write_error(failure).body)

    def _add(self, step: Json) -> None:
        self._close_output()
        self.out += events.of_step(self._index, step, self.job)
        self._index += 1

    def _close_output(self) -> None:
        places = self._places
        if places is None:
            return
        if self._citations:
            citations = [clipped_to_part(citation, self._offset, places.length) for citation in self._citations]
            annotations = {"type": "text_annotation_delta", "annotations": write_citations(citations, places)}
            self.out.append(events.delta(self._index, annotations))
        self._places, self._citations = None, []
        self._stop()

    def _stop(self) -> None:
        self.out.append(events.stop(self._index))
        self._index += 1


def _text_builder(index: int) -> Builder:
    return lambda text, _: events.delta(index, {"type": "text", "text": text})


def _summary_builder(index: int) -> Builder:
    return lambda text, _: events.delta(index, {"type": "thought_summary", "content": {"type": "text", "text": text}})
