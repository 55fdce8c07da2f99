"""Writing a stream.

The format repeats each text when its part ends, when its item ends and in the final response, so all of it is
held. No two events share an object: each telling is built anew.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ...core.conversion import Conversion
from ...core.options import StreamOptions
from ...core.paths import ROOT, Json
from ...ir.parts import Annotations, File, Opaque, Thought
from ...ir.response import Response
from ...ir.sink import REFUSAL, SUMMARY, TEXT, Buffer, Encoder, LiveCall, LivePart
from ..openai_common.errors import encode_error
from .content_encode import encode_call, encode_image, encode_output_text, encode_thought, identify
from .response_encode import encode_final, encode_open


@dataclass(frozen=True, slots=True)
class _Channel:
    """How one kind of text is streamed."""

    part_event: str
    text_event: str
    index_key: str
    text_key: str
    part: Callable[[str], Json]


_OUTPUT = _Channel("content_part", "output_text", "content_index", "text", encode_output_text)
_REFUSAL = _Channel(
    "content_part", "refusal", "content_index", "refusal", lambda text: {"type": "refusal", "refusal": text}
)
_SUMMARY = _Channel(
    "reasoning_summary_part",
    "reasoning_summary_text",
    "summary_index",
    "text",
    lambda text: {"type": "summary_text", "text": text},
)
_REASONING = _Channel(
    "content_part", "reasoning_text", "content_index", "text", lambda text: {"type": "reasoning_text", "text": text}
)


@dataclass(slots=True)
class _Open:
    """A part that is being streamed."""

    index: int  # of its item
    item: Json
    place: Json  # the keys that say where an event belongs
    delta: Json  # a delta event, but for its text and number
    channel: _Channel | None = None
    annotations: Annotations = field(default_factory=lambda: Annotations(ROOT))


class StreamEncoder(Encoder):
    __slots__ = ("done", "followed", "items", "message", "number", "numbered", "response")

    def __init__(self, job: Conversion, options: StreamOptions, buffer: Buffer, out: list[Json]) -> None:
        super().__init__(job, options, buffer, out)
        self.numbered = options.emit_sequence_number
        self.number = self.items = 0
        self.response: Response | None = None
        self.followed: Json = {}  # the head of a response that the upstream itself opened
        self.done: dict[int, Json] = {}
        self.message: tuple[int, Json] | None = None  # stays open for more text until something else begins

    def _emit(self, event: Json) -> None:
        if self.numbered:
            event["sequence_number"] = self.number
            self.number += 1
        self.out.append(event)

    def start(self, response: Response) -> None:
        self.response = response
        for kind in ("response.created", "response.in_progress"):
            self._emit({"type": kind, "response": encode_open(response, [])})

    def _add_item(self, item: Json, status: str = "in_progress") -> int:
        assert self.response is not None
        index, self.items = self.items, self.items + 1
        added = self._copy(identify(item, self.response.id, index, status) if status else item)
        self._emit({"type": "response.output_item.added", "output_index": index, "item": added})
        return index

    def _end_item(self, index: int, item: Json) -> None:
        self.done[index] = item
        self._emit({"type": "response.output_item.done", "output_index": index, "item": self._copy(item)})

    def _copy(self, value: Json) -> Json:
        return self.job.detach(value, ROOT)

    def _end_message(self) -> None:
        if self.message is not None:
            (index, item), self.message = self.message, None
            self._end_item(index, item | {"status": "completed"})

    def part_start(self, part: LivePart) -> None:
        if part.kind in (TEXT, REFUSAL):
            self._start_text(part)
            return
        self._end_message()
        if isinstance(part, LiveCall):
            searches = part.call.origin is not None and part.call.origin.kind == "search"
            item = encode_call(replace(part.call, arguments={} if searches else ""))
            index = self._add_item(item)
            place = {"item_id": item["id"], "output_index": index}
            name = "custom_tool_call_input" if "input" in item else "function_call_arguments"
            part.slot = _Open(index, item, place, {} if searches else {"type": f"response.{name}.delta", **place})
        else:
            item = {"type": "reasoning", "summary": []} | (
                {"id": part.state.id} if part.state and part.state.id else {}
            )
            channel = _SUMMARY if part.kind is SUMMARY or not self.job.keeps_opaque else _REASONING
            self._start_part(part, self._add_item(item), item, 0, None if part.empty else channel)

    def _start_text(self, part: LivePart) -> None:
        if part.state is not None:
            self._end_message()
        if self.message is None:
            item: Json = {"type": "message", "role": "assistant", "content": []}
            if part.state is not None:
                item["phase"] = part.state.data
            self.message = (self._add_item(item), item)
        index, item = self.message
        self._start_part(part, index, item, len(item["content"]), _OUTPUT if part.kind is TEXT else _REFUSAL)

    def _start_part(self, part: LivePart, index: int, item: Json, position: int, channel: _Channel | None) -> None:
        part.slot = opened = _Open(index, item, {"item_id": item["id"], "output_index": index}, {}, channel)
        if channel is not None:
            part.chunks = []
            opened.place[channel.index_key] = position
            opened.delta = {"type": f"response.{channel.text_event}.delta", **opened.place}
            self._emit({"type": f"response.{channel.part_event}.added", **opened.place, "part": channel.part("")})

    def delta(self, part: LivePart, text: str) -> None:
        event = part.slot.delta.copy()
        if event:  # a tool search has no deltas
            event["delta"] = text
            if part.kind is TEXT:
                event["logprobs"] = []
            self._emit(event)

    def annotate(self, part: LivePart, annotations: Annotations) -> None:
        opened: _Open = part.slot
        if annotations.logprobs:
            opened.annotations.logprobs += annotations.logprobs
            if self.out and "logprobs" in self.out[-1]:
                self.out[-1]["logprobs"] = self._copy({"": annotations.logprobs})[""]
        for annotation, citation in zip(
            encode_output_text("", annotations)["annotations"], annotations.citations, strict=True
        ):
            position = {"annotation_index": len(opened.annotations.citations), "annotation": annotation}
            opened.annotations.citations.append(citation)
            self._emit({"type": "response.output_text.annotation.added", **opened.place, **position})

    def part_end(self, part: LivePart) -> None:
        opened: _Open = part.slot
        if isinstance(part, LiveCall):
            self._end_call(part, opened)
            return
        channel, text = opened.channel, part.text
        if channel is not None:
            done = {"type": f"response.{channel.text_event}.done", **opened.place, channel.text_key: text}
            self._emit(done | {"logprobs": []} if channel is _OUTPUT else done)
            whole = encode_output_text(text, opened.annotations) if channel is _OUTPUT else channel.part(text)
            self._emit({"type": f"response.{channel.part_event}.done", **opened.place, "part": self._copy(whole)})
            if part.kind in (TEXT, REFUSAL):
                opened.item["content"].append(whole)
                return
        item = encode_thought(Thought(text, part.at, part.state), channel is _SUMMARY)
        self._end_item(opened.index, item | {"id": opened.item["id"], "status": "completed"})

    def _end_call(self, part: LiveCall, opened: _Open) -> None:
        item = opened.item | encode_call(part.call) | {"status": "incomplete" if part.cut_off else "completed"}
        if opened.delta:
            key = "input" if "input" in item else "arguments"
            self._emit({"type": opened.delta["type"].removesuffix("delta") + "done", **opened.place, key: item[key]})
        self._end_item(opened.index, item)

    def whole(self, choice: int, part: File | Opaque) -> None:
        self._end_message()
        item = part.value if isinstance(part, Opaque) else encode_image(part)
        self.buffer.take(len(item.get("result") or ""))
        self._end_item(self._add_item(item, "" if isinstance(part, Opaque) else "completed"), item)

    def finish(self, response: Response) -> None:
        self._end_message()
        self._end(response)

    def _end(self, response: Response) -> None:
        body = encode_final(response, [self.done[index] for index in sorted(self.done)], self.include_usage, self.job)
        self._emit({"type": f"response.{body['status']}", "response": body | self.followed})

    def error(self, response: Response) -> None:
        """Clients differ in which of the two events they read."""
        assert response.failure is not None
        if self.response is None and not self.followed:
            self.start(response)
        error = encode_error(response.failure)[1]["error"]
        self._emit(
            {
                "type": "error",
                "code": error["code"] or error["type"],
                "message": error["message"],
                "param": error["param"],
            }
        )
        self._end(response)

    def follow(self, event: Json) -> None:
        number, response = event.get("sequence_number"), event.get("response")
        self.number = number + 1 if type(number) is int else self.number + 1
        if isinstance(response, dict) and not self.followed:
            head = {key: response.get(key) for key in ("id", "created_at", "model")}
            self.followed = {"object": "response"} | {
                key: v for key, v in head.items() if isinstance(v, (str, int, float))
            }
