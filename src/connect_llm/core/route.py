"""Which format a conversion reads, and which it writes."""

from dataclasses import dataclass
from typing import NamedTuple

from .format import Format


class Step(NamedTuple):
    """One hop of a conversion."""

    converter: str
    source: Format
    target: Format


@dataclass(frozen=True, slots=True)
class Route:
    converter: str
    source: Format
    target: Format
    steps: tuple[Step, ...]  # none between equal formats, and several for `convert_request_via`
    event_name_key: str  # this and the next are the target protocol's, and say how to frame its events
    bare_errors: bool
