"""Reading a stream: https://ai.google.dev/gemini-api/docs/streaming.

Each step has a start that says what it is, deltas, and a stop, all under one index. `interaction.completed` then has
the status and the usage.
"""

from dataclasses import dataclass, field
from typing import Final, final

from ...core import fields
from ...core.errors import invalid
from ...core.failure import Failure
from ...core.paths import ROOT, At, Json, label
from ...failures.reader import is_error, read_failure
from ...ir.parts import Call, Citation, State, Text, Thought
from ...ir.reading import Reading, Shape
from ...ir.response import FAILED, STOP, TOOL_CALLS
from ...ir.stream import PART_COST, LiveText
from ...ir.utf8 import Utf8Places
from ...stream.arguments import OpenCall
from ...stream.choice import TEXT, THOUGHT
from ...stream.lifecycle import CUT_OFF, Lifecycle
from ...stream.reader import StreamReader
from ...stream.repeat import DeltaShape
from . import events
from .citations import count_in_code_points, read_citations
from .content_reader import MESSAGE, items_of, read_content, read_model_step, read_signature, read_summary
from .response_reader import UNDER_WAY, read_answer_head, read_ending
from .wire import CONTENT_TYPES

_DELTA: Final = "delta"
_INTERACTION: Final = "interaction"
_MAY_VARY: Final = frozenset({"event_id"})
_TEXT_DELTA: Final = DeltaShape((_DELTA,), "text", _MAY_VARY)
_SUMMARY_DELTA: Final = DeltaShape((_DELTA, "content"), "text", _MAY_VARY)
_ARGUMENTS_DELTA: Final = DeltaShape((_DELTA,), "arguments", _MAY_VARY)
_PLAIN_DELTA: Final = Shape({"type", "content", "signature", "arguments", "annotations"})
_STEP_OF_DELTA: Final = {
    **dict.fromkeys((*CONTENT_TYPES, "text_annotation_delta"), "model_output"),
    **dict.fromkeys(("thought_summary", "thought_signature"), "thought"),
    "arguments_delta": "function_call",
}


@final
@dataclass(slots=True)
class _OpenStep:
    type: str
    at: At
    call: OpenCall | None = None
    state: State | None = None  # of a thought
    text: LiveText | None = None  # the latest of a model's output
    places: Utf8Places = field(default_factory=Utf8Places)  # in that text
    citations: list[Citation] = field(default_factory=list)  # of that text, until it is whole
    fields: Json | None = None  # of any other step, which is read only once it is whole


