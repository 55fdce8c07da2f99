"""Reading a stream: https://docs.aws.amazon.com/bedrock/latest/APIReference/API_runtime_ConverseStream.html.

A block has deltas and a stop, under one index. Only a tool's block and an image have a start. `messageStop` then has
the finish reason, and `metadata` the usage.
"""

from dataclasses import dataclass, field
from typing import Final, final

from ...calls.arguments import parse_object
from ...core import fields
from ...core.errors import invalid
from ...core.paths import ROOT, Json, label
from ...failures.reader import is_error, read_failure
from ...ir.parts import SIGNATURE, Call, Citation, StateKind
from ...ir.reading import Reading, Shape
from ...ir.response import FAILED, STOP, TOOL_CALLS
from ...ir.stream import PART_COST
from ...stream.arguments import OpenCall
from ...stream.choice import TEXT, THOUGHT
from ...stream.lifecycle import CUT_OFF, Lifecycle
from ...stream.reader import StreamReader
from ...stream.repeat import DeltaShape
from .content_reader import join_blobs, kind_of, read_blob, read_block
from .response_reader import ENDING, read_citation, read_finish
from .wire import HOSTED_CALL

_START, _DELTA, _STOP, _INDEX = "contentBlockStart", "contentBlockDelta", "contentBlockStop", "contentBlockIndex"
_START_AT: Final = (_START, "start")
_DELTA_AT: Final = (_DELTA, "delta")
_TEXT_DELTA: Final = DeltaShape(_DELTA_AT, "text")
_THOUGHT_DELTA: Final = DeltaShape((*_DELTA_AT, "reasoningContent"), "text")
_ARGUMENTS_DELTA: Final = DeltaShape((*_DELTA_AT, "toolUse"), "input")
_REASONING: Final = Shape({"text", "signature", "redactedContent"})
_CALL_START: Final = Shape({"toolUseId", "name", "type"})


@final
@dataclass(slots=True)
class _OpenBlock:
    kind: str = ""  # of its start, or else of its deltas
    call: OpenCall | None = None
    start: Json | None = None  # of a block that we pass on only once it is whole
    pieces: list[str] = field(default_factory=list)  # of its input, its image or its signature
    redacted: list[str] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)  # they may come before their text


