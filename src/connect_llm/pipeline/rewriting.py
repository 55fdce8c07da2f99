"""What a request keeps when it cannot be copied, and is read and written anew in its own format."""

from typing import Final

from ..core.conversion import Conversion
from ..core.fields import is_absent
from ..core.paths import ROOT, Json
from ..ir.parts import Native
from ..ir.reading import NativeFields, Reading

# A writer adds these for a client of another format. One of its own would have said so.
_ONLY_IF_ASKED: Final = ("store", "stream_options")


def take_vendor_fields(given: Json, reading: Reading, job: Conversion) -> Json:
    """The unknown fields of the request and of the objects directly in it. They are no loss, as they are put back."""
    kept: Json = {}
    lost: list[NativeFields | Native] = []
    for aside in reading.aside:
        if isinstance(aside, Native) or aside.format is not job.route.target or not aside.shape.known:
            lost.append(aside)
        elif aside.at == ROOT:
            kept |= _unknown(aside)
        elif isinstance(aside.at, str) and aside.holder is given.get(aside.at) and "type" not in aside.holder:
            kept[aside.at] = _unknown(aside)  # an object with a type may be written as another, or as a string
        else:
            lost.append(aside)
    reading.aside = lost
    return job.values.own({key: value for key, value in kept.items() if value != {}}, ROOT)


def _unknown(aside: NativeFields) -> Json:
    return {key: value for key, value in aside.holder.items() if key not in aside.shape.known and not is_absent(value)}


def put_back(vendor_fields: Json, given: Json, body: Json, job: Conversion) -> None:
    for key, value in vendor_fields.items():
        written = body.setdefault(key, value)
        if isinstance(written, dict) and isinstance(value, dict):
            body[key] = value | written
    if job.context.upstream_stream in (None, bool(given.get("stream"))):
        for key in _ONLY_IF_ASKED:
            if key not in given:
                body.pop(key, None)
