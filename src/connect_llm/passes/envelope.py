"""The reasoning envelope's stored format. Clients keep envelopes for good, so version 1 must always open.

    "CLLMenv1" + base64(CRC-32 of the JSON, 4 bytes big-endian + the JSON in UTF-8)

The tag is eight base64 characters, so the whole is valid base64 and survives being decoded and encoded again.
`docs/reasoning.md` describes the JSON.
"""

from binascii import a2b_base64, b2a_base64, crc32
from dataclasses import dataclass
from typing import Any

from ..core.jsontext import decode_exact, dumps, to_utf8
from ..core.paths import Json
from ..ir.parts import DETAILS, ENCRYPTED, PHASE, REDACTED, SIGNATURE

TAG = "CLLMenv"
_VERSION_1 = f"{TAG}1"
_ID_SEPARATOR = "__"

# What an entry belongs to: a reasoning block of its own, the text that starts at its place, the text that ends
# there, or the next call or file.
OWN_BLOCK, NEXT_TEXT, LAST_TEXT, NEXT_CALL, NEXT_FILE = "reasoning", "text", "end", "call", "file"
_KINDS = {
    OWN_BLOCK: ("", SIGNATURE, REDACTED, ENCRYPTED, DETAILS),
    NEXT_TEXT: (SIGNATURE, PHASE),
    LAST_TEXT: (SIGNATURE, PHASE),
    NEXT_CALL: (SIGNATURE,),
    NEXT_FILE: (SIGNATURE,),
}


@dataclass(slots=True)
class Entry:
    """One piece of reasoning state. Its place is after `calls` calls and `chars` characters of its answer."""

    order: int
    owner: str
    kind: str = ""
    data: str = ""
    id: str = ""
    text: str = ""
    shown: bool = False  # the text is not here: it is the carrier's own
    summary: bool = False
    calls: int = 0
    chars: int = 0
    late: bool = False  # its carrier stands after its place


_TYPES: dict[str, Any] = Entry.__annotations__


def seal(issuer: str, upstream_id: str, entries: list[Json]) -> str:
    """`entries` have the fields of `Entry`; those at their default may be left out."""
    body = to_utf8(dumps({"issuer": issuer, "upstream": upstream_id, "entries": entries}))
    return _VERSION_1 + b2a_base64(crc32(body).to_bytes(4) + body, newline=False).decode()


def unseal(envelope: str) -> tuple[str, str, list[Entry]] | None:
    """The issuer, its upstream id and the entries; None if it is damaged or unknown. This is client input."""
    if not envelope.startswith(_VERSION_1):
        return None
    try:
        sealed = a2b_base64(envelope[len(_VERSION_1) :].replace("-", "+").replace("_", "/") + "==")
        if crc32(sealed[4:]).to_bytes(4) != sealed[:4]:
            return None
        body = decode_exact(sealed[4:].decode())[0]
        entries = [Entry(**fields) for fields in body["entries"] if _is_well_typed(fields)]
        whole = len(entries) == len(body["entries"]) and all(entry.kind in _KINDS[entry.owner] for entry in entries)
        return (body["issuer"], body["upstream"], entries) if whole else None
    except (ValueError, TypeError, LookupError, RecursionError):
        return None


def _is_well_typed(fields: Any) -> bool:
    return isinstance(fields, dict) and all(type(value) is _TYPES[name] for name, value in fields.items())


def pack_into_id(call_id: str, envelope: str) -> str:
    """Clients may turn an id's punctuation into `_`, so this form has none."""
    return call_id + _ID_SEPARATOR + envelope.rstrip("=").replace("+", "-").replace("/", "_")


def unpack_id(call_id: str) -> tuple[str, str]:
    """The id itself, and the envelope packed into it, if any."""
    id, found, rest = call_id.partition(_ID_SEPARATOR + TAG)
    return id, TAG + rest if found else ""
