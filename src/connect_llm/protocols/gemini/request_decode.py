"""Reading a request."""

from itertools import groupby

from ...core import fields
from ...core.conversion import Conversion
from ...core.errors import invalid, wrong_type
from ...core.paths import ROOT, At, Json
from ...ir.parts import Call, Opaque, Part, Result, Text, Thought
from ...ir.request import ASSISTANT, SYSTEM, USER, Message, OutputFormat, Request
from ..common.server_state import refuse_server_state
from ..common.settings import Layout, read_settings
from .content_decode import CONTENT_KEYS, read_part
from .reasoning import config_key
from .spelling import Keys, each, either, snake_case
from .tools_decode import read_choice, read_tool
from .wire import SETTING_KEYS


def _both_spellings(keys: Json) -> Json:
    return {snake_case(key): value for key, value in keys.items()} | keys


def _layout(settings: dict[str, str], structure: tuple[str, ...], codes: dict[str, str], defaults: Json) -> Layout:
    return Layout(
        _both_spellings(settings),
        frozenset(_both_spellings(dict.fromkeys(structure, ""))),
        _both_spellings(codes),
        _both_spellings(defaults),
    )


_CODES = {
    "safetySettings": "safety_settings_omitted",
    "continuationToken": "continuation_token_omitted",
    "mediaProcessing": "media_processing_omitted",
}
_TOP = ("model", "contents", "systemInstruction", "generationConfig", "tools", "toolConfig", "cachedContent")
_OUTPUT = ("responseMimeType", "responseJsonSchema", "responseSchema", "responseFormat")
_TOP_LAYOUT = _layout({}, _TOP, _CODES, {"store": False})
_CONFIG_LAYOUT = _layout(SETTING_KEYS, (*_OUTPUT, "thinkingConfig"), _CODES, {"responseModalities": ["TEXT"]})
_USUAL = frozenset(_TOP) - {"cachedContent"}
_OUTPUT_SPELLINGS = frozenset({*_OUTPUT, *map(snake_case, _OUTPUT)})
_OUTPUT_KEYS = Keys({*_OUTPUT, "mimeType"})
_ROLES = {
    "user": USER,
    "model": ASSISTANT,
    "": USER,
    "function": USER,
    "tool": USER,
    "system": SYSTEM,
    "assistant": ASSISTANT,
}


def decode_request(payload: Json, job: Conversion) -> Request:
    request = Request([], [], {})
    if not _USUAL.issuperset(payload):
        read_settings(payload, _TOP_LAYOUT, ROOT, request.settings, job)
        if payload.get(key := either(payload, "cachedContent", "cached_content")):
            refuse_server_state("cached_content_omitted", key, job)
    if "systemInstruction" in payload or "system_instruction" in payload:
        _read_system(payload, either(payload, "systemInstruction", "system_instruction"), request.items, job)
    contents = payload.get("contents")
    _read_contents(
        [contents] if isinstance(contents, dict) else fields.required_array(payload, "contents", ROOT),
        request.items,
        job,
    )
    if "tools" in payload:
        for tool, at in each(payload, "tools", ROOT):
            read_tool(tool, at, request, job)
    if "toolConfig" in payload or "tool_config" in payload:
        key = either(payload, "toolConfig", "tool_config")
        request.choice = read_choice(fields.mapping(payload, key, ROOT), key, job)
    if "generationConfig" in payload or "generation_config" in payload:
        config = fields.mapping(payload, key := config_key(payload), ROOT)
        read_settings(config, _CONFIG_LAYOUT, key, request.settings, job)
        if not _OUTPUT_SPELLINGS.isdisjoint(config):
            request.output = _read_output(_OUTPUT_KEYS.camel(config), key, job)
    return request


def _read_system(payload: Json, key: str, items: list[Message | Result], job: Conversion) -> None:
    if isinstance(payload[key], str):
        items.append(Message(SYSTEM, [Text(payload[key])], key))
    elif parts := _read_parts(fields.mapping(payload, key, ROOT), key, items, job):
        items.append(Message(SYSTEM, parts, key))


