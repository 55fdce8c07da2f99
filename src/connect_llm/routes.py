"""The pairs of formats, and the protocols that serve each."""

from dataclasses import dataclass

from .core.errors import ConversionError
from .core.format import Format, protocol_of
from .core.result import Route, Step
from .protocols.base import Protocol


@dataclass(frozen=True, slots=True)
class Pair:
    route: Route
    reader: Protocol
    writer: Protocol


_PAIRS: dict[tuple[str, str], Pair] = {}


def pair_of(source: str, target: str) -> Pair:
    try:
        return _PAIRS[source, target]
    except (KeyError, TypeError):
        formats = Format.parse(source), Format.parse(target)
    if formats not in _PAIRS:
        reader, writer, converter = protocol_of(formats[0]), protocol_of(formats[1]), converter_id(*formats)
        steps = () if formats[0] is formats[1] else (Step(converter, *formats),)
        shares_file_ids = reader.file_ids == writer.file_ids != ""
        route = Route(
            converter, *formats, steps, writer.names_events, writer.bare_errors, reader.decode_usage, shares_file_ids
        )
        _PAIRS[formats] = Pair(route, reader, writer)
    if source == source.strip().lower() and target == target.strip().lower():  # one of a few spellings
        _PAIRS[source, target] = _PAIRS[formats]
    return _PAIRS[formats]


def converter_id(source: str, target: str) -> str:
    source, target = Format.parse(source), Format.parse(target)
    return "identity" if source is target else f"{source}_to_{target}"


def formats_of(converter: str) -> tuple[Format, Format]:
    for source in Format:
        for target in Format:
            if source is not target and converter == converter_id(source, target):
                return source, target
    raise ConversionError(f"unknown converter id {converter!r}; it is <source>_to_<target>, such as claude_to_gemini")
