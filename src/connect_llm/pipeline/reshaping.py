"""A whole response from a stream, and a stream from a whole response.

In the upstream's own format the reader still judges the answer, but the fields that the IR has no type for are taken
from the payloads themselves, so they are no loss.
"""

from collections.abc import Iterable, Iterator

from ..answer.presenting import Presenter
from ..answer.response import present_response
from ..core.conversion import Conversion
from ..core.errors import ConversionError
from ..core.losses import Losses
from ..core.paths import ROOT, Json
from ..core.result import ConversionResult
from ..ir import natives
from ..ir.notes import notes_of
from ..ir.reading import Reading
from ..ir.response import FAILED
from ..protocols.base import WireProtocol
from ..stream.collect import Collector, replay
from ..stream.lifecycle import Lifecycle
from .registry import Pair
from .response import load_answer, read_response, write_response
from .same_format import AnswerCopier, is_copied
from .stream import load_event, new_lifecycle, take_results


def collect_stream(pair: Pair, events: Iterable[object], job: Conversion) -> ConversionResult:
    source, notes, values = pair.source, notes_of(job.context), job.values
    reading, copied = Reading(source.format, True, notes, values, job.losses), is_copied(pair, notes)
    life = Lifecycle(reading, source.usage, None, Collector(job), pair.target.answer_traits.many_choices)
    reader = source.stream_reader(life, reading)
    joiner = source.copying.joiner(job, life.buffer) if copied else None
    for event in _from_host(events, job):
        body = load_event(event, values)
        if body is None:
            life.ended |= bool(source.sse_end)
            continue
        failed_earlier = life.failure is not None  # a local, as reading the event may change the attribute
        if failed_earlier:
            life.tally.count(source.answer_in(body))
            continue
        reader.take_quietly(body)
        if joiner is not None and life.failure is None:
            joiner.feed(body)
        _settle(reading, copied, job)
    reader.close()
    _settle(reading, copied, job)
    response = life.response
    values.parsed = True  # what was collected is our own
    present_response(response, Presenter(source.answer_traits, pair.target.answer_traits, notes, copied, job))
    result = write_response(pair, response, life.tally.record, job)
    if joiner is not None and response.failure is None:
        joiner.complete(result.value)
        AnswerCopier(source, notes, job).seal(result.value)
    return result


def _from_host(events: Iterable[object], job: Conversion) -> Iterator[object]:
    """An error that the host's iterator raises is not the upstream's fault, and must reach the host unchanged."""
    try:
        for event in events:  # noqa: UP028 (`yield from` would close the host's generator along with this one)
            yield event
    except ConversionError as error:
        job.hosts_error = error
        raise


def _settle(reading: Reading, copied: bool, job: Conversion) -> None:
    if copied:
        reading.aside.clear()
    elif reading.aside:
        natives.settle(reading, job)


def replay_response(pair: Pair, payload: object, options: object, job: Conversion) -> list[ConversionResult]:
    source, life = pair.source, new_lifecycle(pair, options, job)
    body = load_answer(payload, job.values)
    life.tally.count(body)
    life.tally.checked()  # a bad count raises here, also in a failed answer
    if not (is_copied(pair, life.reading.notes) and _replay_copy(source, body, life, job)):
        replay(read_response(source, body, life.reading), life)
        natives.settle(life.reading, job)
        life.close()
    return take_results(life, job)


def _replay_copy(protocol: WireProtocol, given: Json, life: Lifecycle, job: Conversion) -> bool:
    """Write the events of a response. False, with none written, if it is a failure."""
    body, notes = job.values.own(given, ROOT), life.reading.notes
    response = read_response(protocol, body, Reading(protocol.format, True, notes, job.values, Losses(job.route)))
    if response.failure is not None or any(choice.finish.reason is FAILED for choice in response.choices):
        return False
    life.name_answer(response.head)
    copier = AnswerCopier(protocol, notes, job)
    for piece in protocol.copying.split_answer(body, response, life.writer):
        event = job.values.detach(piece, ROOT)
        copier.seal(event)
        life.writer.out.append(event)
    return True
