"""Writing a stream."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Final, final

from ...core.conversion import Conversion
from ...core.deltas import Builder
from ...core.failure import Failure
from ...core.paths import Json
from ...ir.parts import Citation, File, Logprob, Thought, Whole
from ...ir.response import Response
from ...ir.stream import LiveCall, LivePart, LiveText
from ..common.block_writer import Block, BlockWriter
from .content_writer import write_file
from .errors import error_event
from .response_writer import write_citation, write_finish, write_metadata

_DELTAS: Final[dict[str, Callable[[str], Json]]] = {
    "text": lambda text: {"text": text},
    "reasoningContent": lambda text: {"reasoningContent": {"text": text}},
    "toolUse": lambda text: {"toolUse": {"input": text}},
}


@final
@dataclass(slots=True)
class _Content:
    start: Json | None = None  # text and reasoning have none
    kind: str = "text"  # of its deltas
    last_deltas: list[Json] = field(default_factory=list)  # its signature, its citations or its image


@final
class BedrockStreamWriter(BlockWriter[_Content]):
    def __init__(self, job: Conversion) -> None:
        super().__init__(job)
        self._text: _Content | None = None  # that of the plain text which has not ended

    def start(self, response: Response) -> None:
        self.out.append({"messageStart": {"role": "assistant"}})

    def start_text(self, live: LiveText) -> None:
        if isinstance(live.part, Thought):
            self.add_block(_Content(None, "reasoningContent"), live)
        else:
            self._text = _Content()
            self.add_block(self._text, live)

    def end_text(self, live: LiveText) -> None:
        self._text = None
        if isinstance(live.part, Thought) and live.part.state is not None:
            self.blocks[live].content.last_deltas.append({"reasoningContent": {"signature": live.part.state.data}})
        self.end_block(live)

    def start_call(self, live: LiveCall) -> None:
        start = {"toolUse": {"toolUseId": live.call.id, "name": live.call.name}}
        self.add_block(_Content(start, "toolUse"), live)

    def end_call(self, live: LiveCall) -> None:
        self.end_block(live)

    def whole(self, choice: int, part: Whole) -> None:
        if isinstance(part, File):
            image = write_file(part)["image"]
            self._add_whole(choice, {"image": {"format": image["format"]}}, {"image": {"source": image["source"]}})

    def cite(self, choice: int, citation: Citation) -> None:
        delta = {"citation": write_citation(citation)}
        if self._text is None:
            self._add_whole(choice, None, delta)
        else:
            self._text.last_deltas.append(delta)

    def logprobs(self, live: LiveText, logprobs: list[Logprob]) -> None:
        """Converse has no log probabilities, so none come."""

    def finish(self, response: Response) -> None:
        self.out.append({"messageStop": write_finish(response.choices[0].finish)})
        self.out.append({"metadata": write_metadata(response)})

    def fail(self, response: Response, failure: Failure) -> None:
        self.out.append(error_event(failure))

    def _add_whole(self, choice: int, start: Json | None, delta: Json) -> None:
        live = LivePart(choice, self.buffer)
        self.add_block(_Content(start, last_deltas=[delta]), live)
        self.end_block(live)

    def write_start(self, block: Block[_Content]) -> Builder | None:
        index, delta_of = self.index, _DELTAS[block.content.kind]
        if block.content.start is not None:
            self.out.append(start_event(index, block.content.start))
        return lambda text, number: delta_event(index, delta_of(text))

    def write_stop(self, block: Block[_Content]) -> None:
        self.out += [delta_event(self.index, delta) for delta in block.content.last_deltas]
        self.out.append(stop_event(self.index))


def start_event(index: int, start: Json) -> Json:
    return {"contentBlockStart": {"contentBlockIndex": index, "start": start}}


def delta_event(index: int, delta: Json) -> Json:
    return {"contentBlockDelta": {"contentBlockIndex": index, "delta": delta}}


def stop_event(index: int) -> Json:
    return {"contentBlockStop": {"contentBlockIndex": index}}
