"""Reading a stream.

Everything comes up to three times: in deltas, whole when its part or its item is done, and in the final response.
Servers leave out any of these, so we count what has passed of each part, and a later form adds only the rest.
"""

from collections.abc import Callable
from typing import Final

from ...calls.arguments import parse_object
from ...calls.repeats import opens_oddly, plain_arguments
from ...core import fields
from ...core.errors import wrong_type
from ...core.paths import ROOT, At, Json, label
from ...failures.reader import is_error, read_failure
from ...ir.reading import Reading
from ...ir.response import STOP
from ...ir.stream import PART_COST
from ...stream.arguments import OpenCall
from ...stream.lifecycle import CUT_OFF, Lifecycle
from ...stream.reader import StreamReader
from ...stream.repeat import DeltaShape
from ..openai_common.annotations import read_logprobs
from ..openai_common.sources import read_sources
from .content_reader import read_arguments, read_call, read_encrypted, read_other_item, read_phase
from .events import ANNOTATION_ADDED, CHANNELS, ITEM_ADDED, ITEM_DONE, arguments_event
from .items import CALL, GROUPS, MESSAGE, OTHER, REASONING, Group, Identity, Item, Items, report_mismatch
from .response_reader import read_finish, read_response_failure, read_response_head
from .stream_texts import TextReader
from .wire import ARGUMENT_KEYS, ENDINGS

_DELTA: Final = DeltaShape((), "delta", may_vary=frozenset({"sequence_number", "obfuscation"}))
_CHANNELS: Final = {event_type: channel for channel in CHANNELS for event_type in (channel.delta, channel.done)}


