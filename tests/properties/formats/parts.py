"""What a conversation says, in no format's terms."""

from dataclasses import dataclass, field
from itertools import chain

TOOL_SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
INPUT_TOKENS, OUTPUT_TOKENS = 120, 45


@dataclass
class Thought:
    text: str
    state: str = ""


@dataclass
class Text:
    text: str
    role: str = "assistant"


@dataclass
class Call:
    name: str
    arguments: dict
    id: str = field(default="", compare=False)


@dataclass
class Result:
    text: str
    id: str


def only(kind, parts):
    return [part for part in parts if isinstance(part, kind)]


def joined(kind, parts):
    return "".join(part.text for part in only(kind, parts))


def halves(text):
    return [piece for piece in (text[: len(text) // 2], text[len(text) // 2 :]) if piece]


def in_order(lanes):
    return list(chain.from_iterable(lanes))


def weave_calls(lanes, weave):
    """`lanes` are (whether it is a call, its events); neighbouring calls may interleave."""
    events, calls = [], []
    for is_call, lane in [*lanes, (False, [])]:
        if is_call:
            calls.append(lane)
        else:
            events += weave(calls) + lane
            calls = []
    return events


def text_in(content):
    """The text of a string or of a list of parts."""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content or [])
