"""What the synthetic traffic says, apart from any format. Everything here is seeded."""

import base64
import json
import random
from dataclasses import dataclass
from typing import Any, NamedTuple

Json = dict[str, Any]

CREATED = 1_790_000_000
INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 1200, 1024, 180
DELTA_LENGTH = 12

_WORDS = ("the", "file", "test", "returns", "a", "value", "when", "config", "is", '"missing",', "café", "line.\n")


class Tool(NamedTuple):
    name: str
    description: str
    schema: Json


class Call(NamedTuple):
    id: str
    name: str
    arguments: Json

    @property
    def arguments_text(self) -> str:
        return json.dumps(self.arguments)


@dataclass(frozen=True)
class Answer:
    """One turn of a model. `number` keeps its ids apart from those of other turns."""

    number: int = 0
    reasoning: str = ""
    text: str = ""
    calls: tuple[Call, ...] = ()
    signs_calls: bool = True  # Gemini 3 does, even when it shows no thoughts.

    @property
    def signature(self) -> str:
        return random_base64(800, self.number)


def prose(length: int, seed: int = 0) -> str:
    return " ".join(random.Random(seed).choices(_WORDS, k=length // 2 + 1))[:length]


def random_base64(length: int, seed: int = 0) -> str:
    return base64.b64encode(random.Random(seed).randbytes(length // 4 * 3)).decode()


def deltas(text: str) -> list[str]:
    return [text[start : start + DELTA_LENGTH] for start in range(0, len(text), DELTA_LENGTH)]


def tools(count: int, description_length: int = 80) -> list[Tool]:
    return [Tool(f"tool_{number}", prose(description_length, number), _schema(number)) for number in range(count)]


def call(number: int, name: str = "tool_0") -> Call:
    return Call(f"call_{number:024d}", name, {"path": f"src/module_{number}.py", "limit": 200})


def _schema(number: int) -> Json:
    edit = {"type": "object", "properties": {"old": {"type": "string"}, "new": {"type": "string"}}, "required": ["old"]}
    properties = [
        ("path", {"type": "string"}),
        ("limit", {"type": "integer", "minimum": 1}),
        ("mode", {"type": "string", "enum": ["read", "write", "append"]}),
        ("recursive", {"type": "boolean"}),
        ("edits", {"type": "array", "items": edit}),
    ][: 2 + number % 4]
    return {
        "type": "object",
        "properties": {name: {**schema, "description": prose(60, number)} for name, schema in properties},
        "required": ["path"],
        "additionalProperties": False,
    }
