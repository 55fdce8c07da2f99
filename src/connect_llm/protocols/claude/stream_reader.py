"""Reading a stream: https://platform.claude.com/docs/en/build-with-claude/streaming.

Each block has a start that says what it is, deltas, and a stop, all under one index. `message_delta` then has the
finish reason and the usage.
"""

from typing import Final

from ...calls.arguments import parse_object
from ...core import fields
from ...core.errors import invalid
from ...core.jsontext import dumps
from ...core.paths import ROOT, At, Json, label
from ...failures.reader import is_error, read_failure
from ...ir.parts import SIGNATURE, Call, Citation, Compaction, HostedCall, HostedResult, Native, Part, Text, Thought
from ...ir.reading import Reading
from ...ir.response import FAILED, STOP, TOOL_CALLS
from ...ir.stream import PART_COST, LivePart
from ...stream.arguments import OpenCall
from ...stream.choice import TEXT, THOUGHT
from ...stream.lifecycle import CUT_OFF, Lifecycle
from ...stream.reader import StreamReader
from ...stream.repeat import DeltaShape
from ..common.finishes import is_finish
from ..common.head import read_head
from .compaction import add_deltas
from .content_reader import read_block
from .hosted_reader import read_citation
from .response_reader import read_finish

_DELTA: Final = "delta"
_TEXT_DELTA: Final = DeltaShape((_DELTA,), "text")
_THINKING_DELTA: Final = DeltaShape((_DELTA,), "thinking")
_ARGUMENTS_DELTA: Final = DeltaShape((_DELTA,), "partial_json")
_BLOCK_OF_DELTA: Final = {"text_delta": "text", "thinking_delta": "thinking"}
_ABANDONED: Final = "<abandoned>"  # added to the arguments of a call that must not run, so that they do not parse


class _OpenBlock:
    def __init__(self, part: Part, offset: int) -> None:
        self.part = part  # as its start gave it
        self.offset = offset  # its place in the choice's text
        self.call: OpenCall | None = None
        self.call_id = ""  # the upstream's, since the call's own is changed for the client
        self.citations: list[Citation] = []  # they come before the text, and span all of it
        self.pieces: dict[object, LivePart] = {}  # by key, the deltas that we pass on only once whole


