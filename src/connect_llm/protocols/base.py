"""What a protocol provides."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ..core.conversion import Conversion
from ..core.failure import ErrorReply, Failure
from ..core.format import Format
from ..core.paths import At, Json
from ..core.usage import UsageFormat
from ..ir.parts import Part
from ..ir.reading import Reading
from ..ir.request import FittedRequest, Request, Result
from ..ir.response import Response
from ..ir.stream import Buffer, StreamWriter
from ..ir.traits import AnswerTraits, RequestTraits
from ..models import ModelRules
from ..reasoning.slots import Slot
from ..stream.lifecycle import Lifecycle
from ..stream.reader import StreamReader
from .common.endpoint import Endpoint
from .common.joiner import Joiner
from .common.refit import Refit


@dataclass(frozen=True, slots=True, kw_only=True)
class Copying:
    """The little that must be known of payloads that stay in this format, and so are copied and not read."""

    adjust_request: Callable[[Json, ModelRules, Conversion], None]  # applies the context, and opens envelopes
    clear_reasoning: Callable[[Json], None]  # removes a request's reasoning controls, for the host's to replace them
    answer_state: Callable[[Json], Iterable[Slot]]  # where a response or an event has reasoning state
    joiner: Callable[[Conversion, Buffer], Joiner]  # keeps, for a collected stream, what the IR has no type for
    split_answer: Callable[[Json, Response, StreamWriter], Iterable[Json]]  # into events, given how it was read
    ending_keys: frozenset[str]  # at any depth, those by which an event says that the stream is over or has failed
    refit_request: Callable[[Json, Refit], None] | None = None  # fits a request to a model that the host chose
    # Stands in for compaction that the host's model lacks, and says whether the answer is to be a summary.
    fit_compaction: Callable[[Json, ModelRules, Conversion], bool] | None = None
    has_failed_finishes: bool = True  # its clients can tell a failed turn by the finish reason alone
    rewrite_error: Callable[[Json, Failure], None] | None = None  # in place, where errors have no `error` object
    answer_model_key: str = "model"  # where an answer names its model


@dataclass(frozen=True, slots=True, kw_only=True)
class Mixing:
    """How to tell the pieces of other formats that clients put into this one's requests."""

    is_mixed: Callable[[Json], bool]  # an upstream of this format would refuse a copy
    split: Callable[[Json], Mapping[Format, Json] | None]  # into one request for each format; None if it has one
    format_of_part: Callable[[Json], Format | None]  # of a part that this format lacks
    settle: Callable[[Json, Request], None]  # joins up what the readers could not know of each other's tools


@dataclass(frozen=True, slots=True, kw_only=True)
class WireProtocol:
    format: Format
    aliases: tuple[str, ...] = ()  # other names that `Format.parse` takes
    shares_models_with: Format | None = None  # a format of the same servers, whose models' rules hold here too
    endpoint: Endpoint  # its HTTP: paths, headers and framing
    sse_end: bytes = b""  # what closes a stream, in a format that has an end marker
    event_name_key: str = ""  # the field of an event that its SSE frame repeats in an `event:` line, if it has one
    bare_errors: bool = False  # its clients see an error in a stream only outside a frame
    has_blobs: bool = False  # its SDK has `bytes` where its JSON has base64

    request_traits: Callable[[ModelRules], RequestTraits]
    read_request: Callable[[Json, Request, Reading], None]  # all but the model and the stream flag
    write_request: Callable[[FittedRequest, Conversion], Json]  # all but the reasoning controls
    read_reasoning: Callable[[Json, Request, Reading], None]  # those controls alone, which a copy needs too
    write_reasoning: Callable[[Json, FittedRequest, Conversion], None]  # adds them, and removes what they forbid
    reasoning_key: str  # where they would be, in a request that has none
    history_keys: tuple[str, ...]  # a request has one of them; the first holds the conversation
    model_in_body: bool = True  # else the URL has the model and the stream flag
    model_key: str = "model"  # where a request names its model; if that is the URL, where an SDK's arguments do
    wants_usage: Callable[[Json], bool] | None = None  # whether a request asks for it, where a stream need not have it
    mixing: Mixing | None = None  # for an endpoint that is also sent pieces of other formats
    read_part: Callable[[Json, At, Reading], Sequence[Part | Result]] | None = None  # one that stands in such a request

    answer_traits: AnswerTraits
    read_response: Callable[[Json, Reading], Response]  # all but its usage; it is never given an error body
    write_response: Callable[[Response, Conversion], Json]
    stream_reader: Callable[[Lifecycle, Reading], StreamReader]
    stream_writer: Callable[[Conversion], StreamWriter]
    answer_in: Callable[[Json], Json]  # the object of a response or an event that holds its model and usage
    usage: UsageFormat
    write_error: Callable[[Failure], ErrorReply]

    copying: Copying
