"""Writing a stream. Text flows at once; a call goes whole, when it ends."""

from ...core.conversion import Conversion
from ...core.options import StreamOptions
from ...core.paths import Json
from ...ir.parts import Annotations, File, Opaque
from ...ir.response import Response
from ...ir.sink import SUMMARY, THOUGHT, Buffer, Encoder, LiveCall, LivePart
from .content_encode import encode_part
from .errors import encode_error
from .response_encode import encode_final, encode_head, encode_logprobs


class StreamEncoder(Encoder):
    __slots__ = ("head",)

    def __init__(self, job: Conversion, options: StreamOptions, buffer: Buffer, out: list[Json]) -> None:
        super().__init__(job, options, buffer, out)
        self.head: Json = {}

    def start(self, response: Response) -> None:
        self.head = encode_head(response)

    def _chunk(self, part: Json) -> None:
        chunk = self.head.copy()
        chunk["candidates"] = [{"content": {"role": "model", "parts": [part]}, "index": 0}]
        self.out.append(chunk)

    def part_start(self, part: LivePart) -> None:
        part.slot = part.kind in (THOUGHT, SUMMARY)

    def delta(self, part: LivePart, text: str) -> None:
        encoded: Json = {"text": text, "thought": True} if part.slot else {"text": text}
        if part.state is not None:
            encoded["thoughtSignature"], part.state = part.state.data, None
        self._chunk(encoded)

    def part_end(self, part: LivePart) -> None:
        if isinstance(part, LiveCall):
            part.call.state = part.state
            self._chunk(encode_part(part.call))
        elif part.empty:
            self.delta(part, "")

    def annotate(self, part: LivePart, annotations: Annotations) -> None:
        if annotations.logprobs:
            if not self.out:
                self.delta(part, "")
            self.out[-1]["candidates"][0]["logprobsResult"] = encode_logprobs(annotations.logprobs)

    def whole(self, choice: int, part: File | Opaque) -> None:
        self._chunk(encode_part(part))

    def finish(self, response: Response) -> None:
        self.out.append(encode_final(response, self.include_usage, self.job))

    def error(self, response: Response) -> None:
        assert response.failure is not None
        self.out.append(encode_error(response.failure)[1])
