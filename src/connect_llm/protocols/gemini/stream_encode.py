"""Writing a stream. Text flows at once; a call goes whole, when it ends."""

from ...core.conversion import Conversion
from ...core.paths import Json
from ...ir.parts import Annotations, File, Opaque
from ...ir.response import Response
from ...ir.sink import SUMMARY, THOUGHT, Encoder, LiveCall, LivePart
from .content_encode import encode_part
from .errors import encode_error
from .response_encode import encode_final, encode_head, encode_logprobs


def _chunk(head: Json, part: Json) -> Json:
    chunk = head.copy()
    chunk["candidates"] = [{"content": {"role": "model", "parts": [part]}, "index": 0}]
    return chunk


class StreamEncoder(Encoder):
    __slots__ = ("head",)

    def __init__(self, job: Conversion, include_usage: bool, numbered: bool) -> None:
        Encoder.__init__(self, job, include_usage, numbered)
        self.head: Json = {}

    def start(self, response: Response) -> None:
        self.head = encode_head(response)

    def part_start(self, part: LivePart) -> None:
        head = self.head
        if part.kind in (THOUGHT, SUMMARY):
            part.build = lambda text, number: _chunk(head, {"text": text, "thought": True})
        elif not part.withheld:
            part.build = lambda text, number: _chunk(head, {"text": text})

    def delta(self, part: LivePart, text: str) -> None:
        assert part.build is not None
        self.out.append(chunk := part.build(text, 0))
        if part.state is not None:
            chunk["candidates"][0]["content"]["parts"][0]["thoughtSignature"], part.state = part.state.data, None

    def part_end(self, part: LivePart) -> None:
        if isinstance(part, LiveCall):
            part.call.state = part.state
            self.out.append(_chunk(self.head, encode_part(part.call)))
        elif part.empty:
            self.delta(part, "")

    def annotate(self, part: LivePart, annotations: Annotations) -> None:
        if annotations.logprobs:
            if not self.out:
                self.delta(part, "")
            self.out[-1]["candidates"][0]["logprobsResult"] = encode_logprobs(annotations.logprobs)

    def whole(self, choice: int, part: File | Opaque) -> None:
        self.out.append(_chunk(self.head, encode_part(part)))

    def finish(self, response: Response) -> None:
        self.out.append(encode_final(response, self.include_usage, self.job))

    def error(self, response: Response) -> None:
        assert response.failure is not None
        self.out.append(encode_error(response.failure)[1])
