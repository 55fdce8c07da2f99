"""The protocols, and the pairs that they make. A new format is one more row here."""

from dataclasses import dataclass
from typing import Any, Final

from ..core.errors import ConversionError
from ..core.route import Route, Step
from ..protocols import bedrock, chat, claude, gemini, interactions, responses
from ..protocols.base import WireProtocol

PROTOCOLS: Final = (
    chat.PROTOCOL,
    responses.PROTOCOL,
    claude.PROTOCOL,
    gemini.PROTOCOL,
    bedrock.PROTOCOL,
    interactions.PROTOCOL,
)


@dataclass(frozen=True, slots=True)
class Pair:
    route: Route
    source: WireProtocol
    target: WireProtocol


def _pair(source: WireProtocol, target: WireProtocol) -> Pair:
    converter = "identity" if source is target else f"{source.format}_to_{target.format}"
    steps = () if source is target else (Step(converter, source.format, target.format),)
    route = Route(converter, source.format, target.format, steps, target.event_name_key, target.bare_errors)
    return Pair(route, source, target)


_BY_NAME: Final = {name: protocol for protocol in PROTOCOLS for name in (protocol.format.value, *protocol.aliases)}
PAIRS: Final = {
    source: {target: _pair(_BY_NAME[source], _BY_NAME[target]) for target in _BY_NAME} for source in _BY_NAME
}


def protocol_of(name: object) -> WireProtocol:
    protocol = (_BY_NAME.get(name) or _BY_NAME.get(name.strip().lower())) if isinstance(name, str) else None
    if protocol is None:
        raise ConversionError(f"unknown format {name!r}; use one of {', '.join(known.format for known in PROTOCOLS)}")
    return protocol


def pair_of(source: Any, target: Any) -> Pair:
    try:
        return PAIRS[source][target]
    except (KeyError, TypeError):  # another spelling, or no name at all
        return PAIRS[protocol_of(source).format][protocol_of(target).format]
