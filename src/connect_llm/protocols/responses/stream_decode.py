"""Reading a stream.

Everything is said up to three times: in deltas, in a part's or an item's `done`, and in the final response. Each
text is counted as it passes, so that a later telling adds only what the earlier ones left out. Items are known by
their index, since some servers give one item a new id in every event.
"""

from dataclasses import dataclass, field

from ...core import fields
from ...core.conversion import Conversion
from ...core.errors import invalid
from ...core.jsontext import dumps
from ...core.paths import ROOT, At, Json, label
from ...ir.parts import Annotations, Part, Refusal, State, Text
from ...ir.sink import REFUSAL, SUMMARY, TEXT, THOUGHT, LiveCall
from ...passes.failures import is_error, read_failure
from ...passes.lifecycle import Flow, Lifecycle
from ..base import Decoder, Protocol
from ..openai_common.annotations import read_citation, read_logprobs
from .content_decode import read_call, read_encrypted, read_part, read_phase, read_thought
from .response_decode import read_finish, read_head, read_item, read_own_failure
from .wire import ENDINGS, PARAGRAPH

# By the middle of an event's type: the kind of text, and the keys of its part's index and of the whole text.
_TEXTS = {
    "output_text": (TEXT, "content_index", "text"),
    "refusal": (REFUSAL, "content_index", "refusal"),
    "reasoning_text": (THOUGHT, "content_index", "text"),
    "reasoning_summary_text": (SUMMARY, "summary_index", "text"),
}
_TEXT_DELTAS = {f"response.{name}.delta": row for name, row in _TEXTS.items()}
_TEXT_DONES = {f"response.{name}.done": row for name, row in _TEXTS.items()}
_ARGUMENTS = {"function_call_arguments": "arguments", "custom_tool_call_input": "input"}
_ARGUMENT_DELTAS = frozenset(f"response.{name}.delta" for name in _ARGUMENTS)
_ARGUMENT_DONES = {f"response.{name}.done": key for name, key in _ARGUMENTS.items()}
_OPENINGS = ("response.created", "response.in_progress", "response.queued")
_CALLS = ("function_call", "custom_tool_call")
_QUIET = frozenset(
    {"ping", "keepalive"}
    | {
        f"response.{name}_part.{end}"
        for name in ("content", "reasoning", "reasoning_summary")
        for end in ("added", "done")
    }
)
_DELTA = "delta"


@dataclass(slots=True)
class _Item:
    flow: Flow
    type: str
    call: LiveCall | None = None
    phase: State | None = None
    told: dict[tuple[str, int], int] = field(default_factory=dict)  # characters, by kind and part
    slot: tuple[str, int] = ("", 0)  # the part that is streaming, whose count is in `size`
    size: int = 0
    citations: int = 0
    has_state: bool = False
    done: bool = False


