"""The reasoning envelope's stored format. Clients keep envelopes for good, so every version must always open.

    "CLLMenv1" + base64(CRC-32 of the body, 4 bytes big-endian + the body in UTF-8)
    body = one line of JSON + "\\n" + each entry's data, then its text, run together

The tag is eight base64 characters, so the whole is valid base64 and survives being decoded and encoded again. In
the JSON, `data` and `text` are lengths in characters: escaping the strings themselves would double the work.
Version 2 differs only in having more kinds of state. `docs/reasoning.md` describes the rest.
"""

from binascii import a2b_base64, b2a_base64, crc32
from enum import StrEnum
from json.encoder import encode_basestring as quote
from typing import Any, Final

from ..core.format import Format
from ..core.jsontext import decode_exact, dumps
from ..core.paths import At
from ..ir.parts import State, StateKind

TAG: Final = "CLLMenv"
_VERSION_1: Final = f"{TAG}1"
_VERSION_2: Final = f"{TAG}2"
# The kinds that version 2 adds, for a block of its own. An envelope with none of them is written as version 1.
_VERSION_2_KINDS: Final = (StateKind.COMPACTION, StateKind.TAGS)
_ID_SEPARATOR: Final = "__"
# In place of an id, a signed block says whether it touched the one before it.
_ADJACENT: Final = "adjacent"
_APART: Final = "apart"


class Owner(StrEnum):
    """What an entry belongs to."""

    OWN_BLOCK = "reasoning"  # a reasoning block of its own
    NEXT_TEXT = "text"  # the text that starts at its place
    LAST_TEXT = "end"  # the text that ends there
    EMPTY_TEXT = "empty"  # an empty text of its own
    NEXT_CALL = "call"
    NEXT_FILE = "file"


OWN_BLOCK: Final = Owner.OWN_BLOCK
NEXT_TEXT: Final = Owner.NEXT_TEXT
NEXT_CALL: Final = Owner.NEXT_CALL
NEXT_FILE: Final = Owner.NEXT_FILE
# Calling an enum to find its member takes ten times as long as a lookup in these.
_OWNERS: Final = {owner.value: owner for owner in Owner}
_STATE_KINDS: Final = {kind.value: kind for kind in StateKind}
_ENCRYPTED: Final = StateKind.ENCRYPTED
_ON_TEXT: Final = (StateKind.SIGNATURE, StateKind.PHASE)
_KINDS: Final[dict[str, tuple[str, ...]]] = {  # by owner, the kinds of state that it can have
    Owner.OWN_BLOCK: ("", StateKind.SIGNATURE, StateKind.REDACTED, StateKind.ENCRYPTED, StateKind.DETAILS),
    Owner.NEXT_TEXT: _ON_TEXT,
    Owner.LAST_TEXT: _ON_TEXT,
    Owner.EMPTY_TEXT: _ON_TEXT,
    Owner.NEXT_CALL: (StateKind.SIGNATURE,),
    Owner.NEXT_FILE: (StateKind.SIGNATURE,),
}
_TYPES: Final[dict[str, type]] = {  # of the keys of an entry's JSON
    **dict.fromkeys(("owner", "kind", "id", "parts"), str),
    **dict.fromkeys(("order", "data", "text", "calls", "chars"), int),
    **dict.fromkeys(("shown", "summary", "late"), bool),
}
_READ_APART: Final = frozenset({"order", "owner", "data", "text"})  # the others are an entry's attributes as they stand


class Entry:
    """One piece of reasoning state. Its place is after `calls` calls and `chars` characters of its answer."""

    def __init__(self, order: int, owner: Owner, kind: str = "", data: str = "") -> None:
        self.order = order  # among the entries of its answer
        self.owner = owner
        self.kind = kind  # empty for reasoning that has no state
        self.data = data
        self.id = ""  # of an encrypted item; else a vendor's key, or whether it touches the block before
        self.text = ""
        self.parts = ""  # the lengths of a summary's paragraphs, with commas between
        self.shown = False  # the text is not here: it is the carrier's own
        self.summary = False
        self.calls = 0
        self.chars = 0
        self.late = False  # its carrier stands after its place

    def state(self, issuer: Format, at: At) -> State | None:
        if not (self.data and self.kind):
            return None
        state = State(_STATE_KINDS[self.kind], self.data, issuer, at)
        if state.kind is _ENCRYPTED:
            state.item_id = self.id
        elif self.id in (_ADJACENT, _APART):
            state.touches_previous = self.id == _ADJACENT
        else:
            state.vendor_key = self.id
        if self.parts:
            state.summary_lengths = tuple(int(n) if n.isdecimal() and len(n) < 10 else 0 for n in self.parts.split(","))
        return state


