"""`reasoning_details`: OpenRouter's list of reasoning state, and this format's carrier for envelopes.

See https://openrouter.ai/docs/use-cases/reasoning-tokens. The list must go back as it came, so it is one state.
"""

from typing import Final

from ...core import fields
from ...core.jsontext import decode_exact, dumps
from ...core.paths import At, Json
from ...ir.parts import State, StateKind
from ...ir.reading import Reading

OPAQUE: Final = "reasoning_opaque"  # Copilot's key for its state, and the type of the entry that we keep it in
TEXT_KEYS: Final = ("text", "summary")
_STRING_KEYS: Final = ("type", *TEXT_KEYS, "signature", "data", "id", "format")
_TYPES: Final[dict[str, type]] = {**dict.fromkeys(_STRING_KEYS, str), "index": int}


def read_entry(entry: Json, at: At) -> Json:
    read: Json = {key: fields.string(entry, key, at) for key in _STRING_KEYS if entry.get(key) is not None}
    if (index := fields.integer(entry, "index", at)) is not None:
        read["index"] = index
    return read


def read_opaque(message: Json, at: At) -> list[Json]:
    data = fields.string(message, OPAQUE, at)
    return [{"type": OPAQUE, "data": data}] if data else []


def text_of(entries: list[Json]) -> str:
    return "".join([entry.get("text") or entry.get("summary") or "" for entry in entries])


def only_summaries(entries: list[Json]) -> bool:
    return any(entry.get("summary") for entry in entries) and not any(entry.get("text") for entry in entries)


def is_signed(entry: Json) -> bool:
    return bool(entry.get("signature") or entry.get("data"))


def twin_key(delta: Json) -> str:
    """The key under which a delta's one entry says its `reasoning` again, if that entry brings nothing else."""
    entries, text = delta.get("reasoning_details"), delta.get("reasoning")
    if not (isinstance(entries, list) and len(entries) == 1) or is_signed(entries[0]) or delta.get(OPAQUE):
        return ""
    keys = [key for key in TEXT_KEYS if entries[0].get(key)]
    return keys[0] if len(keys) == 1 and entries[0][keys[0]] == text else ""


def state_of(entries: list[Json], at: At, reading: Reading) -> State:
    return reading.state(StateKind.DETAILS, dumps(entries), at)


def entries_of(state: State) -> list[Json]:
    """The entries to write. They may come from a client's envelope, so only known keys with plain values pass."""
    if state.kind is StateKind.ENVELOPE:
        return [{"type": "reasoning.encrypted", "data": state.data, "format": "unknown", "index": 0}]
    try:
        entries = decode_exact(state.data)[0]
    except (ValueError, RecursionError):
        return []
    return entries if isinstance(entries, list) and all(map(_is_entry, entries)) else []


def _is_entry(entry: object) -> bool:
    return isinstance(entry, dict) and all(type(value) is _TYPES.get(key) for key, value in entry.items())


def join_fragments(fragments: list[Json]) -> list[Json]:
    """A stream sends an entry's text in pieces, and its signature after them."""
    groups: list[list[Json]] = []
    for fragment in fragments:
        if groups and _continues(groups[-1][-1], fragment):
            groups[-1].append(fragment)
        else:
            groups.append([fragment])
    entries = []
    for group in groups:
        entry = {key: value for fragment in group for key, value in fragment.items() if value != ""}
        text_keys = [key for key in TEXT_KEYS if key in entry or key in group[0]]
        entries.append(entry | {key: "".join([piece.get(key, "") for piece in group]) for key in text_keys})
    return entries


def _continues(last: Json, fragment: Json) -> bool:
    is_same_entry = last.get("type") == fragment.get("type") and last.get("index") == fragment.get("index")
    return is_same_entry and not is_signed(last)
