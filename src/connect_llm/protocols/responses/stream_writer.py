"""Writing a stream.

The format repeats each text when its part ends, when its item ends and in the final response, so all of it is held.
No two events may share an object, so an item is written anew each time.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import Final

from ...answer.citations import clipped_to_part
from ...core.conversion import Conversion
from ...core.deltas import Builder
from ...core.failure import Failure
from ...core.paths import ROOT, Json
from ...ir.parts import Citation, Compaction, File, HostedCall, HostedResult, Logprob, Native, Text, Thought, Whole
from ...ir.response import Response, moved_to
from ...ir.stream import LiveCall, LivePart, LiveText, StreamWriter
from ..openai_common.annotations import write_logprobs
from ..openai_common.errors import write_error
from . import events
from .compaction import write_compaction
from .content_writer import (
    new_item_id,
    write_call,
    write_citation,
    write_image,
    write_message,
    write_output_text,
    write_thought,
)
from .events import OUTPUT_TEXT, Channel, arguments_event
from .hosted_items import write_hosted_item
from .response_writer import write_final, write_opening
from .wire import ARGUMENT_KEYS

_OWN_STATUS: Final = ""  # for an item that keeps its own id and status


class _Item:
    """An item that has been announced."""

    def __init__(self, id: str, index: int) -> None:
        self.id = id
        self.index = index
        self.write: Callable[[], Json] | None = None  # gives its final form, once it has ended

    def address(self) -> Json:
        """The start of each event about it."""
        return {"type": None, "item_id": self.id, "output_index": self.index}


class _Part:
    """A text, a refusal or a summary within an item."""

    def __init__(self, live: LiveText, channel: Channel, address: Json) -> None:
        self.live = live
        self.channel = channel
        self.address = address  # the start of each event about it
        self.citations: list[Citation] = []
        self.logprobs: list[Logprob] = []

    def write(self) -> Json:
        if self.channel is OUTPUT_TEXT:
            return write_output_text(self.live.text(), self.citations, self.logprobs)
        return {"type": self.channel.part_type, self.channel.text_key: self.live.text()}


class ResponsesStreamWriter(StreamWriter):
    def __init__(self, job: Conversion) -> None:
        super().__init__(job)
        self.numbers = count()
        self.response_id: str | None = None  # None until we have opened the response
        self.items: list[_Item] = []
        self.open_items: dict[LivePart, _Item] = {}  # of reasoning and calls
        self.hosted: dict[str, tuple[_Item, HostedCall | HostedResult]] = {}  # by id, those that wait for a result
        self.message: _Item | None = None  # stays open for more text until something else begins
        self.content: list[_Part] = []  # of that message
        self.open_part: _Part | None = None
        self.texts: list[_Part] = []  # all that can be cited, in order
        self.copied_head: Json = {}  # of a response that the upstream's own events have opened
        self.last_copied_number = -1

    def start(self, response: Response) -> None:
        self.response_id = response.head.id
        self._emit({"type": "response.created", "response": write_opening(response.head)})
        self._emit({"type": "response.in_progress", "response": write_opening(response.head)})

    def start_text(self, live: LiveText) -> None:
        live.keep()
        if isinstance(live.part, Thought):  # clients show only summaries, so all reasoning is given as one
            self._end_message()
            item = self.open_items[live] = self._add_item({"type": "reasoning", "summary": []}, "in_progress")
            if not live.empty:
                self._start_part(live, events.SUMMARY_TEXT, item, 0)
            return
        if self.message is None:
            self.message = self._add_item(write_message([], None), "in_progress")
        channel = OUTPUT_TEXT if isinstance(live.part, Text) else events.REFUSAL_TEXT
        part = self._start_part(live, channel, self.message, len(self.content))
        self.content.append(part)
        if channel is OUTPUT_TEXT:
            self.texts.append(part)

    def _start_part(self, live: LiveText, channel: Channel, item: _Item, index: int) -> _Part:
        part = self.open_part = _Part(live, channel, item.address() | {channel.index_key: index})
        live.build = _delta_builder(part.address, channel.delta, channel is OUTPUT_TEXT, self.numbers)
        self._emit(part.address | {"type": channel.part_added, "part": part.write()})
        return part

    def end_text(self, live: LiveText) -> None:
        part, self.open_part = self.open_part, None
        if part is not None:
            channel = part.channel
            done = part.address | {"type": channel.done, channel.text_key: live.text()}
            self._emit(done | {"logprobs": []} if channel is OUTPUT_TEXT else done)
            self._emit(part.address | {"type": channel.part_done, "part": part.write()})
        if isinstance(live.part, Thought):
            live.part.text = live.text()
            self._end_item(self.open_items.pop(live), partial(write_thought, live.part, True), "completed")

    def cite(self, choice: int, citation: Citation) -> None:
        """A citation of a text that has ended shows in the forms of that text which have yet to leave."""
        if not self.texts:
            self.job.report(citation.code, citation.at, "a citation has no text to stand on")
            return
        part = self.texts[max(0, bisect_right(self.texts, citation.start, key=lambda text: text.live.offset) - 1)]
        offset = part.live.offset
        if part is not self.open_part:
            part.citations.append(clipped_to_part(citation, offset, part.live.size))
            if self.message is None or self.message.index != part.address["output_index"]:
                message = "a citation came after its message had ended, and is only in the final response"
                self.job.report(citation.code, citation.at, message)
            return
        citation = moved_to(citation, citation.start - offset, max(0, citation.end - offset))
        added = {"annotation_index": len(part.citations), "annotation": write_citation(citation)}
        self._emit(part.address | {"type": events.ANNOTATION_ADDED} | added)
        part.citations.append(citation)

    def logprobs(self, live: LiveText, logprobs: list[Logprob]) -> None:
        self.hold_logprobs(logprobs)
        self.texts[-1].logprobs += logprobs
        if self.out and "logprobs" in self.out[-1]:  # the delta that they belong to has not left yet
            self.out[-1]["logprobs"] = write_logprobs(logprobs)

    def start_call(self, live: LiveCall) -> None:
        self._end_message()
        written = write_call(live.call)
        if written["type"] == "apply_patch_call":
            return  # clients act on the type and path of its operation, so it is announced only once they are known
        key = ARGUMENT_KEYS.get(written["type"])  # a built-in tool has an object for arguments, and no deltas
        if key:
            written[key] = ""
        elif "arguments" in written:
            written["arguments"] = {}
        item = self.open_items[live] = self._add_item(written, "in_progress")
        if key:
            event_type = arguments_event(written["type"], key, "delta")
            live.build = _delta_builder(item.address(), event_type, False, self.numbers)

    def end_call(self, live: LiveCall) -> None:
        item, written = self.open_items.pop(live, None), write_call(live.call)
        if item is None:
            self._end_message()
            item = self._add_item(self.job.values.detach(written, ROOT), "in_progress")
        if key := ARGUMENT_KEYS.get(written["type"]):
            self._emit(item.address() | {"type": arguments_event(written["type"], key, "done"), key: written[key]})
        write = written.copy if key else partial(self.job.values.detach, written, ROOT)
        self._end_item(item, write, "incomplete" if live.cut_off else "completed")

    def whole(self, choice: int, part: Whole) -> None:
        self._end_message()
        if isinstance(part, File):
            image = write_image(part)
            self.buffer.hold(len(image["result"]))
            self._add_whole_item(image.copy, "completed")
        elif isinstance(part, Compaction):
            self._add_whole_item(write_compaction(part, self.response_id or "").copy, _OWN_STATUS)
        elif isinstance(part, Native):
            self._add_whole_item(partial(self.job.values.detach, part.value, ROOT), _OWN_STATUS)
        elif isinstance(part, (HostedCall, HostedResult)):
            if part.id not in self.hosted:
                self._start_hosted(part)
            if isinstance(part, HostedResult):
                self._end_hosted(part.id, part)

    def _add_whole_item(self, write: Callable[[], Json], status: str) -> None:
        self._end_item(self._add_item(write(), status), write, status)

    def _start_hosted(self, first: HostedCall | HostedResult) -> None:
        written = write_hosted_item(first, None) | {"status": "in_progress"}
        item = self._add_item(written, _OWN_STATUS)
        item.id = written["id"]
        self.hosted[first.id] = item, first

    def _end_hosted(self, id: str, result: HostedResult | None) -> None:
        item, first = self.hosted.pop(id)
        if result is not None and not result.error:
            self._emit(item.address() | {"type": f"response.{write_hosted_item(first, None)['type']}.completed"})
        self._end_item(item, partial(write_hosted_item, first, result), _OWN_STATUS)

    def finish(self, response: Response) -> None:
        self._end_message()
        for id in list(self.hosted):
            self._end_hosted(id, None)
        self._end_response(response)

    def fail(self, response: Response, failure: Failure) -> None:
        """Clients differ in which of the two events they read, and the SDK raises only on a nested `error`."""
        if self.last_copied_number >= 0 and self.numbers is not None:
            self.numbers = count(self.last_copied_number + 1)
        if self.response_id is None and not self.copied_head:
            self.start(response)
        error = write_error(failure).body["error"]
        flat = {"code": error["code"] or error["type"], "message": error["message"], "param": error["param"]}
        self._emit({"type": "error", **flat, "error": error})
        self._end_response(response)

    def follow(self, event: Json) -> None:
        number, response = event.get("sequence_number"), event.get("response")
        self.last_copied_number = number if type(number) is int else self.last_copied_number + 1
        if not self.copied_head and isinstance(response, dict):
            keys = [key for key in ("id", "created_at", "model") if isinstance(response.get(key), (str, int, float))]
            self.copied_head = {"object": "response"} | {key: response[key] for key in keys}

    def _emit(self, event: Json) -> None:
        if self.numbers is not None:
            event["sequence_number"] = next(self.numbers)
        self.out.append(event)

    def _add_item(self, written: Json, status: str) -> _Item:
        index = len(self.items)
        item = _Item(new_item_id(written["type"], self.response_id or "", index), index)
        self.items.append(item)
        self._emit({"type": events.ITEM_ADDED, "output_index": index, "item": _with_status(written, item.id, status)})
        return item

    def _end_item(self, item: _Item, write: Callable[[], Json], status: str) -> None:
        id = item.id
        item.write = lambda: _with_status(write(), id, status)
        self._emit({"type": events.ITEM_DONE, "output_index": item.index, "item": item.write()})

    def _end_message(self) -> None:
        if self.message is not None:
            content = self.content
            self._end_item(self.message, lambda: write_message([part.write() for part in content], None), "completed")
            self.message, self.content = None, []

    def _end_response(self, response: Response) -> None:
        output = [item.write() for item in self.items if item.write is not None]
        body = write_final(response, output, self.include_usage) | self.copied_head
        self._emit({"type": f"response.{body['status']}", "response": body})


def _with_status(item: Json, id: str, status: str) -> Json:
    if status:
        item["id"], item["status"] = id, status
    return item


def _delta_builder(address: Json, event_type: str, has_logprobs: bool, numbers: Iterator[int] | None) -> Builder:
    blank = address | {"type": event_type, "delta": None}  # a copy is quickest with all its keys in place
    if has_logprobs:
        blank["logprobs"] = None
    if numbers is not None:
        blank["sequence_number"] = None

    def build(text: str, number: int | None) -> Json:
        event = blank.copy()
        event["delta"] = text
        if has_logprobs:
            event["logprobs"] = []
        if numbers is not None:
            event["sequence_number"] = next(numbers) if number is None else number
        return event

    return build