def entry_for(order: int, owner: Owner, state: State | None) -> Entry:
    if state is None:
        return Entry(order, owner)
    entry = Entry(order, owner, state.kind, state.data)
    if state.touches_previous is None:
        entry.id = state.item_id or state.vendor_key
    else:
        entry.id = _ADJACENT if state.touches_previous else _APART
    if state.summary_lengths:
        entry.parts = ",".join(map(str, state.summary_lengths))
    return entry


def seal(issuer: str, upstream_id: str, entries: list[Entry]) -> str:
    version, listed = _VERSION_1, []
    strings: list[str] = []
    for entry in entries:
        listed.append(_describe(entry))
        strings += (entry.data, entry.text)
        if entry.kind in _VERSION_2_KINDS:
            version = _VERSION_2
    upstream = dumps(upstream_id) if upstream_id != "" else '""'
    header = f'{{"issuer":{quote(issuer)},"upstream":{upstream},"entries":[{",".join(listed)}]}}'
    return version + encode_body(f"{header}\n{''.join(strings)}")


def encode_body(body: str) -> str:
    utf8 = body.encode("utf-8", "surrogatepass")
    return b2a_base64(crc32(utf8).to_bytes(4) + utf8, newline=False).decode()


def decode_body(text: str) -> str:
    """Empty if it is damaged. A client may have changed the alphabet, and dropped the padding."""
    if "-" in text or "_" in text or len(text) % 4:
        text = text.replace("-", "+").replace("_", "/") + "=="
    try:
        sealed = a2b_base64(text)
        utf8 = sealed[4:]
        return utf8.decode("utf-8", "surrogatepass") if crc32(utf8).to_bytes(4) == sealed[:4] else ""
    except ValueError:
        return ""


def _describe(entry: Entry) -> str:
    """An entry's JSON, less the keys that are at their default."""
    keys = f'{{"order":{entry.order},"owner":{quote(entry.owner)}'
    keys += f',"kind":{quote(entry.kind)}' if entry.kind else ""
    keys += f',"data":{len(entry.data)}' if entry.data else ""
    keys += f',"id":{quote(entry.id)}' if entry.id else ""
    keys += f',"parts":{quote(entry.parts)}' if entry.parts else ""
    keys += ',"late":true' if entry.late else ""
    keys += f',"calls":{entry.calls}' if entry.calls else ""
    keys += f',"chars":{entry.chars}' if entry.chars else ""
    keys += ',"shown":true' if entry.shown else ""
    keys += f',"text":{len(entry.text)}' if entry.text else ""
    return keys + (',"summary":true}' if entry.summary else "}")


def unseal(envelope: str) -> tuple[str, str, list[Entry]] | None:
    """Its issuer's format, its upstream's id and its entries. None if it is damaged or of an unknown version."""
    if not envelope.startswith((_VERSION_1, _VERSION_2)):
        return None
    body = decode_body(envelope[len(_VERSION_1) :])
    later_kinds = _VERSION_2_KINDS if envelope.startswith(_VERSION_2) else ()
    try:  # an envelope is client input, so nothing in it is trusted
        header, end = decode_exact(body)
        issuer, upstream_id = header["issuer"], header["upstream"]
        if not (isinstance(issuer, str) and isinstance(upstream_id, str)):
            return None
        return issuer, upstream_id, _entries(header["entries"], body, end + 1, later_kinds)
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        return None


def _entries(listed: Any, body: str, position: int, later_kinds: tuple[str, ...]) -> list[Entry]:
    entries = []
    for fields in listed:
        entry = Entry(0, _OWNERS[fields["owner"]])
        for name, value in fields.items():
            if type(value) is not _TYPES[name] or (type(value) is int and value < 0):
                raise ValueError(name)
            if name not in _READ_APART:
                setattr(entry, name, value)
        middle = position + fields.get("data", 0)
        end = middle + fields.get("text", 0)
        entry.order, entry.data, entry.text = fields["order"], body[position:middle], body[middle:end]
        position = end
        if entry.kind not in _KINDS[entry.owner] and not (entry.owner is OWN_BLOCK and entry.kind in later_kinds):
            raise ValueError(entry.kind)
        entries.append(entry)
    if position != len(body):
        raise ValueError(position)
    return entries


def pack_into_id(call_id: str, envelope: str) -> str:
    """Clients may turn an id's punctuation into `_`, so this form has only `-` and `_`."""
    return call_id + _ID_SEPARATOR + envelope.rstrip("=").replace("+", "-").replace("/", "_")


def unpack_id(call_id: str) -> tuple[str, str]:
    """The id itself, and the envelope packed into it, if any."""
    id, found, rest = call_id.partition(_ID_SEPARATOR + TAG)
    return id, TAG + rest if found else ""
