"""Writing a stream."""

from typing import Final

from ...core.conversion import Conversion
from ...core.counts import NO_COUNTS
from ...core.deltas import Builder
from ...core.failure import Failure
from ...core.paths import Json
from ...ir.parts import Citation, HostedCall, HostedResult, Logprob, Native, Thought, Whole
from ...ir.response import Response
from ...ir.stream import LiveCall, LivePart, LiveText
from ..common.block_writer import Block, BlockWriter
from .errors import write_error
from .hosted_writer import write_citation, write_hosted
from .response_writer import stop_reason, write_message
from .usage import USAGE

_DELTAS: Final = {  # by a block's type: the type of the deltas that fill it, and the key of their text
    "text": ("text_delta", "text"),
    "thinking": ("thinking_delta", "thinking"),
    "tool_use": ("input_json_delta", "partial_json"),
    "server_tool_use": ("input_json_delta", "partial_json"),
}


class ClaudeStreamWriter(BlockWriter[Json]):
    """A block's content is the block as its start event has it, before any delta."""

    def __init__(self, job: Conversion) -> None:
        super().__init__(job)
        self.opens_with_usage = True

    def start(self, response: Response) -> None:
        self.out.append({"type": "message_start", "message": write_message(response, [], None)})

    def start_text(self, live: LiveText) -> None:
        if isinstance(live.part, Thought):
            self.add_block({"type": "thinking", "thinking": "", "signature": ""}, live)
        else:
            self.add_block({"type": "text", "text": ""}, live)

    def end_text(self, live: LiveText) -> None:
        self.end_block(live)

    def start_call(self, live: LiveCall) -> None:
        self.add_block({"type": "tool_use", "id": live.call.id, "name": live.call.name, "input": {}}, live)

    def end_call(self, live: LiveCall) -> None:
        self.end_block(live)

    def whole(self, choice: int, part: Whole) -> None:
        if not isinstance(part, (Native, HostedCall, HostedResult)):
            return
        start = part.value if isinstance(part, Native) else write_hosted(part)
        live = LivePart(choice, self.buffer)
        if isinstance(part, HostedCall):  # Claude Code reads the query from the deltas
            self.add_block(start | {"input": {}}, live)
            self.delta(live, self.job.values.dumps(start["input"]))
        else:
            self.add_block(start, live)
        self.end_block(live)

    def cite(self, choice: int, citation: Citation) -> None:
        """Text that has left cannot be cut at the span, so the citation is about the whole of the open block."""
        block = self.queue[-1] if self.queue else None
        if block is None or block.content["type"] != "text":
            self.job.report(citation.code, citation.at, "a citation came after its block had ended")
        elif block is self.queue[0]:
            delta = {"type": "citations_delta", "citation": write_citation(citation)}
            self.out.append({"type": "content_block_delta", "index": self.index, "delta": delta})
        else:
            block.content.setdefault("citations", []).append(write_citation(citation))

    def logprobs(self, live: LiveText, logprobs: list[Logprob]) -> None:
        """Claude has no log probabilities, so none come."""

    def finish(self, response: Response) -> None:
        finish = response.choices[0].finish
        delta = {"stop_reason": stop_reason(finish), "stop_sequence": finish.stop_sequence}
        usage = USAGE.object_for(response.usage or NO_COUNTS)
        self.out.append({"type": "message_delta", "delta": delta, "usage": usage})
        self.out.append({"type": "message_stop"})

    def fail(self, response: Response, failure: Failure) -> None:
        self.out.append(write_error(failure).body)

    def write_start(self, block: Block[Json]) -> Builder | None:
        self.out.append({"type": "content_block_start", "index": self.index, "content_block": block.content})
        kind = block.content["type"]
        return _delta_builder(self.index, *_DELTAS[kind]) if kind in _DELTAS else None

    def write_stop(self, block: Block[Json]) -> None:
        live = block.live
        if isinstance(live, LiveText) and isinstance(live.part, Thought) and live.part.state is not None:
            self.out.append(_delta_builder(self.index, "signature_delta", "signature")(live.part.state.data, None))
        self.out.append({"type": "content_block_stop", "index": self.index})


def _delta_builder(index: int, kind: str, key: str) -> Builder:
    return lambda text, number: {"type": "content_block_delta", "index": index, "delta": {"type": kind, key: text}}
