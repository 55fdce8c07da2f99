"""Between a stream and a response that stay in this format, with every field kept."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import final

from ...calls.arguments import parse_object
from ...core.conversion import Conversion
from ...core.fields import count, dicts_in, object_at
from ...core.jsontext import whole_characters
from ...core.paths import ROOT, Json
from ...ir.response import Response
from ...ir.stream import Buffer, StreamWriter
from ..common.joiner import Joiner
from .content_reader import join_blobs
from .response_writer import write_finish, write_metadata
from .stream_writer import delta_event, start_event, stop_event
from .wire import HOSTED_CALL

_STOP_KEYS = ("stopReason", "additionalModelResponseFields")  # of a response; `metadata` has the others
_ENDING_SKIPS = ("p", "usage", "output")  # `p` only pads an event, and the writer has the others from the reader


@final
@dataclass(slots=True)
class _Block:
    start: Json
    deltas: list[Json] = field(default_factory=list)

    def pieces(self, *keys: str) -> list[str]:
        """The strings that its deltas have at this path."""
        holders = self.deltas
        for key in keys[:-1]:
            holders = [object_at(holder, key) for holder in holders]
        return [piece for holder in holders if isinstance(piece := holder.get(keys[-1]), str)]

    def text(self, *keys: str) -> str:
        return whole_characters("".join(self.pieces(*keys)))


@final
class BedrockJoiner(Joiner):
    """Rebuilds the content from the events themselves, so blocks keep their citations and hosted tools' work."""

    def __init__(self, job: Conversion, buffer: Buffer) -> None:
        super().__init__(job, buffer)
        self.blocks: list[_Block] = []
        self.open: dict[int, _Block] = {}  # by their index

    def feed(self, event: Json) -> None:
        if body := object_at(event, "contentBlockDelta") or object_at(event, "contentBlockStart"):
            index = count(body, "contentBlockIndex", ROOT)
            if "contentBlockStart" in event or index not in self.open:
                self.open[index] = _Block(self.kept(object_at(body, "start")))
                self.blocks.append(self.open[index])
            self.open[index].deltas.append(self.kept(object_at(body, "delta")))
        elif body := object_at(event, "contentBlockStop"):
            self.open.pop(count(body, "contentBlockIndex", ROOT), None)
        else:
            ending = object_at(event, "messageStop") or object_at(event, "metadata")
            self.keep_fields(self.fields, ending, _ENDING_SKIPS)

    def restore(self, answer: Json) -> None:
        """The reader has the last word on calls: it knows which were repeated or cut off."""
        message = answer["output"]["message"]
        calls = deque(block["toolUse"] for block in message["content"] if _is_call(block))
        content = []
        for block in self.blocks:
            if not _is_call(block.start):
                content.append(self._whole(block))
            elif calls and block.start["toolUse"].get("toolUseId") in (calls[0]["toolUseId"], "", None):
                content.append({"toolUse": block.start["toolUse"] | calls.popleft()})
        message["content"] = [*filter(None, content), *({"toolUse": call} for call in calls)]
        answer.update(self.fields)

    def _whole(self, block: _Block) -> Json:
        """Empty for a block that says nothing."""
        if use := object_at(block.start, "toolUse"):
            arguments = parse_object(block.text("toolUse", "input"), ROOT, self.job.values)
            return {"toolUse": use | {"input": arguments or {}}}
        if result := object_at(block.start, "toolResult"):
            items = [item for delta in block.deltas for _, item in dicts_in(delta, "toolResult")]
            return {"toolResult": result | {"content": items}}
        if image := object_at(block.start, "image"):
            for delta in block.deltas:
                image.update(object_at(delta, "image"))
            data = join_blobs(block.pieces("image", "source", "bytes"))
            return {"image": image | {"source": {"bytes": data}} if data else image}
        if any("reasoningContent" in delta for delta in block.deltas):
            return {"reasoningContent": _whole_reasoning(block)}
        text = {"text": words} if (words := block.text("text")) else {}
        if citations := [delta["citation"] for delta in block.deltas if "citation" in delta]:
            return {"citationsContent": {"citations": citations} | ({"content": [text]} if text else {})}
        return text or block.start


def _whole_reasoning(block: _Block) -> Json:
    if redacted := join_blobs(block.pieces("reasoningContent", "redactedContent")):
        return {"redactedContent": redacted}
    shown = {"text": block.text("reasoningContent", "text")}
    if signature := block.text("reasoningContent", "signature"):
        shown["signature"] = signature
    return {"reasoningText": shown}


def _is_call(block: Json) -> bool:
    return bool(use := object_at(block, "toolUse")) and use.get("type") != HOSTED_CALL


def split_answer(body: Json, read: Response, writer: StreamWriter) -> Iterator[Json]:
    yield {"messageStart": {"role": "assistant"}}
    for index, block in dicts_in(object_at(body["output"], "message"), "content"):
        split = _split(block, writer.job)
        if split.start:
            yield start_event(index, split.start)
        for delta in split.deltas:
            yield delta_event(index, delta)
        yield stop_event(index)
    ending = write_finish(read.choices[0].finish) | write_metadata(read) | body
    yield {"messageStop": {key: ending.pop(key) for key in _STOP_KEYS if key in ending}}
    yield {"metadata": {key: value for key, value in ending.items() if key not in ("output", "ResponseMetadata")}}


def _split(block: Json, job: Conversion) -> _Block:
    """The reader has checked the block."""
    kind, given = next((key, value) for key, value in block.items() if value is not None)
    if kind == "text":
        return _Block({}, [{kind: given}])
    if kind == "toolUse":
        arguments = given.pop("input", None) or {}
        text = arguments if isinstance(arguments, str) else job.values.dumps(arguments)
        return _Block({kind: given}, [{kind: {"input": text}}])
    if kind == "toolResult":
        return _Block({kind: given}, [{kind: given.pop("content", [])}])
    if kind == "image":
        return _Block({kind: {"format": given.pop("format", "")}}, [{kind: given}])
    if kind == "reasoningContent":
        members = object_at(given, "reasoningText") or given
        return _Block({}, [{kind: {key: value}} for key, value in members.items() if value])
    if kind == "citationsContent":
        citations = [{"citation": citation} for _, citation in dicts_in(given, "citations")]
        return _Block({}, citations + [item for _, item in dicts_in(given, "content")])
    return _Block(block)
