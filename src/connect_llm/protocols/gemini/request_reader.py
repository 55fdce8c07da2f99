"""Reading a request. Clients send a streamed answer back as they got it, with a part or a content for each chunk."""

from functools import partial
from typing import Final

from ...core import fields
from ...core.errors import invalid
from ...core.paths import ROOT, At, Json
from ...ir.parts import Call, Part, Text, Thought
from ...ir.reading import Reading
from ...ir.request import Message, Request, Result, StoredHistory
from ...ir.roles import ASSISTANT, SYSTEM, USER, Role
from ..google_common.labels import read_labels
from ..google_common.safety import read_safety
from .config_reader import config_reader
from .content_reader import CONTENT, read_part
from .spelling import each, layout_of
from .tiers import read_tier
from .tools_reader import read_choice, read_tools

# Google documents only `user` and `model`, but clients send all of these, in either case.
_ROLES: Final = {
    "user": USER,
    "function": USER,
    "tool": USER,
    "model": ASSISTANT,
    "assistant": ASSISTANT,
    "system": SYSTEM,
}


def read_request(payload: Json, request: Request, reading: Reading) -> None:
    if "tools" in payload:  # before the choice, which may make them strict
        read_tools(payload, request, reading)
    _LAYOUT.read(payload, request, reading)
    contents = payload.get("contents")
    contents = [contents] if isinstance(contents, dict) else fields.required_array(payload, "contents", ROOT)
    items = request.items
    turns: list[Message] = []  # the model's; contents that follow each other are one
    for index, given in enumerate(contents):
        at = ("contents", index)
        content = CONTENT.read(given, at, reading)
        parts = _read_parts(content, at, items, reading)
        word = content.get("role")
        role = USER if word == "user" else ASSISTANT if word == "model" else _unusual_role(content, parts, at)
        if role is ASSISTANT and turns and items[-1] is turns[-1]:
            turns[-1].parts += parts
        elif parts:
            items.append(message := Message(role, parts, at))
            if role is ASSISTANT:
                turns.append(message)
    for turn in turns:
        if len(set(map(type, turn.parts))) < len(turn.parts):  # some type occurs twice, so there may be chunks
            turn.parts = _join_chunks(turn.parts)


def _unusual_role(content: Json, parts: list[Part], at: At) -> Role:
    word = fields.string(content, "role", at).lower()
    if not word:
        return ASSISTANT if any(isinstance(part, Call) for part in parts) else USER
    if word not in _ROLES:
        raise invalid((at, "role"), "expected user or model")
    return _ROLES[word]


def _read_parts(content: Json, at: At, items: list[Message | Result], reading: Reading) -> list[Part]:
    """A result is no part of a message in the IR, so those go straight to `items`."""
    given = content.get("parts")
    if type(given) is not list:
        given = [given] if isinstance(given, dict) else fields.array(content, "parts", at)
    parts: list[Part] = []
    for index, item in enumerate(given):
        part = read_part(item, (at, "parts", index), reading)
        if type(part) is Result:
            items.append(part)
        elif part is not None:
            parts.append(part)
    return parts


def _join_chunks(parts: list[Part]) -> list[Part]:
    """Join neighbouring texts, and neighbouring thoughts. A signature belongs to its part, and so starts a new one."""
    joined: list[Part] = []
    sequels: dict[int, list[str]] = {}  # by the place in `joined` of the part that they continue
    for part in parts:
        if joined and type(part) is type(joined[-1]) and isinstance(part, (Text, Thought)) and part.state is None:
            sequels.setdefault(len(joined) - 1, []).append(part.text)
        else:
            joined.append(part)
    for place, texts in sequels.items():
        first = joined[place]
        assert isinstance(first, (Text, Thought))
        first.text += "".join(texts)
    return joined


def _read_system(key: str, payload: Json, request: Request, reading: Reading) -> None:
    if isinstance(payload[key], str):
        request.items.append(Message(SYSTEM, [Text(payload[key])], key))
    elif parts := _read_parts(CONTENT.read(payload[key], key, reading), key, request.items, reading):
        request.items.append(Message(SYSTEM, parts, key))


def _read_safety(key: str, payload: Json, request: Request, reading: Reading) -> None:
    read_safety(each(payload, key, ROOT), key, request, reading)


def _read_cache(key: str, payload: Json, request: Request, reading: Reading) -> None:
    if payload[key]:
        request.stored += (StoredHistory("cached_content_omitted", key),)


_LAYOUT: Final = layout_of(
    {
        "systemInstruction": lambda key: partial(_read_system, key),
        "generationConfig": config_reader,
        "toolConfig": lambda key: partial(read_choice, key),
        "serviceTier": lambda key: partial(read_tier, key),
        "safetySettings": lambda key: partial(_read_safety, key),
        "labels": lambda key: read_labels,
        "cachedContent": lambda key: partial(_read_cache, key),
    },
    read_apart=("model", "contents", "tools"),
    defaults={"store": False},
)