@final
class BedrockStreamReader(StreamReader):
    def __init__(self, life: Lifecycle, reading: Reading) -> None:
        super().__init__(life, reading)
        self._blocks: dict[int, _OpenBlock] = {}  # by their index
        self._text_start = 0  # of the latest block of text, as citations count

    def read(self, event: Json) -> None:
        if _DELTA in event:
            self._read_delta(fields.mapping(event, _DELTA, ROOT), event)
        elif _START in event:
            self._start_block(fields.mapping(event, _START, ROOT))
        elif _STOP in event:
            self._stop_block(fields.count(fields.mapping(event, _STOP, ROOT), _INDEX, _STOP))
        elif "messageStart" in event:
            self.life.first()
        elif "messageStop" in event:
            self._finish(fields.mapping(event, "messageStop", ROOT))
        elif "metadata" in event:
            metadata = fields.mapping(event, "metadata", ROOT)
            self.reading.set_aside(metadata, ENDING, "metadata")
            self.life.tally.count(metadata)
        elif is_error(event):
            self.life.fail(read_failure(event))
        elif (kind := kind_of(event, ROOT, self.reading)) != "ping":
            self.reading.report("unsupported_stream_event", (kind,), f"the event type {label(kind)} is not known")

    def flush(self) -> None:
        for index in list(self._blocks):
            self._stop_block(index)

    def _open(self, index: int) -> _OpenBlock:
        self.life.buffer.hold(PART_COST)
        block = self._blocks[index] = _OpenBlock()
        return block

    def _start_block(self, body: Json) -> None:
        index, start = fields.count(body, _INDEX, _START), fields.mapping(body, "start", _START)
        self._stop_block(index)
        block = self._open(index)
        if not start:  # some proxies announce text too
            return
        kind = block.kind = kind_of(start, _START_AT, self.reading)
        given, at = fields.mapping(start, kind, _START_AT), (_START_AT, kind)
        if kind == "toolUse" and given.get("type") != HOSTED_CALL:
            self.reading.set_aside(given, _CALL_START, at)
            call = Call(fields.string(given, "toolUseId", at), fields.required_string(given, "name", at), "", at)
            block.call = self.life.first().begin_call(call)
        else:
            block.start = self.reading.values.detach(given, at)
            self.life.buffer.hold(len(self.reading.values.dumps(block.start)))

    def _read_delta(self, body: Json, event: Json) -> None:
        index, delta = fields.count(body, _INDEX, _DELTA), fields.required_mapping(body, "delta", _DELTA)
        if not delta:
            return
        kind, stream = kind_of(delta, _DELTA_AT, self.reading), self.life.first()
        block = self._blocks.get(index) or self._open(index)
        if kind == "text":
            text = fields.string(delta, kind, _DELTA_AT)
            if text and block.kind != kind:  # the text before was left open, for citations that follow it
                stream.end_text()
                block.kind, self._text_start = kind, stream.text_length()
            self.expect_more(stream.text(TEXT, text, _DELTA_AT), event, _TEXT_DELTA)
        elif kind == "toolUse" and block.call is not None:
            fragment = fields.string(fields.mapping(delta, kind, _DELTA_AT), "input", (_DELTA_AT, kind))
            self.expect_more(block.call.add(fragment), event, _ARGUMENTS_DELTA)
        elif kind == "reasoningContent":
            block.kind = kind
            self._read_reasoning(fields.mapping(delta, kind, _DELTA_AT), block, event)
        elif kind == "citation":
            given = fields.mapping(delta, kind, _DELTA_AT)
            block.citations.append(read_citation(given, 0, 0, (_DELTA_AT, kind), self.reading))
            self.life.buffer.hold(PART_COST + len(self.reading.values.dumps(given)))
        elif block.start is not None and kind == block.kind:
            self._keep(block.pieces, self._piece_of(kind, delta))
        elif stream.finished:
            stream.report_late(_DELTA_AT)
        elif kind == "toolUse":
            raise invalid((_DELTA, _INDEX), "this delta is for a block that is not open")
        else:
            self.reading.set_aside_type(kind, _DELTA_AT, "unsupported_stream_delta")

    def _read_reasoning(self, content: Json, block: _OpenBlock, event: Json) -> None:
        at = (_DELTA_AT, "reasoningContent")
        self.reading.set_aside(content, _REASONING, at)
        live = self.life.first().text(THOUGHT, fields.string(content, "text", at), at)
        signature, redacted = fields.string(content, "signature", at), read_blob(content, "redactedContent", at)
        if signature:
            self._keep(block.pieces, signature)
        elif redacted:
            self._keep(block.redacted, redacted)
        else:
            self.expect_more(live, event, _THOUGHT_DELTA)

    def _piece_of(self, kind: str, delta: Json) -> str:
        at = (_DELTA_AT, kind)
        if kind == "toolUse":
            return fields.string(fields.mapping(delta, kind, _DELTA_AT), "input", at)
        if kind == "image":
            source = fields.mapping(fields.mapping(delta, kind, _DELTA_AT), "source", at)
            return read_blob(source, "bytes", (at, "source"))
        if kind == "toolResult":
            return ",".join(self.reading.values.dumps(item) for item, _ in fields.mappings(delta, kind, _DELTA_AT))
        return ""

    def _keep(self, pieces: list[str], piece: str) -> None:
        if piece:
            self.life.buffer.hold(PART_COST + len(piece))
            pieces.append(piece)

    def _stop_block(self, index: int) -> None:
        block = self._blocks.pop(index, None)
        if block is None:
            return
        stream = self.life.first()
        if block.call is not None:
            stream.end_call(block.call)
        elif block.start is not None:
            whole = {block.kind: block.start | self._joined(block)}
            stream.add(read_block(block.kind, whole, _START_AT, self.reading))
        elif block.kind == "reasoningContent":
            kind = StateKind.REDACTED if block.redacted else SIGNATURE
            data = join_blobs(block.redacted) or "".join(block.pieces)
            stream.end_thought(self.reading.state(kind, data, _DELTA_AT) if data else None, _DELTA_AT)
        for citation in block.citations:
            citation.start, citation.end = self._text_start, stream.text_length()
            stream.cite(citation)

    def _joined(self, block: _OpenBlock) -> Json:
        """What a block's deltas add to its start."""
        if block.kind == "image":
            return {"source": {"bytes": join_blobs(block.pieces)}} if block.pieces else {}
        if block.kind == "toolUse":
            return {"input": parse_object("".join(block.pieces), _DELTA_AT, self.reading.values) or {}}
        return {"content": self.reading.values.parse(f"[{','.join(block.pieces)}]", _DELTA_AT)}

    def _finish(self, body: Json) -> None:
        stream, finish = self.life.first(), read_finish(body, "messageStop", self.reading)
        calls = (block.call for block in self._blocks.values() if block.call is not None)
        if finish.reason in (STOP, TOOL_CALLS) and any(call.is_half_written() for call in calls):
            self.life.fail(CUT_OFF)  # a proxy has made up an end for a stream that broke off
            return
        if finish.reason is not FAILED:
            self.flush()
        self.life.finish(stream, finish)