@final
class InteractionsStreamReader(StreamReader):
    def __init__(self, life: Lifecycle, reading: Reading) -> None:
        super().__init__(life, reading)
        self._steps: dict[int, _OpenStep] = {}  # by their index
        self._has_steps = False

    def read(self, event: Json) -> None:
        kind, life = event.get("event_type"), self.life
        if "usage" in event or "metadata" in event:
            life.tally.count(event)
        if kind == events.DELTA:
            self._read_delta(event)
        elif kind == events.START:
            self._start(fields.count(event, "index", ROOT), fields.required_mapping(event, "step", ROOT), "step")
        elif kind == events.STOP:
            self._stop(fields.count(event, "index", ROOT))
        elif kind == events.CREATED:
            self._read_head(event)
            life.first()
        elif kind == events.COMPLETED:
            self._complete(self._read_head(event))
        elif kind == "error" or is_error(event):
            life.fail(read_failure(event))
        elif kind != events.STATUS_UPDATE:
            kind = label(fields.required_string(event, "event_type", ROOT))
            self.reading.report("unsupported_stream_event", "event_type", f"the event type {kind} is not known")

    def close(self) -> None:
        """Only a status says that the answer is whole. `[DONE]` may follow a stream that broke off, too."""
        self.life.ended = False
        super().close()

    def _read_head(self, event: Json) -> Json:
        answer = fields.required_mapping(event, _INTERACTION, ROOT)
        self.life.tally.count(answer)
        if not self.life.started:
            self.life.response.head = read_answer_head(answer, _INTERACTION)
        return answer

    def _start(self, index: int, given: Json, at: At) -> _OpenStep:
        """A start may already hold some of its step, or all."""
        self._stop(index)
        stream, reading = self.life.first(), self.reading
        step = self._steps[index] = _OpenStep(fields.required_string(given, "type", at), at)
        self._has_steps = True
        self.life.buffer.hold(PART_COST + len(step.type))
        if step.type == "model_output":
            reading.set_aside(given, MESSAGE, at)
            for item, item_at in items_of(given, "content", at):
                self._end_text(step)
                self._add_content(step, item, item_at)
        elif step.type not in ("thought", "function_call"):
            step.fields = self._kept(given, at)
        elif isinstance(part := read_model_step(given, at, reading), Thought):
            stream.text(THOUGHT, part.text, at)
            self._sign(step, part.state)
        elif isinstance(part, Call):
            first_fragment = part.arguments if isinstance(part.arguments, str) else ""
            if first_fragment or not part.arguments:  # an empty object only holds the place of those to come
                part.arguments = ""
            step.call = stream.begin_call(part)
            step.call.add(first_fragment)
        return step

    def _read_delta(self, event: Json) -> None:
        index, delta = fields.count(event, "index", ROOT), fields.required_mapping(event, _DELTA, ROOT)
        kind, stream, reading = fields.required_string(delta, "type", _DELTA), self.life.first(), self.reading
        if stream.finished:
            stream.report_late(_DELTA)
            return
        step_type = _STEP_OF_DELTA.get(kind, kind)
        step = self._steps.get(index) or self._start_implied(index, step_type)
        if step_type != step.type:
            reading.set_aside_type(kind, _DELTA, "unsupported_stream_delta")
        elif kind in CONTENT_TYPES:
            self.expect_more(self._add_content(step, delta, _DELTA), event, _TEXT_DELTA)
        elif step.fields is not None:
            step.fields |= self._kept(delta, _DELTA)
        else:
            self._read_piece(kind, step, delta, event)

    def _start_implied(self, index: int, kind: str) -> _OpenStep:
        """Output and thoughts need nothing from their step's start."""
        if kind not in ("model_output", "thought"):
            raise invalid("index", "this delta is for a step that is not open")
        return self._start(index, {"type": kind}, _DELTA)

    def _read_piece(self, kind: str, step: _OpenStep, delta: Json, event: Json) -> None:
        reading = self.reading
        reading.set_aside(delta, _PLAIN_DELTA, _DELTA)
        if kind == "thought_summary":
            live = self.life.first().text(THOUGHT, read_summary(delta, "content", _DELTA, reading), _DELTA)
            self.expect_more(live if isinstance(delta.get("content"), dict) else None, event, _SUMMARY_DELTA)
        elif kind == "thought_signature":
            self._sign(step, read_signature(delta, _DELTA, reading))
        elif kind == "text_annotation_delta":
            self._keep_citations(step, delta, _DELTA)
        elif kind == "arguments_delta" and step.call is not None:
            self.expect_more(step.call.add(fields.string(delta, "arguments", _DELTA)), event, _ARGUMENTS_DELTA)
        else:
            reading.set_aside_type(kind, _DELTA, "unsupported_stream_delta")

    def _add_content(self, step: _OpenStep, item: Json, at: At) -> LiveText | None:
        """Returns the open text, if the item did nothing but add to it."""
        stream, part = self.life.first(), read_content(item, at, self.reading)
        if type(part) is not Text:
            self._end_text(step)
            stream.add(part)
            return None
        if part.text and (step.text is None or step.text is not stream.live):
            self._end_text(step)
            step.text = stream.open_text(TEXT, at, None)
            if step.text is not None:
                step.text.places = step.places = Utf8Places()
        live = stream.text(TEXT, part.text, at)
        if "annotations" in item:
            self._keep_citations(step, item, at)
            return None
        return live

    def _keep_citations(self, step: _OpenStep, holder: Json, at: At) -> None:
        step.citations += read_citations(self._kept(holder, at), at, self.reading)

    def _end_text(self, step: _OpenStep) -> None:
        stream, text, citations = self.life.first(), step.text, step.citations
        if text is None:
            return
        step.text, step.citations = None, []
        if citations:
            count_in_code_points(citations, step.places, text.offset)
            for citation in citations:
                stream.cite(citation)
        if text is stream.live:
            stream.end_text()

    def _sign(self, step: _OpenStep, state: State | None) -> None:
        """A signature comes whole, and may come again. The last counts."""
        if state is not None:
            self.life.buffer.hold(len(state.data))
            step.state = state

    def _kept(self, holder: Json, at: At) -> Json:
        copy = self.reading.values.detach(holder, at)
        self.life.buffer.hold(PART_COST + len(self.reading.values.dumps(copy)))
        return copy

    def _stop(self, index: int) -> None:
        step = self._steps.pop(index, None)
        if step is None:
            return
        stream = self.life.first()
        if step.call is not None:
            stream.end_call(step.call)
        elif step.fields is not None:
            stream.add(read_model_step(step.fields, step.at, self.reading))
        elif step.type == "thought":
            stream.end_thought(step.state, step.at)
        else:
            self._end_text(step)
            if step.citations:  # they have no text to point into
                self.reading.set_aside_key("annotations", _DELTA, "citations_omitted")

    def _complete(self, answer: Json) -> None:
        life, ending = self.life, read_ending(answer, _INTERACTION, self.reading)
        if isinstance(ending, Failure):
            life.fail(ending)
            return
        if ending.word in UNDER_WAY:
            return
        if not self._has_steps:
            for given, at in fields.mappings(answer, "steps", _INTERACTION):
                self._start(0, given, at)
        calls = (step.call for step in self._steps.values() if step.call is not None)
        if ending.reason in (STOP, TOOL_CALLS) and any(call.is_half_written() for call in calls):
            life.fail(CUT_OFF)  # a proxy has made up an end for a stream that broke off
            return
        if ending.reason is not FAILED:
            for index in list(self._steps):
                self._stop(index)
        life.finish(life.first(), ending)