def _read_contents(contents: list[object], items: list[Message | Result], job: Conversion) -> None:
    turn: Message | None = None  # the model's, while its contents follow each other
    chunked: dict[int, Message] = {}
    for index, content in enumerate(contents):
        at = ("contents", index)
        if not isinstance(content, dict):
            raise wrong_type(at, "an object", content)
        given = content.get("role")
        role = USER if given == "user" else ASSISTANT if given == "model" else _other_role(content, at)
        parts = _read_parts(content, at, items, job)
        if not parts:
            continue
        if not given and any(type(part) is Call for part in parts):
            role = ASSISTANT
        if role is not ASSISTANT:
            items.append(Message(role, parts, at))
        elif turn is not None and items[-1] is turn:
            turn.parts += parts
            chunked[id(turn)] = turn
        else:
            items.append(turn := Message(role, parts, at))
            if len(parts) > 1 and type(parts[1]) is not Call:
                chunked[id(turn)] = turn
    for turn in chunked.values():
        turn.parts = _join_chunks(turn.parts)


def _other_role(content: Json, at: At) -> str:
    role = _ROLES.get(fields.string(content, "role", at).lower())
    if role is None:
        raise invalid((at, "role"), "expected user or model")
    return role


def _read_parts(content: Json, at: At, items: list[Message | Result], job: Conversion) -> list[Part]:
    """Results go straight to `items`."""
    given = content.get("parts")
    if type(given) is not list or len(content) != 2 or "role" not in content:
        job.drop_others(content, CONTENT_KEYS, at)
        given = [given] if isinstance(given, dict) else fields.array(content, "parts", at)
    parts: list[Part] = []
    for index, item in enumerate(given):
        part = read_part(item, (at, "parts", index), job)
        if type(part) is Text or type(part) is Call:
            parts.append(part)
        elif isinstance(part, Result):
            items.append(part)
        elif isinstance(part, Opaque):
            job.drop_type(part.code, part.at, part.type)
            if part.state is not None:
                parts.append(Text("", state=part.state))
        elif part is not None:
            parts.append(part)
    return parts


def _join_chunks(parts: list[Part]) -> list[Part]:
    """Clients send a streamed answer back as they got it: one part, or even one content, for each chunk."""
    joined: list[Part] = []
    for kind, run in groupby(parts, type):
        if kind is not Text and kind is not Thought:
            joined += run
            continue
        pieces: list[str] = []
        for part in run:
            assert isinstance(part, (Text, Thought))
            if not pieces or part.state is not None:
                _end_run(joined, pieces)
                joined.append(part)
            pieces.append(part.text)
        _end_run(joined, pieces)
    return joined


def _end_run(joined: list[Part], pieces: list[str]) -> None:
    if len(pieces) > 1 and isinstance(joined[-1], (Text, Thought)):
        joined[-1].text = "".join(pieces)
    pieces.clear()


def _read_output(config: Json, at: At, job: Conversion) -> OutputFormat | None:
    mime, output = fields.string(config, "responseMimeType", at), None
    for key in ("responseSchema", "responseJsonSchema"):
        if config.get(key) is not None:
            output = OutputFormat((at, key), config[key], openapi=key == "responseSchema")
    for entry, where in each(config, "responseFormat", at):
        job.drop_others(entry, {"text"}, where)
        text, where = _OUTPUT_KEYS.camel(fields.mapping(entry, "text", where)), (where, "text")
        job.drop_others(text, {"mimeType", "schema"}, where)
        mime = fields.string(text, "mimeType", where).lower().replace("_", "/") or mime
        if text.get("schema") is not None:
            output = OutputFormat((where, "schema"), text["schema"])
    if mime == "application/json":
        return output or OutputFormat((at, "responseMimeType"))
    if mime not in ("", "text/plain"):
        job.report("response_format_omitted", (at, "responseMimeType"), "the target's only structured output is JSON")
        return None
    return output