class ClaudeStreamReader(StreamReader):
    def __init__(self, life: Lifecycle, reading: Reading) -> None:
        super().__init__(life, reading)
        self._blocks: dict[int, _OpenBlock] = {}  # by their index

    def read(self, event: Json) -> None:
        kind = event.get("type")
        if kind == "content_block_delta":
            self._read_delta(event)
        elif kind == "content_block_start":
            self._start_block(fields.count(event, "index", ROOT), event.get("content_block"))
        elif kind == "content_block_stop":
            self._stop_block(fields.count(event, "index", ROOT), incomplete=bool(event.get("incomplete")))
        elif kind == "message_start":
            self._start_message(fields.required_mapping(event, "message", ROOT))
        elif kind == "message_delta":
            self.life.tally.count(event)
            self._finish(fields.mapping(event, _DELTA, ROOT), _DELTA)
        elif kind == "message_stop":
            self.life.ended = True
        elif is_error(event):
            self.life.fail(read_failure(event))
        elif kind != "ping":
            kind = label(fields.required_string(event, "type", ROOT))
            self.reading.report("unsupported_stream_event", "type", f"the event type {kind} is not known")

    def flush(self) -> None:
        for index in list(self._blocks):
            self._stop_block(index)

    def _start_message(self, message: Json) -> None:
        life = self.life
        life.tally.count(message)
        if not life.started:
            life.response.head = read_head(message, "id", "model", "", "message")
        stream = life.first()
        if message.get("content") or message.get("stop_reason"):  # a resumed turn can come whole
            for block, at in fields.mappings(message, "content", "message"):
                start = stream.text_length()
                stream.add(read_block(block, at, self.reading)[0])
                for cited, where in fields.mappings(block, "citations", at):
                    stream.cite(read_citation(cited, start, stream.text_length(), where))
                stream.end_text()
            self._finish(message, "message")

    def _start_block(self, index: int, content: object) -> None:
        stream, part = self.life.first(), read_block(content, "content_block", self.reading)[0]
        if index in self._blocks:
            if _restarts_call(self._blocks[index], part):
                return
            self._stop_block(index)
        block = self._blocks[index] = _OpenBlock(part, stream.text_length())
        if isinstance(part, Text) and isinstance(content, dict) and content.get("citations"):
            for cited, at in fields.mappings(content, "citations", "content_block"):
                self._keep_citation(block, cited, at)
        text = part.text if isinstance(part, (Text, Thought)) else ""
        self.life.buffer.hold(PART_COST + len(text))
        if isinstance(part, Call):
            given, block.call_id = part.arguments, part.id
            part.arguments = given if given and isinstance(given, dict) else ""  # `{}` only holds their place
            block.call = stream.begin_call(part)
            block.call.add(given if isinstance(given, str) else "")
        elif text:
            stream.text(TEXT if isinstance(part, Text) else THOUGHT, text, "content_block")

    def _read_delta(self, event: Json) -> None:
        index, delta = fields.count(event, "index", ROOT), fields.required_mapping(event, _DELTA, ROOT)
        block = self._blocks.get(index) or self._start_implied_block(index, delta)
        if block is None:
            return
        kind, stream = delta.get("type"), self.life.first()
        if kind == "text_delta":
            self.expect_more(stream.text(TEXT, fields.string(delta, "text", _DELTA), _DELTA), event, _TEXT_DELTA)
        elif kind == "thinking_delta":
            live = stream.text(THOUGHT, fields.string(delta, "thinking", _DELTA), _DELTA)
            self.expect_more(live, event, _THINKING_DELTA)
        elif kind == "input_json_delta" and block.call is not None:
            self.expect_more(block.call.add(fields.string(delta, "partial_json", _DELTA)), event, _ARGUMENTS_DELTA)
        elif kind == "input_json_delta" and isinstance(block.part, (Native, HostedCall)):
            kept = self._keep(block, "partial_json", fields.string(delta, "partial_json", _DELTA))
            self.expect_more(kept, event, _ARGUMENTS_DELTA)
        elif kind == "signature_delta" and isinstance(block.part, Thought):
            self._keep(block, "signature", fields.string(delta, "signature", _DELTA))
        elif kind == "citations_delta" and isinstance(block.part, Text):
            self._keep_citation(block, fields.mapping(delta, "citation", _DELTA), (_DELTA, "citation"))
        elif isinstance(block.part, (Native, Compaction)):
            for key, piece in delta.items():
                if key != "type" and isinstance(piece, str):
                    self._keep(block, key, piece)
        else:
            kind = fields.required_string(delta, "type", _DELTA)
            self.reading.set_aside_type(kind, _DELTA, "unsupported_stream_delta")

    def _start_implied_block(self, index: int, delta: Json) -> _OpenBlock | None:
        """Text and thinking need nothing from their block's start, which some servers leave out."""
        stream, kind = self.life.first(), _BLOCK_OF_DELTA.get(fields.string(delta, "type", _DELTA))
        if stream.finished:
            stream.report_late(_DELTA)
            return None
        if kind is None:
            raise invalid("index", "this delta is for a block that is not open")
        self._start_block(index, {"type": kind})
        return self._blocks[index]

    def _keep_citation(self, block: _OpenBlock, given: Json, at: At) -> None:
        self.life.buffer.hold(PART_COST + len(dumps(given)))
        block.citations.append(read_citation(given, block.offset, block.offset, at))

    def _keep(self, block: _OpenBlock, key: object, piece: str) -> LivePart:
        kept = block.pieces.get(key)
        if kept is None:
            self.life.buffer.hold(PART_COST + len(str(key)))
            kept = block.pieces[key] = LivePart(0, self.life.buffer)
            kept.withheld = True
            kept.keep()
        kept.grow(piece)
        return kept

    def _stop_block(self, index: int, incomplete: bool = False) -> None:
        block = self._blocks.pop(index, None)
        if block is None:
            return
        stream, part = self.life.first(), block.part
        joined: Json = {}
        for key, kept in block.pieces.items():
            joined[key] = kept.text()
            self.life.buffer.release(kept.size)
        if incomplete:
            self.reading.report("response_content_omitted", "incomplete", "the upstream gave up a block before its end")
        if block.call is not None:
            if incomplete:
                _abandon(block.call)
            stream.end_call(block.call)
        elif isinstance(part, Thought):
            signature = joined.get("signature")
            stream.end_thought(self.reading.state(SIGNATURE, signature, _DELTA) if signature else part.state, part.at)
        elif isinstance(part, Compaction):
            add_deltas(part, joined)
            stream.add(part)
        elif isinstance(part, Native):
            part.value = self._completed(part, joined)
            stream.add(part)
        elif isinstance(part, HostedCall) and part.native is not None:
            stream.add(read_block(self._completed(part.native, joined), part.at, self.reading)[0])
        elif isinstance(part, HostedResult):
            stream.add(part)
        else:
            for citation in block.citations:
                citation.end = stream.text_length()
                stream.cite(citation)
            stream.end_text()

    def _completed(self, start: Native, joined: Json) -> Json:
        value = start.value | joined
        if arguments := value.pop("partial_json", ""):
            value["input"] = parse_object(arguments, start.at, self.reading.values) or {}
        return value

    def _finish(self, holder: Json, at: At) -> None:
        stream, finish = self.life.first(), read_finish(holder, at, self.reading)
        if not is_finish(finish.word):
            return
        if self._blocks and finish.reason is not FAILED:
            calls = [block.call for block in self._blocks.values() if block.call is not None]
            if finish.reason in (STOP, TOOL_CALLS) and any(call.is_half_written() for call in calls):
                self.life.fail(CUT_OFF)  # a proxy has made up an end for a stream that broke off
                return
            self.flush()
        self.life.finish(stream, finish)


def _restarts_call(block: _OpenBlock, part: Part) -> bool:
    """Some servers start a call's block again before each fragment of its arguments."""
    if block.call is None or not isinstance(part, Call):
        return False
    return part.id != "" and part.id == block.call_id and not block.call.is_whole()


def _abandon(call: OpenCall) -> None:
    """The client has already seen the call start, so broken arguments are the only way to keep it from running."""
    call.settle()
    if not call.live.size or call.is_whole():
        call.add(_ABANDONED)
    call.live.cut_off = True
