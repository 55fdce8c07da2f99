"""Reading parts. A part has no type: it is told by which key holds its data, and any part may have a signature."""

from typing import Final

from ...core import fields
from ...core.paths import At, Json
from ...ir.files import file_from_bytes, file_from_url
from ...ir.parts import SIGNATURE, Call, File, FileKind, Native, Part, State, Text
from ...ir.reading import Reading
from ...ir.request import Result
from ..google_common.signatures import PLACEHOLDERS
from .hosted_parts import HOSTED_KEYS, read_hosted
from .spelling import Keys, each
from .wire import RESOLUTIONS

_DATA_KEYS: Final = frozenset({"functionCall", "functionResponse", "inlineData", "fileData", *HOSTED_KEYS})
_CODES: Final = {"mediaProcessing": "media_processing_omitted"}
CONTENT: Final = Keys("role", "parts")
PART: Final = Keys("text", "thought", "thoughtSignature", "mediaResolution", *_DATA_KEYS, codes=_CODES)
_CALL: Final = Keys(
    "id", "name", "args", codes={"partialArgs": "tool_arguments_invalid"}, defaults={"willContinue": False}
)
_RESULT: Final = Keys("id", "name", "response", "parts")
_RESULT_PART: Final = Keys("inlineData", "fileData", "text", codes=_CODES)
_FILE: Final = Keys("mimeType", "data", "fileUri", "displayName")


def read_part(given: object, at: At, reading: Reading) -> Part | Result | None:
    """None for a thought that says nothing."""
    item = given if type(given) is dict else fields.as_mapping(given, at)
    text = item.get("text")
    if type(text) is str and len(item) == 1:
        return Text(text)
    if not PART.known.issuperset(item):
        if unknown := _read_unknown(PART.camel(item), at, reading):
            return unknown
        item = PART.read(item, at, reading)
    state = read_signature(item, at, reading) if "thoughtSignature" in item else None
    if text and not _DATA_KEYS.isdisjoint(item):
        _set_aside_second_kind(item, at, reading)
    if (call := item.get("functionCall")) is not None:
        return read_call(call, state, (at, "functionCall"), reading)
    if (reply := item.get("functionResponse")) is not None:
        return _read_result(reply, (at, "functionResponse"), reading)
    if type(text) is not str:
        text = fields.string(item, "text", at)
    if not text and (other := _read_file(item, at, reading) or read_hosted(item, at, reading)):
        other.state = state
        return other
    if "thought" in item and fields.boolean(item, "thought", at):
        return reading.thought(text, at, state) if text or state else None
    return Text(text, None, state)


def _read_unknown(item: Json, at: At, reading: Reading) -> Native | None:
    """A part that has none of the keys that we know."""
    kind = next((key for key in item if item[key]), None) if PART.known.isdisjoint(item) else None
    if not kind:
        return None
    code = _CODES.get(kind, "response_content_omitted" if reading.is_answer else "unsupported_content_block")
    return reading.native(kind, item, (at, str(kind)), code)


def _set_aside_second_kind(item: Json, at: At, reading: Reading) -> None:
    """A part should hold one kind of data. Its text gives way to a call or a result, and anything else to its text."""
    if key := next((key for key in item if key in _DATA_KEYS and item[key]), None):
        reading.set_aside_key("text" if key.startswith("function") else key, at, "unsupported_content_block")


def read_signature(item: Json, at: At, reading: Reading) -> State | None:
    signature = fields.string(item, "thoughtSignature", at)
    if not signature or signature in PLACEHOLDERS:
        return None
    return reading.state(SIGNATURE, signature, (at, "thoughtSignature"))


def read_call(given: object, state: State | None, at: At, reading: Reading) -> Call:
    call = _CALL.read(given, at, reading)
    id, name, arguments = call.get("id", ""), call.get("name"), call.get("args")
    if type(id) is not str or type(name) is not str or not name:
        id, name = fields.string(call, "id", at), fields.required_string(call, "name", at)
    if type(arguments) is not dict:
        if reading.is_answer and isinstance(arguments, str):  # a proxy has left them unparsed
            return Call(id, name, arguments, at, None, state)
        arguments = fields.mapping(call, "args", at)
    return Call(id, name, reading.values.own(arguments, (at, "args")), at, None, state)


def _read_result(given: object, at: At, reading: Reading) -> Result:
    """A lone `output` or `error` holds the result. Otherwise the whole object is it (`FunctionResponse.response`)."""
    reply = _RESULT.read(given, at, reading)
    id, name, response = reply.get("id", ""), reply.get("name"), reply.get("response")
    if type(id) is not str or type(name) is not str or type(response) is not dict:
        id, name = fields.string(reply, "id", at), fields.string(reply, "name", at)
        response = fields.mapping(reply, "response", at)
    key = ""
    if len(response) == 1 and ("output" in response or "error" in response):
        key = "output" if "output" in response else "error"
    value: object = response[key] if key else response
    text = value if isinstance(value, str) else reading.values.dumps(reading.values.own(value, (at, "response", key)))
    if not reply.get("parts"):
        return Result(id, text, at, name, key == "error")
    parts: list[Part] = [Text(text)]
    for item, part_at in each(reply, "parts", at):
        item = _RESULT_PART.read(item, part_at, reading)
        parts.append(_read_file(item, part_at, reading) or Text(fields.string(item, "text", part_at)))
    return Result(id, parts, at, name, key == "error")


def _read_resolution(file: File, item: Json, part_at: At, reading: Reading) -> None:
    resolution = fields.mapping(item, "mediaResolution", part_at)
    details = [detail for detail, level in RESOLUTIONS.items() if resolution == {"level": level}]
    if details and file.kind is FileKind.IMAGE:
        file.detail, file.detail_at = details[0], (part_at, "mediaResolution")
    else:
        reading.set_aside_key("mediaResolution", part_at)


def _read_file(item: Json, part_at: At, reading: Reading) -> File | None:
    key = "inlineData" if item.get("inlineData") is not None else "fileData"
    if item.get(key) is None:
        return None
    at = (part_at, key)
    blob = _FILE.read(item[key], at, reading)
    if key == "inlineData":  # the SDKs write URL-safe base64, which no other vendor takes
        data = fields.required_string(blob, "data", at).replace("-", "+").replace("_", "/")
        file = file_from_bytes(fields.required_string(blob, "mimeType", at), data, at)
    else:
        url = fields.required_string(blob, "fileUri", at)
        file = file_from_url(FileKind.DOCUMENT, url, at, fields.string(blob, "mimeType", at))
    file.name = fields.string(blob, "displayName", at)
    if item.get("mediaResolution"):
        _read_resolution(file, item, part_at, reading)
    return file