class ResponsesStreamReader(StreamReader):
    def __init__(self, life: Lifecycle, reading: Reading) -> None:
        super().__init__(life, reading)
        self.items = Items()
        self.texts = TextReader(life, self.items, reading)

    def read(self, event: Json) -> None:
        kind = event.get("type")
        if isinstance(kind, str) and kind in _HANDLERS:
            if handler := _HANDLERS[kind]:
                handler(self, event)
        elif is_error(event):
            self.life.fail(read_failure(event))
        else:
            self._read_unknown(fields.required_string(event, "type", ROOT), event)

    def _read_unknown(self, kind: str, event: Json) -> None:
        names_item = event.get("output_index") is not None or event.get("item_id")
        if names_item and self._unfinished_item(event, OTHER) is not None:
            return  # the progress of a hosted tool, whose item is read when it is done
        if kind.startswith("response.audio."):
            self.reading.report("stream_media_omitted", "type", "the target cannot stream audio")
        else:
            self.reading.report("unsupported_stream_event", "type", f"the event type {label(kind)} is not known")

    # The response.

    def _read_opening(self, event: Json) -> None:
        if not self.life.started:
            self.life.response.head = read_response_head(fields.mapping(event, "response", ROOT), "response")
            self.life.start()

    def _read_ending(self, event: Json) -> None:
        life, at = self.life, "response"
        response = fields.mapping(event, at, ROOT)
        if response.get("status") in (None, "", "in_progress") or event["type"] == "response.failed":
            response = response | {"status": ENDINGS[event["type"]]}
        life.tally.count(response)
        if not life.started:
            life.response.head = read_response_head(response, at)
        if (failure := read_response_failure(response, at)) is not None:
            life.fail(failure)
            return
        stream = life.first()
        if not stream.finished:
            self._read_final_output(response, at)
            for citation in read_sources(response, self.texts.cited) if "citations" in response else ():
                stream.cite(citation)
        finish = read_finish(response, at, self.reading)
        unended = [call for call in stream.calls if not call.ended]
        if unended and finish.reason is STOP and any(call.is_half_written() for call in unended):
            life.fail(CUT_OFF)  # a proxy has made up an end for a stream that broke off
        else:
            life.finish(stream, finish)

    def _read_final_output(self, response: Json, at: At) -> None:
        """Take from the final response what the stream left out."""
        output = fields.mappings(response, "output", at)
        identities = [Identity(given, None, where) for given, where in output]
        for (given, where), identity, known in zip(output, identities, self.items.pair(identities), strict=True):
            item = known or self._begin_item(given, identity, where)
            if not item.done:
                self._end_item(item, given, where)
            elif identity.group is MESSAGE:
                self.texts.take_late_annotations(item, given, where)
            elif identity.group is REASONING and not item.has_state:
                self.texts.end_thought(item, read_encrypted(given, where, self.reading), where)
        self.flush()

    def flush(self) -> None:
        for item in self.items.all:
            if item.done:
                continue
            if item.identity.group is OTHER or (item.call is not None and item.first_arguments):
                self._end_item(item, {"type": item.identity.type}, "item")
            elif item.early_arguments and item.call is None:
                self.reading.report("response_content_omitted", "item", "a tool call never got a name")

    # Items.

    def _read_item_added(self, event: Json) -> None:
        if (identity := _identity_in(event)) and not self.items.has(identity):
            self._begin_item(event["item"], identity, "item")

    def _read_item_done(self, event: Json) -> None:
        if identity := _identity_in(event):
            item = self.items.ended_by(identity) or self._begin_item(event["item"], identity, "item")
            if not item.done:
                self._end_item(item, event["item"], "item")

    def _unfinished_item(self, event: Json, group: Group) -> Item | None:
        """The item that an event is about, unless it is done."""
        index, id = fields.integer(event, "output_index", ROOT), fields.string(event, "item_id", ROOT)
        item = self.items.find(group, index, id)
        return None if item is None or item.done else item

    def _item_of_delta(self, event: Json, item_type: str) -> Item | None:
        """Some servers never announce an item, so its first delta does. None if the delta comes too late."""
        index, id = fields.integer(event, "output_index", ROOT), fields.string(event, "item_id", ROOT)
        item = self.items.find(GROUPS[item_type], index, id)
        if item is not None and not item.done:
            return item
        identity, stream = Identity({"type": item_type, "id": id}, index, ROOT), self.life.first()
        if stream.finished or (item is not None and identity.may_be(item.identity)):
            stream.report_late("delta")
            return None
        latest = self.items.latest.get(identity.group)
        has_wrong_index = latest is not None and not latest.done and not id
        return latest if has_wrong_index else self._new_item(identity)

    def _new_item(self, identity: Identity) -> Item:
        self.life.buffer.hold(PART_COST + len(identity.type) + len(identity.id))
        self.life.first()  # the answer starts with its first item, if no event has opened it
        return self.items.add(identity)

    def _begin_item(self, given: Json, identity: Identity, at: At) -> Item:
        item = self._new_item(identity)
        if identity.group is MESSAGE:
            item.phase = read_phase(given, at, self.reading)
        elif identity.name:
            self._begin_call(item, given, at)
        return item

    def _end_item(self, item: Item, given: Json, at: At) -> None:
        group = item.identity.group
        if group is MESSAGE:
            self.texts.end_message(item, given, at)
        elif group is REASONING:
            self.texts.end_reasoning(item, given, at)
        elif group is CALL:
            self._end_call(item, given, at)
        else:
            for part in read_other_item(item.identity.type, given, at, self.reading):
                self.life.first().add(part)
        item.done = True

    # Text.

    def _read_text_delta(self, event: Json) -> None:
        channel, text = _CHANNELS[event["type"]], fields.string(event, "delta", ROOT)
        item = self._item_of_delta(event, channel.item_type) if text else None
        if item is None:
            return
        live = self.texts.take_delta(item, channel.kind, fields.count(event, channel.index_key, ROOT), text)
        if event.get("logprobs"):
            self.life.first().logprobs(read_logprobs(event, "logprobs", ROOT), ROOT)
        else:
            self.expect_more(live, event, _DELTA)

    def _read_text_done(self, event: Json) -> None:
        channel = _CHANNELS[event["type"]]
        if item := self._unfinished_item(event, GROUPS[channel.item_type]):
            index, text = fields.count(event, channel.index_key, ROOT), fields.string(event, channel.text_key, ROOT)
            self.texts.take_whole_text(item, channel.kind, index, text, channel.text_key)

    def _read_part_done(self, event: Json) -> None:
        part = event.get("part")
        is_reasoning = isinstance(part, dict) and part.get("type") == "reasoning_text"
        if not is_reasoning and (item := self._unfinished_item(event, MESSAGE)):
            self.texts.take_whole_part(item, fields.count(event, "content_index", ROOT), part, "part")

    def _read_annotation(self, event: Json) -> None:
        annotation = fields.mapping(event, "annotation", ROOT)
        if item := self._unfinished_item(event, MESSAGE):
            self.texts.take_annotation(item, fields.count(event, "content_index", ROOT), annotation)

    # Calls, whose arguments may come when they begin, in deltas, when they end, or in all three.

    def _read_arguments_delta(self, event: Json) -> None:
        text = fields.string(event, "delta", ROOT)
        item = self._item_of_delta(event, "custom_tool_call" if "custom" in event["type"] else "function_call")
        if item is not None and item.call is not None:
            self.expect_more(item.call.add(text), event, _DELTA)
        elif item is not None:
            self.life.buffer.hold(PART_COST + len(text))
            item.early_arguments.append(text)

    def _read_arguments_done(self, event: Json) -> None:
        item = self._unfinished_item(event, CALL)
        if item is not None and item.call is not None:
            self._take_whole_arguments(item.call, fields.string(event, ARGUMENT_KEYS[item.identity.type], ROOT))

    def _begin_call(self, item: Item, given: Json, at: At) -> OpenCall:
        call = read_call(given, at, self.reading)
        item.first_arguments, call.arguments = call.arguments, ""  # they count only if no others follow
        opened = item.call = self.life.first().begin_call(call)
        for text in item.early_arguments:
            opened.add(text)
        return opened

    def _end_call(self, item: Item, given: Json, at: At) -> None:
        call = item.call or self._begin_call(item, given, at)
        if given.get(ARGUMENT_KEYS[item.identity.type]) or call.live.size or call.held:
            arguments = read_arguments(given, item.identity.type, at, self.reading)
        else:
            arguments = item.first_arguments
        text = arguments if isinstance(arguments, str) else self.reading.values.dumps(arguments)
        self._take_whole_arguments(call, text)
        call.live.cut_off = given.get("status") == "incomplete"
        self.life.first().end_call(call)

    def _take_whole_arguments(self, call: OpenCall, text: str) -> None:
        live, values, at = call.live, self.reading.values, call.call.at
        if text and not live.size:  # nothing has left, so these replace any fragments that were held back
            call.held = None
        if len(text) >= live.size:
            call.settle()
        if call.is_json and opens_oddly(text):
            text = plain_arguments(text)
        if call.closed or len(text) <= live.size + len(call.pending):
            return
        passed = live.text() + call.pending
        if text.startswith(passed):
            call.add(text[len(passed) :])
        elif parse_object(text, at, values) != parse_object(passed, at, values):
            report_mismatch(at, self.reading)