class StreamDecoder(Decoder):
    __slots__ = ("by_id", "items", "speaker")

    def __init__(self, protocol: Protocol, life: Lifecycle, job: Conversion) -> None:
        super().__init__(protocol, life, job)
        self.items: dict[int, _Item] = {}
        self.by_id: dict[str, _Item] = {}
        self.speaker: _Item | None = None  # whose text came last

    def feed(self, event: Json) -> None:
        kind = event.get("type")
        row = _TEXT_DELTAS.get(kind) if isinstance(kind, str) else None
        if row is None:
            self._other(event)
            return
        index, text, item = event.get("output_index"), event.get("delta"), self.speaker
        if not (
            type(index) is int
            and self.items.get(index) is item
            and item is not None
            and item.slot == (row[0], event.get(row[1]))
            and isinstance(text, str)
        ):
            item, text = self._item(event), fields.string(event, "delta", ROOT)
            if item is None or not text:
                return
            self._turn_to(item, row[0], fields.count(event, row[1], ROOT))
        item.size += len(text)
        item.flow.text(row[0], text, _DELTA)
        if event.get("logprobs"):
            item.flow.annotate(Annotations(ROOT, logprobs=read_logprobs(event, "logprobs", ROOT, self.job)))

    def _item(self, event: Json, must_be_open: bool = True) -> _Item | None:
        """The item that an event is about, or None if it comes too late."""
        index = fields.integer(event, "output_index", ROOT)
        item = self.by_id.get(fields.string(event, "item_id", ROOT)) if index is None else self.items.get(index)
        if item is not None and not item.done:
            return item
        if must_be_open and item is None and not self.life.first().finished:
            raise invalid("output_index", "this event is for an item that was never added")
        if must_be_open:
            self.job.report("late_stream_content_ignored", _DELTA, "content arrived after the finish")
        return None

    def _turn_to(self, item: _Item, kind: str, part: int) -> None:
        """The text that follows belongs to this part of this item."""
        if item is self.speaker and item.slot == (kind, part):
            return
        if item is self.speaker and kind is SUMMARY and item.slot[0] is SUMMARY:
            item.flow.text(SUMMARY, PARAGRAPH, _DELTA)
        elif not (item is self.speaker and kind is THOUGHT and item.slot[0] is THOUGHT):
            item.flow.end_run()
        item.told[item.slot] = item.size
        self.speaker, item.slot, item.size = item, (kind, part), item.told.get((kind, part), 0)
        if item.phase is not None and kind is TEXT:
            item.flow.open_text(item.phase)
            item.phase = None

    def _whole_text(self, item: _Item, kind: str, part: int, text: str, at: At) -> None:
        told = item.size if item.slot == (kind, part) else item.told.get((kind, part), 0)
        if told == 0 and text:
            self._turn_to(item, kind, part)
            item.size = len(text)
            item.flow.text(kind, text, at)
        elif 0 < told < len(text) and item is self.speaker and item.slot == (kind, part):
            item.size = len(text)
            item.flow.text(kind, text[told:], at)

    def _other(self, event: Json) -> None:
        kind = event.get("type")
        if isinstance(kind, str) and kind in _ARGUMENT_DELTAS:
            item = self._item(event)
            if item is not None and item.call is not None:
                item.flow.arguments(item.call, fields.string(event, "delta", ROOT))
            return
        if is_error(event):
            self.life.fail(read_failure(event))
            return
        kind = fields.required_string(event, "type", ROOT)
        if kind in _QUIET:
            self._part_event(kind, event)
        elif kind in ("response.output_item.added", "response.output_item.done"):
            self._item_event(event, kind.endswith("done"))
        elif kind in _OPENINGS:
            self.life.describe(*read_head(fields.mapping(event, "response", ROOT), "response"))
            self.life.start()
        elif kind in ENDINGS:
            self._finish(kind, fields.mapping(event, "response", ROOT))
        else:
            self._detail_event(kind, event)

    def _part_event(self, kind: str, event: Json) -> None:
        if kind == "response.content_part.done" and (item := self._item(event, False)) and item.type == "message":
            part = read_part(fields.required_mapping(event, "part", ROOT), "part", self.job)
            self._whole_part(item, fields.count(event, "content_index", ROOT), part, "part")

    def _whole_part(self, item: _Item, index: int, part: Part | None, at: At) -> None:
        if isinstance(part, (Text, Refusal)):
            fresh = not (item.size if item.slot == (TEXT, index) else item.told.get((TEXT, index)))
            self._whole_text(item, TEXT if isinstance(part, Text) else REFUSAL, index, part.text, at)
            if isinstance(part, Text) and part.annotations and (TEXT, ~index) not in item.told:
                item.told[TEXT, ~index] = 1  # its annotations have been told
                logprobs = part.annotations.logprobs if fresh else []
                item.flow.annotate(Annotations(at, part.annotations.citations[item.citations :], logprobs))
            item.citations = 0

    def _detail_event(self, kind: str, event: Json) -> None:
        item = self._item(event, False)
        if kind in _TEXT_DONES:
            text_kind, index_key, key = _TEXT_DONES[kind]
            if item is not None:
                self._whole_text(
                    item, text_kind, fields.count(event, index_key, ROOT), fields.string(event, key, ROOT), key
                )
        elif kind in _ARGUMENT_DONES:
            if item is not None and item.call is not None:
                self._whole_arguments(item, item.call, fields.string(event, _ARGUMENT_DONES[kind], ROOT))
        elif kind == "response.output_text.annotation.added":
            citation = read_citation(fields.mapping(event, "annotation", ROOT), "annotation", self.job)
            if citation is not None and item is not None and item is self.speaker:
                item.citations += 1
                item.flow.annotate(Annotations("annotation", [citation]))
        elif kind.startswith("response.audio."):
            self.job.report("stream_media_omitted", "type", "the target cannot stream audio")
        elif item is None or item.type in (
            "message",
            "reasoning",
            *_CALLS,
        ):  # a hosted item is reported when it is done
            self.job.report("unsupported_stream_event", "type", f"the event type {label(kind)} is not known")

    def _whole_arguments(self, item: _Item, call: LiveCall, text: str) -> None:
        if len(text) > call.size + len(call.half):
            item.flow.arguments(call, text[call.size + len(call.half) :])

    def _item_event(self, event: Json, done: bool) -> None:
        given, index = fields.required_mapping(event, "item", ROOT), fields.integer(event, "output_index", ROOT)
        id = fields.string(given, "id", "item")
        item = self.by_id.get(id) if index is None else self.items.get(index)
        if item is None or (item.done and not done) or item.type != given.get("type"):
            item = self._add(given, len(self.items) if index is None else index, "item")
        if done and not item.done:
            self._complete(item, given, "item")

    def _add(self, given: Json, index: int, at: At) -> _Item:
        flow = self.life.first()
        self.life.buffer.take(1)
        item = self.items[index] = _Item(flow, fields.required_string(given, "type", at))
        self.by_id[fields.string(given, "id", at)] = item
        if item.type in _CALLS and given.get("name"):
            self._begin_call(item, given, at)
        elif item.type == "message" and (self.job.has_reasoning or self.job.keeps_opaque):
            item.phase = read_phase(given, at)
        elif item.type == "reasoning":
            self.job.has_reasoning = True
        return item

    def _begin_call(self, item: _Item, given: Json, at: At) -> LiveCall:
        call = read_call(given, at, self.job)
        call.arguments = ""  # deltas, or the item's end, will tell them
        item.call = item.flow.begin_call(call)
        return item.call

    def _complete(self, item: _Item, given: Json, at: At) -> None:
        flow, job = item.flow, self.job
        if item.type in _CALLS:
            call = item.call or self._begin_call(item, given, at)
            arguments = given.get("input" if item.type == "custom_tool_call" else "arguments")
            if not isinstance(arguments, str):
                arguments = read_call(given | {"name": call.call.name}, at, job).arguments
            self._whole_arguments(item, call, arguments if isinstance(arguments, str) else dumps(arguments, job.exact))
            call.cut_off = given.get("status") == "incomplete"
            flow.end_call(call)
        elif item.type == "reasoning":
            self._complete_thought(item, given, at)
        elif item.type == "message":
            for index, part in enumerate(read_item(given, at, job)):
                self._whole_part(item, index, part, at)
            if item is self.speaker:
                flow.end_run()
        else:
            flow.add(read_item(given, at, job)[0])
        item.done = True

    def _complete_thought(self, item: _Item, given: Json, at: At) -> None:
        thought = read_thought(given, at, self.job)
        if not (item.told or item.size):
            self._whole_text(item, SUMMARY if thought.summary else THOUGHT, 0, thought.text, at)
        elif item.slot[0] is SUMMARY and thought.summary:
            for index, part in fields.dicts_in(given, "summary"):
                self._whole_text(item, SUMMARY, index, fields.string(part, "text", at), at)
        self._end_thought(item, thought.state, at)

    def _end_thought(self, item: _Item, state: State | None, at: At) -> None:
        item.has_state = state is not None
        still_open = item is self.speaker and item.flow.run.kind in (THOUGHT, SUMMARY)
        if state is not None and not still_open:
            state.late = item.done or bool(item.size) or next(reversed(self.items.values())) is not item
            item.flow.end_run()
        if state is not None or still_open:
            item.flow.end_thought(state, at)

    def _finish(self, kind: str, response: Json) -> None:
        life, at = self.life, "response"
        self.read_usage(response)
        life.describe(*read_head(response, at))
        failure = read_own_failure({"status": kind.removeprefix("response.")} | response)
        if failure is not None or kind == "response.failed":
            life.fail(failure or read_failure(response), at=(at, "error"))
            return
        self._recover(response, at)
        life.first().finish(
            *read_finish({"status": kind.removeprefix("response.").replace("done", "")} | response, at, self.job)
        )

    def _recover(self, response: Json, at: At) -> None:
        """Take from the final response what the stream left out, if the two agree on what the items are."""
        output = list(fields.mappings(response, "output", at))
        if any(index >= len(output) or output[index][0].get("type") != item.type for index, item in self.items.items()):
            self.end()
            return
        for index, (given, where) in enumerate(output):
            item = self.items.get(index) or self._add(given, index, where)
            if not item.done:
                self._complete(item, given, where)
            elif item.type == "reasoning" and not item.has_state:
                self._end_thought(item, read_encrypted(given, where), where)

    def end(self) -> None:
        for item in self.items.values():
            if not item.done and item.type not in ("message", "reasoning", *_CALLS):
                self._complete(item, {"type": item.type}, "item")
