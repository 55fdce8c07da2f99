"""Writing a stream."""

from dataclasses import dataclass, field

from ...core.conversion import Conversion
from ...core.deltas import Builder
from ...core.paths import Json
from ...ir.parts import Annotations, File, Opaque
from ...ir.response import Response
from ...ir.sink import REFUSAL, SUMMARY, TEXT, THOUGHT, Encoder, LiveCall, LivePart
from ..base import usage_for
from ..openai_common.errors import encode_error
from .content_encode import encode_call, encode_citations, encode_file, encode_signature
from .details import entries_of
from .usage import encode_usage

_KEYS = {TEXT: "content", REFUSAL: "refusal", THOUGHT: "reasoning_content", SUMMARY: "reasoning_content"}


@dataclass(slots=True)
class _Choice:
    calls: int = 0
    images: int = 0
    citations: list[Json] = field(default_factory=list)  # sent once: the SDK cannot join two lists of them


def _chunk(head: Json, index: int, delta: Json, finish: str | None = None) -> Json:
    chunk = head.copy()
    chunk["choices"] = [{"index": index, "delta": delta, "finish_reason": finish}]
    return chunk


class StreamEncoder(Encoder):
    __slots__ = ("choices", "head")

    def __init__(self, job: Conversion, include_usage: bool, numbered: bool) -> None:
        Encoder.__init__(self, job, include_usage, numbered)
        self.head: Json = {}
        self.choices: dict[int, _Choice] = {}

    def start(self, response: Response) -> None:
        self.head = {
            "id": response.id,
            "object": "chat.completion.chunk",
            "created": response.created,
            "model": response.model,
            "choices": None,
        }
        self._choice(0)

    def _choice(self, index: int) -> _Choice:
        if index not in self.choices:
            self.choices[index] = _Choice()
            self._chunk(index, {"role": "assistant", "content": ""})
        return self.choices[index]

    def _chunk(self, index: int, delta: Json, finish: str | None = None) -> None:
        self.out.append(_chunk(self.head, index, delta, finish))

    def part_start(self, part: LivePart) -> None:
        choice, head, index = self._choice(part.choice), self.head, part.choice
        if isinstance(part, LiveCall):
            part.build = self._start_call(part, choice)
            return
        key = _KEYS[part.kind]
        part.build = lambda text, number: _chunk(head, index, {key: text})

    def _start_call(self, part: LiveCall, choice: _Choice) -> Builder:
        item = {"index": choice.calls, **encode_call(part.call)}
        head, index, position, kind = self.head, part.choice, choice.calls, item["type"]
        key = "input" if kind == "custom" else "arguments"
        item[kind][key] = ""
        choice.calls += 1
        self._chunk(index, {"tool_calls": [item]})
        return lambda text, number: _chunk(head, index, {"tool_calls": [{"index": position, kind: {key: text}}]})

    def part_end(self, part: LivePart) -> None:
        if part.state is not None and part.kind is TEXT:
            self._chunk(part.choice, {"extra_content": encode_signature(part.state)})
        elif part.state is not None and not isinstance(part, LiveCall):
            self._chunk(part.choice, {"reasoning_details": entries_of(part.state)})

    def annotate(self, part: LivePart, annotations: Annotations) -> None:
        self._choice(part.choice).citations += encode_citations(annotations.citations, part.offset)
        if annotations.logprobs:
            if not self.out:
                self._chunk(part.choice, {})
            self.out[-1]["choices"][0]["logprobs"] = {"content": annotations.logprobs, "refusal": None}

    def whole(self, choice: int, part: File | Opaque) -> None:
        if isinstance(part, File):
            progress = self._choice(choice)
            self._chunk(choice, {"images": [{"index": progress.images, **encode_file(part)}]})
            progress.images += 1

    def finish(self, response: Response) -> None:
        for choice in response.choices:
            if citations := self._choice(choice.index).citations:
                self._chunk(choice.index, {"annotations": citations})
            if choice.state is not None:
                self._chunk(choice.index, {"reasoning_details": entries_of(choice.state)})
            self._chunk(choice.index, {}, choice.finish)
        if self.include_usage and response.usage.reported:
            self.out.append(self.head | {"choices": [], "usage": usage_for(response.usage, self.job, encode_usage)})

    def error(self, response: Response) -> None:
        assert response.failure is not None
        self.out.append(encode_error(response.failure)[1])
