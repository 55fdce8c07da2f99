"""Reading a request. Clients send a streamed answer back as they got it, with a part or a content for each chunk."""

from functools import partial
from typing import Final

from ...core import fields
from ...core.errors import invalid
from ...core.paths import ROOT, At, Json
from ...ir.parts import Call, Part, Text, Thought
from ...ir.reading import Reading
from ...ir.request import Given, Message, OutputFormat, Request, Result, StoredHistory
from ...ir.roles import ASSISTANT, SYSTEM, USER, Role
from ..common.layout import KeyReader
from ..common.settings import limit_reader, modalities_reader, setting_reader
from ..google_common.labels import read_labels
from ..google_common.safety import read_safety
from .content_reader import CONTENT, read_part
from .reasoning import read_thinking
from .spelling import Keys, ReaderMaker, each, layout_of, spellings
from .tools_reader import read_choice, read_tools
from .wire import SETTING_KEYS

# Google documents only `user` and `model`, but clients send all of these, in either case.
_ROLES: Final = {
    "user": USER,
    "function": USER,
    "tool": USER,
    "model": ASSISTANT,
    "assistant": ASSISTANT,
    "system": SYSTEM,
}
_TIERS: Final = {"standard": "default", "unspecified": "auto"}  # where OpenAI's name, which the IR has, differs
_OUTPUT: Final = Keys("responseMimeType", "responseJsonSchema", "responseSchema", "responseFormat")
_OUTPUT_SPELLINGS: Final = spellings(*_OUTPUT.known)
_FORMAT: Final = Keys("text")
_TEXT_FORMAT: Final = Keys("mimeType", "schema")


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


def _read_tier(key: str, payload: Json, request: Request, reading: Reading) -> None:
    if tier := fields.string(payload, key, ROOT).lower().removeprefix("service_tier_"):
        request.settings["service_tier"] = Given(_TIERS.get(tier, tier), key)


def _config_reader(at: str) -> KeyReader:
    """`at` is one spelling of `generationConfig`."""
    makers: dict[str, ReaderMaker] = {
        **{key: partial(setting_reader, name, at=at) for key, name in SETTING_KEYS.items()},
        "responseModalities": partial(modalities_reader, at=at),
        "maxOutputTokens": partial(limit_reader, at=at),
        "thinkingConfig": lambda key: partial(read_thinking, at),
    }
    layout = layout_of(makers, read_apart=_OUTPUT_SPELLINGS, defaults={}, at=at)

    def read(payload: Json, request: Request, reading: Reading) -> None:
        config = fields.mapping(payload, at, ROOT)
        layout.read(config, request, reading)
        if not _OUTPUT_SPELLINGS.isdisjoint(config):
            request.output = _read_output(_OUTPUT.camel(config), at, reading)

    return read


def _read_output(config: Json, at: At, reading: Reading) -> OutputFormat | None:
    """`responseFormat` counts before `responseJsonSchema`, and that before the older `responseSchema`."""
    mime = fields.string(config, "responseMimeType", at)
    output = _read_schema(config, "responseJsonSchema", at) or _read_schema(config, "responseSchema", at)
    for entry, entry_at in each(config, "responseFormat", at):
        text_at = (entry_at, "text")
        text = fields.mapping(_FORMAT.read(entry, entry_at, reading), "text", entry_at)
        text = _TEXT_FORMAT.read(text, text_at, reading)
        mime = fields.string(text, "mimeType", text_at).lower().replace("_", "/") or mime  # as in `APPLICATION_JSON`
        output = _read_schema(text, "schema", text_at) or output
    if mime == "application/json":
        return output or OutputFormat((at, "responseMimeType"))
    if mime == "text/x.enum" and output is not None:
        output.unquoted = True
        return output
    if mime in ("", "text/plain"):
        return output
    reading.report("response_format_omitted", (at, "responseMimeType"), "the target's only structured output is JSON")
    return None


def _read_schema(holder: Json, key: str, at: At) -> OutputFormat | None:
    if holder.get(key) is None:
        return None
    return OutputFormat((at, key), fields.mapping(holder, key, at), openapi=key == "responseSchema")


_LAYOUT: Final = layout_of(
    {
        "systemInstruction": lambda key: partial(_read_system, key),
        "generationConfig": _config_reader,
        "toolConfig": lambda key: partial(read_choice, key),
        "serviceTier": lambda key: partial(_read_tier, key),
        "safetySettings": lambda key: partial(_read_safety, key),
        "labels": lambda key: read_labels,
        "cachedContent": lambda key: partial(_read_cache, key),
    },
    read_apart=("model", "contents", "tools"),
    defaults={"store": False},
)
