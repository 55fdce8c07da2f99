"""Reading an object of a request by table, so that the time goes to the keys that it has."""

from collections.abc import Callable, Iterable, Mapping

from ...core.paths import Json
from ...ir.reading import Reading, Shape
from ...ir.request import Request

KeyReader = Callable[[Json, Request, Reading], None]  # it is given the object that has its key


class Layout:
    """The keys of one object in a protocol's request."""

    def __init__(
        self,
        readers: Mapping[str, KeyReader],
        *,
        read_apart: Iterable[str],  # keys that the protocol reads by itself, such as the conversation
        codes: Mapping[str, str],  # unread keys that have a diagnostic of their own
        defaults: Mapping[str, object],  # unread keys whose default is no loss
        at: str = "",
    ) -> None:
        self._readers = dict(readers)
        self._shape = Shape((*readers, *read_apart), codes=codes, defaults=defaults)
        self._at = at

    def read(self, holder: Json, request: Request, reading: Reading) -> None:
        reading.set_aside(holder, self._shape, self._at)
        readers = self._readers
        for key in holder:
            if key in readers and holder[key] is not None:
                readers[key](holder, request, reading)
