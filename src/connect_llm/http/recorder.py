"""The records that an answer leaves."""

from ..connect import Connect
from ..core.errors import ConversionError
from ..core.format import Format
from ..core.paths import Json
from ..core.result import ConversionResult, ErrorResult
from ..protocols.common.framing import FrameWriter
from .keeper import Keeper
from .records import Aliases, write_record


class Recorder:
    """Sees one attempt's answer just before its client does, and gives it the ids that lead to its records."""

    __slots__ = ("_aliases", "_client", "_events", "_keeper", "_response", "_tenant")

    def __init__(self, keeper: Keeper, tenant: str, client: Format) -> None:
        self._keeper = keeper
        self._tenant = tenant
        self._client = client
        self._aliases = Aliases()
        self._response: Json | None = None
        self._events: list[Json] = []

    def add_response(self, response: Json) -> None:
        self._keeper.rename(response, self._aliases)
        self._response = response

    def add_event(self, event: Json) -> None:
        self._keeper.rename(event, self._aliases)
        self._events.append(event)

    def records(self) -> dict[str, bytes]:
        if not self._keeper.needs_answer(self._aliases):
            return {}
        if self._response is None:
            try:
                collected = Connect().collect_stream(self._client, self._client, self._events)
            except ConversionError:  # a stream in the client's own format was copied unread, and may be malformed
                return {}
            if isinstance(collected, ErrorResult):
                return {}
            self._response = collected.value
        records = self._keeper.records_of(self._response, self._aliases)
        return {name.key_for(self._tenant): write_record(record) for name, record in records.items()}


class RecordingWriter(FrameWriter):
    """Every event passes through its client's writer, whether it was relayed, replayed or made to end the stream."""

    __slots__ = ("_recorder", "_writer")

    def __init__(self, writer: FrameWriter, recorder: Recorder) -> None:
        super().__init__(writer.content_type)
        self._writer = writer
        self._recorder = recorder

    def event(self, result: ConversionResult) -> bytes:
        self._recorder.add_event(result.value)
        return self._writer.event(result)

    def end(self) -> bytes:
        return self._writer.end()

    def keep_alive(self) -> bytes:
        return self._writer.keep_alive()
