"""Reading an object of a request by table, so that the time goes to the keys that it has."""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass
from typing import Any

from ...core.conversion import Conversion, is_absent
from ...core.paths import Json
from ...ir.request import Request

Reader = Callable[[Json, Request, Conversion], None]  # it is given the object that has its key


@dataclass(frozen=True, slots=True)
class Layout:
    """The keys of one object in a protocol's request."""

    readers: Mapping[str, Reader]
    read_apart: Set[str]
    codes: Mapping[str, str]  # unread keys that have a diagnostic of their own
    defaults: Mapping[str, Any]  # unread keys whose default is no loss
    at: str = ""

    def read(self, holder: Json, request: Request, job: Conversion) -> None:
        read_apart = self.read_apart
        for key in holder:
            if key not in read_apart and (value := holder[key]) is not None:
                if key in self.readers:
                    self.readers[key](holder, request, job)
                elif not is_absent(value) and self.defaults.get(key) != value:
                    job.drop_field(self.at, key, self.codes.get(key, ""))
