"""Writing a stream.

The format repeats each text when its part ends, when its item ends and in the final response, so all of it is
held. No two events may share an object, so an item is kept as a function that builds it anew for each telling.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count

from ...core.conversion import Conversion
from ...core.deltas import Builder
from ...core.paths import ROOT, Json
from ...ir.parts import Annotations, File, Opaque, State, Thought
from ...ir.response import Response
from ...ir.sink import REFUSAL, SUMMARY, TEXT, THOUGHT, Encoder, LiveCall, LivePart
from ..openai_common.errors import encode_error
from .content_encode import encode_call, encode_image, encode_message, encode_output_text, encode_thought, item_id
from .response_encode import encode_final, encode_open


@dataclass(frozen=True, slots=True)
class _Channel:
    """How one kind of text is streamed."""

    part_event: str
    text_event: str
    index_key: str
    part_type: str
    text_key: str = "text"


_CHANNELS = {
    TEXT: _Channel("response.content_part", "response.output_text", "content_index", "output_text"),
    REFUSAL: _Channel("response.content_part", "response.refusal", "content_index", "refusal", "refusal"),
    SUMMARY: _Channel(
        "response.reasoning_summary_part", "response.reasoning_summary_text", "summary_index", "summary_text"
    ),
    THOUGHT: _Channel("response.content_part", "response.reasoning_text", "content_index", "reasoning_text"),
}


@dataclass(slots=True)
class _Open:
    """A part that is being streamed."""

    place: Json  # the keys that say where an event belongs
    kind: str = ""  # of its channel
    annotations: Annotations | None = None


@dataclass(slots=True)
class _Message:
    place: Json
    phase: State | None
    parts: list[LivePart] = field(default_factory=list)


class StreamEncoder(Encoder):
    __slots__ = ("done", "followed", "items", "last_followed", "message", "response")

    def __init__(self, job: Conversion, include_usage: bool, numbered: bool) -> None:
        Encoder.__init__(self, job, include_usage, numbered)
        self.numbers = count() if numbered else None
        self.items = 0
        self.response: Response | None = None
        self.done: dict[int, Callable[[], Json]] = {}
        self.message: _Message | None = None  # stays open for more text until something else begins
        self.followed: Json = {}  # the head of a response that the upstream itself opened
        self.last_followed = -1

    def _emit(self, event: Json) -> None:
        if self.numbers is not None:
            event["sequence_number"] = next(self.numbers)
        self.out.append(event)

    def _builder(self, head: Json, logprobs: bool) -> Builder:
        numbers = self.numbers
        head["delta"] = None  # a copy is quickest with all its keys in place
        if logprobs:
            head["logprobs"] = None
        if numbers is not None:
            head["sequence_number"] = None

        def build(text: str, number: int | None) -> Json:
            event = head.copy()
            event["delta"] = text
            if logprobs:
                event["logprobs"] = []
            if numbers is not None:
                event["sequence_number"] = next(numbers) if number is None else number
            return event

        return build

    def start(self, response: Response) -> None:
        self.response = response
        self._emit({"type": "response.created", "response": encode_open(response, [])})
        self._emit({"type": "response.in_progress", "response": encode_open(response, [])})

    def _add_item(self, item: Json, state: State | None, status: str = "in_progress") -> Json:
        """Announce an item, and return its place."""
        assert self.response is not None
        index, self.items = self.items, self.items + 1
        if status:
            item["id"], item["status"] = item_id(item["type"], state, self.response.id, index), status
        self._emit({"type": "response.output_item.added", "output_index": index, "item": item})
        return {"item_id": item.get("id"), "output_index": index}

    def _end_item(self, place: Json, encode: Callable[[], Json], status: str = "completed") -> None:
        def tell() -> Json:
            item = encode()
            if status:
                item["id"], item["status"] = place["item_id"], status
            return item

        self.done[place["output_index"]] = tell
        self._emit({"type": "response.output_item.done", "output_index": place["output_index"], "item": tell()})

    def _end_message(self) -> None:
        message, self.message = self.message, None
        if message is not None:
            self._end_item(
                message.place, lambda: encode_message(list(map(self._whole_part, message.parts)), message.phase)
            )

    def part_start(self, part: LivePart) -> None:
        if self.message is not None and (part.state is not None or part.kind not in (TEXT, REFUSAL)):
            self._end_message()
        if part.kind in (TEXT, REFUSAL):
            if self.message is None:
                self.message = _Message(self._add_item(encode_message([], part.state), part.state), part.state)
            self._start_text(part, part.kind, self.message.place, len(self.message.parts))
            self.message.parts.append(part)
        elif type(part) is LiveCall:
            self._start_call(part)
        else:
            place = self._add_item({"type": "reasoning", "summary": []}, part.state)
            if part.empty:
                part.slot = _Open(place)
            else:
                self._start_text(part, part.kind if self.job.same_format else SUMMARY, place, 0)

    def _start_text(self, part: LivePart, kind: str, item: Json, position: int) -> None:
        channel = _CHANNELS[kind]
        place = {**item, channel.index_key: position}
        part.slot, part.chunks = _Open(place, kind), []
        part.build = self._builder({"type": channel.text_event + ".delta", **place}, kind is TEXT)
        self._emit({"type": channel.part_event + ".added", **place, "part": self._whole_part(part)})

    def _whole_part(self, part: LivePart) -> Json:
        opened: _Open = part.slot
        if opened.kind is not TEXT:
            return {"type": _CHANNELS[opened.kind].part_type, _CHANNELS[opened.kind].text_key: part.text}
        whole = encode_output_text(part.text, opened.annotations)
        return self.job.detach(whole, ROOT) if opened.annotations else whole

    def _start_call(self, part: LiveCall) -> None:
        item = encode_call(part.call)
        key = "input" if "input" in item else "arguments"
        searches = item["type"] == "tool_search_call"  # it has no deltas
        item[key] = {} if searches else ""
        part.slot = _Open(self._add_item(item, part.state), "" if searches else f"response.{item['type']}_{key}")
        if not searches:
            part.build = self._builder({"type": part.slot.kind + ".delta", **part.slot.place}, False)

    def annotate(self, part: LivePart, annotations: Annotations) -> None:
        opened: _Open = part.slot
        known = opened.annotations = opened.annotations or Annotations(ROOT)
        if annotations.logprobs:
            self.hold_logprobs(annotations.logprobs)
            known.logprobs += annotations.logprobs
            if self.out and "logprobs" in self.out[-1]:
                self.out[-1]["logprobs"] = self.job.detach(annotations.logprobs, ROOT)
        for index, annotation in enumerate(encode_output_text("", annotations)["annotations"], len(known.citations)):
            position = {"annotation_index": index, "annotation": annotation}
            self._emit({"type": "response.output_text.annotation.added", **opened.place, **position})
        known.citations += annotations.citations

    def part_end(self, part: LivePart) -> None:
        opened: _Open = part.slot
        if type(part) is LiveCall:
            self._end_call(part, opened)
            return
        if opened.kind:
            channel = _CHANNELS[opened.kind]
            done = {"type": channel.text_event + ".done", **opened.place, channel.text_key: part.text}
            if opened.kind is TEXT:
                done["logprobs"] = []
            self._emit(done)
            self._emit({"type": channel.part_event + ".done", **opened.place, "part": self._whole_part(part)})
        if part.kind not in (TEXT, REFUSAL):
            thought = Thought(part.text, part.at, part.state and replace(part.state, parts=""))  # as it was streamed
            self._end_item(opened.place, partial(encode_thought, thought, opened.kind is SUMMARY))

    def _end_call(self, part: LiveCall, opened: _Open) -> None:
        call, status = part.call, "incomplete" if part.cut_off else "completed"
        if opened.kind:
            self._emit({"type": opened.kind + ".done", **opened.place, opened.kind.rpartition("_")[2]: call.arguments})
            self._end_item(opened.place, partial(encode_call, call), status)
        else:
            self._end_item(opened.place, partial(self.job.detach, encode_call(call), ROOT), status)

    def whole(self, choice: int, part: File | Opaque) -> None:
        self._end_message()
        status = "" if isinstance(part, Opaque) else "completed"
        item = part.value if isinstance(part, Opaque) else encode_image(part)
        self.job.hold(len(part.data) if isinstance(part, File) else 0)
        encode = partial(self.job.detach, item, ROOT)
        self._end_item(self._add_item(encode(), None, status), encode, status)

    def finish(self, response: Response) -> None:
        self._end_message()
        self._end(response)

    def _end(self, response: Response) -> None:
        body = encode_final(response, [self.done[index]() for index in sorted(self.done)], self.include_usage, self.job)
        body.update(self.followed)
        self.done.clear()  # its functions refer back to this encoder
        self._emit({"type": "response." + body["status"], "response": body})

    def error(self, response: Response) -> None:
        """Clients differ in which of the two events they read, and the SDK raises only on a nested `error`."""
        assert response.failure is not None
        if self.last_followed >= 0 and self.numbers is not None:
            self.numbers = count(self.last_followed + 1)
        if self.response is None and not self.followed:
            self.start(response)
        error = encode_error(response.failure)[1]["error"]
        code = error["code"] or error["type"]
        self._emit(
            {"type": "error", "code": code, "message": error["message"], "param": error["param"], "error": error}
        )
        self._end(response)

    def follow(self, event: Json) -> None:
        number = event.get("sequence_number")
        self.last_followed = number if type(number) is int else self.last_followed + 1
        if not self.followed and isinstance(response := event.get("response"), dict):
            head = {key: response.get(key) for key in ("id", "created_at", "model")}
            self.followed = {"object": "response"} | {
                key: v for key, v in head.items() if isinstance(v, (str, int, float))
            }
