"""What a protocol provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from ..core.conversion import Conversion
from ..core.errors import wrong_type
from ..core.failure import Failure
from ..core.options import StreamOptions
from ..core.paths import At, Json
from ..core.reasoning import Intent
from ..core.usage import NO_USAGE, Usage, overlay
from ..core.values import Values
from ..ir.request import Request
from ..ir.response import Response
from ..ir.sink import Buffer, Encoder
from ..ir.traits import AnswerTraits, RequestTraits
from ..passes.effort import Controls
from ..passes.lifecycle import Lifecycle


class Decoder(ABC):
    """Tells a lifecycle what each event of a stream brings."""

    __slots__ = ("job", "life", "protocol")

    def __init__(self, protocol: "Protocol", life: Lifecycle, job: Conversion) -> None:
        self.protocol = protocol
        self.life = life
        self.job = job

    @abstractmethod
    def feed(self, event: Json) -> None: ...

    def end(self) -> None:  # noqa: B027
        """The stream has ended as it should: hand over whatever was held back."""

    def close(self) -> None:
        if self.life.ended and not self.life.failed:
            self.end()
        self.life.close()

    def after_failure(self, event: Json) -> None:
        """The client has had the error, but what was used is still billed."""
        self.read_usage(self.protocol.answer_in(event))

    def read_usage(self, holder: Json) -> None:
        response = self.life.response
        response.usage = self.protocol.usage_of(holder, self.job, response.usage)


@dataclass(frozen=True, slots=True, kw_only=True)
class Protocol:
    request_traits: Callable[[str], RequestTraits]  # by model
    decode_request: Callable[[Json, Conversion], Request]
    encode_request: Callable[[Request, Conversion], Json]
    read_reasoning: Callable[[Json, Conversion], tuple[Intent, At]]
    write_reasoning: Callable[[Json, Controls, Conversion], None]

    answer_traits: AnswerTraits
    decode_response: Callable[[Json, Conversion], Response]  # usage and error bodies are read for it
    encode_response: Callable[[Response, Conversion], Json]
    stream_decoder: type[Decoder]
    stream_encoder: Callable[[Conversion, StreamOptions, Buffer, list[Json]], Encoder]

    usage_in: Callable[[Json], tuple[object, str]]  # of a response: the usage object, and its key
    decode_usage: Callable[[Json], Usage]
    encode_usage: Callable[[Usage], Json]
    billed_passes: Callable[[Json], list[Usage]] = lambda raw: []
    encode_error: Callable[[Failure], tuple[int, Json]]

    # For payloads that are only copied.
    history_keys: tuple[str, ...]  # a request has one of them
    clear_reasoning: Callable[[Json], None]
    adjust_request: Callable[[Json, str, Conversion], None]  # for the context's overrides, and to remove envelopes
    answer_in: Callable[[Json], Json]  # the object of a response or event that holds the model and usage
    is_final: Callable[[Json], bool]  # the event is a sign of the stream's end

    wants_usage: Callable[[Json], bool] = lambda request: True  # in the stream that answers it
    file_ids: str = ""  # whose file ids it uses
    model_in_body: bool = True
    answer_model_key: str = "model"
    names_events: bool = False
    bare_errors: bool = False
    sse_end: bytes = b""

    def usage_of(self, answer: Json, values: Values, earlier: Usage = NO_USAGE) -> Usage:
        """The usage of a response, or of an event laid over the `earlier` events'."""
        raw, key = self.usage_in(answer)
        if raw is None:
            return earlier
        if not isinstance(raw, dict):
            raise wrong_type(key, "an object", raw)
        if not raw or (earlier.raw is not None and raw == earlier.raw):
            return earlier
        own = values.own(raw, key)
        return self.decode_usage(own if earlier.raw is None else overlay(earlier.raw, own))


def usage_for(usage: Usage, job: Conversion, encode: Callable[[Usage], Json]) -> Json:
    """The target's usage object. In the source's own format that is the original, vendor fields included."""
    return usage.to_dict(job.route.target) if usage.source is job.route.target else encode(usage)