def _identity_in(event: Json) -> Identity | None:
    """None for an event whose item is null, which the Open Responses schema allows."""
    item = event.get("item")
    if isinstance(item, dict):
        return Identity(item, fields.integer(event, "output_index", ROOT), "item")
    if item is None and "item" in event:
        return None
    raise wrong_type("item", "an object", item)


_Reader = ResponsesStreamReader
_IGNORED: Final = (  # they bring nothing which others do not
    *("ping", "keepalive", "response.content_part.added"),
    "response.metadata",  # moderation scores, in every stream of ChatGPT's backend for Codex
    *(f"response.{name}_part.{step}" for name in ("reasoning", "reasoning_summary") for step in ("added", "done")),
)
_HANDLERS: Final[dict[str, Callable[[ResponsesStreamReader, Json], None] | None]] = {
    **dict.fromkeys(_IGNORED),
    **dict.fromkeys(("response.created", "response.in_progress", "response.queued"), _Reader._read_opening),
    **dict.fromkeys(ENDINGS, _Reader._read_ending),
    ITEM_ADDED: _Reader._read_item_added,
    ITEM_DONE: _Reader._read_item_done,
    ANNOTATION_ADDED: _Reader._read_annotation,
    "response.content_part.done": _Reader._read_part_done,
    **{channel.delta: _Reader._read_text_delta for channel in CHANNELS},
    **{channel.done: _Reader._read_text_done for channel in CHANNELS},
    **{arguments_event(kind, key, "delta"): _Reader._read_arguments_delta for kind, key in ARGUMENT_KEYS.items()},
    **{arguments_event(kind, key, "done"): _Reader._read_arguments_done for kind, key in ARGUMENT_KEYS.items()},
}
