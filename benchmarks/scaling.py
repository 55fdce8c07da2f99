"""How time and memory grow when the input grows tenfold."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from . import ours
from .payloads import FORMATS
from .payloads.content import DELTA_LENGTH, Answer, Call, Json, prose, random_base64
from .report import duration, size, times
from .timing import best_seconds, peak_bytes
from .workloads import Convert, Pair, Synthetic, history

_HEADING = ["Pair", "Time", "Tenfold", "Growth", "Peak memory", "Tenfold", "Growth"]


def _text_stream(source: str, deltas: int) -> list[Json]:
    return list(FORMATS[source].stream(Answer(text=prose(deltas * DELTA_LENGTH))))


def _long_call(length: int) -> Answer:
    return Answer(calls=(Call("call_0", "write_file", {"path": "notes.txt", "content": prose(length)}),))


def _call_stream(source: str, length: int) -> list[Json]:
    return list(FORMATS[source].stream(_long_call(length)))


def _call_response(source: str, length: int) -> Json:
    return FORMATS[source].response(_long_call(length))


def _image_request(source: str, length: int) -> Json:
    return FORMATS[source].request("Be brief.", "What is this?", image=random_base64(length))


def _forwarder(pair: Pair) -> Convert:
    """Keep no event, so that the peak is the state's own memory."""
    return lambda events: deque((result.value for result in ours.stream_results(pair, events)), maxlen=0)


def _growth(
    make: Callable[[str, int], Any],
    base_size: int,
    converter: Callable[[Pair], Convert],
    pairs: Sequence[Pair],
    rounds: int,
) -> Iterator[list[str]]:
    yield _HEADING
    for pair in pairs:
        job = converter(pair)
        time, peak = _cost(job, make(pair.source, base_size), rounds)
        long_time, long_peak = _cost(job, make(pair.source, 10 * base_size), rounds)
        yield [
            str(pair),
            *(duration(time), duration(long_time), times(long_time / time)),
            *(size(peak), size(long_peak), times(long_peak / peak)),
        ]


def _cost(job: Convert, payload: Any, rounds: int) -> tuple[float, int]:
    return best_seconds([job], lambda: [payload], rounds)[0], peak_bytes(job, payload)


_requests = partial(ours.converter, "request")

SECTIONS = {
    "history": ("History: 512 and 5,120 calls", partial(_growth, partial(history, Synthetic()), 512, _requests)),
    "stream": ("Stream: 20,000 and 200,000 text deltas", partial(_growth, _text_stream, 20_000, _forwarder)),
    "arguments": (
        "One call's arguments in a response: 1 and 10 MB",
        partial(_growth, _call_response, 1_000_000, partial(ours.converter, "response")),
    ),
    "streamed-arguments": (
        "One call's arguments in a stream: 100 kB and 1 MB",
        partial(_growth, _call_stream, 100_000, _forwarder),
    ),
    "media": ("Media: 5 and 50 MB of base64", partial(_growth, _image_request, 5_000_000, _requests)),
}
