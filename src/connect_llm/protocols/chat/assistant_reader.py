"""Reading what the assistant said, in a request's history or in an answer.

Such a message has no order of its own: reasoning, text and calls each have a key. We read them in that order.
A call tests for the usual type and keys before it calls a helper, which saves a history some 5%.
"""

from typing import Final

from ...core import fields
from ...core.errors import wrong_type
from ...core.paths import At, Json
from ...ir.files import file_from_bytes
from ...ir.hosted_work import insert_before_text
from ...ir.parts import SIGNATURE, Call, Citation, Part, Refusal, State, StateKind, Text, Thought, ToolKey, ToolKind
from ...ir.reading import Reading, Shape
from ...reasoning.envelope import TAG, unpack_id
from ..common.marks import MARK_KEYS, read_mark
from ..openai_common.annotations import read_citations
from . import details
from .content_reader import THOUGHT_KEYS, read_content, read_part, read_thought_text, thought_key
from .executed_tools import read_executed_tools
from .wire import SIGNATURE_VENDORS

USUAL_KEYS: Final = frozenset({"role", "content", "tool_calls"})
_USUAL_ANSWER_KEYS: Final = USUAL_KEYS | {"refusal", "annotations"}  # OpenAI always sends these two
ASSISTANT_KEYS: Final = frozenset(
    {
        *USUAL_KEYS,
        *THOUGHT_KEYS,
        *("reasoning_details", details.OPAQUE, "extra_content"),
        *("refusal", "annotations", "function_call", "audio", "images", "executed_tools"),
        *("parsed", "index", "prefix"),  # echoed by SDKs
    }
)
ASSISTANT_CODES: Final = {"reasoning_signature": "reasoning_signature_omitted"}
_WAV_START: Final = "UklGR"  # "RIFF" in base64; an answer's audio does not name its type

_USUAL_CALL_KEYS: Final = frozenset({"id", "type", "function", "index"})
_CALL: Final = Shape({*_USUAL_CALL_KEYS, *MARK_KEYS, "custom", "extra_content"})
_FUNCTION: Final = Shape({"name", "arguments", "parsed_arguments"})
_CUSTOM: Final = Shape({"name", "input"})
_EXTRA_CONTENT: Final = Shape(SIGNATURE_VENDORS)
_VENDOR_CONTENT: Final = Shape({"thought_signature"})


def read_assistant(message: Json, shape: Shape, at: At, reading: Reading) -> list[Part]:
    """All but its citations, which are no part."""
    parts = read_content(message, at, reading)
    usual_keys = _USUAL_ANSWER_KEYS if reading.is_answer and not message.get("refusal") else USUAL_KEYS
    if not usual_keys.issuperset(message):
        reading.set_aside(message, shape, at)
        parts = _with_reasoning(parts, message, at, reading)
        add_rare_parts(parts, message, at, reading)
        if message.get("audio"):
            parts += _read_audio(message, at, reading)
        function = fields.mapping(message, "function_call", at) if message.get("function_call") else {}
        if function.get("name") or function.get("arguments"):  # the forerunner of `tool_calls`, which has no id
            parts.append(_function_call("", function, at, "function_call", reading))
    if "tool_calls" in message:
        _add_calls(parts, message, at, reading)
    return parts


def _with_reasoning(content: list[Part], message: Json, at: At, reading: Reading) -> list[Part]:
    key = thought_key(message)
    if not (key or message.get("reasoning_details") or message.get(details.OPAQUE)):
        return content
    thought = reading.thought(read_thought_text(message, key, at, reading) if key else "", (at, key or "reasoning"))
    envelopes = _read_details(thought, message, at, reading)
    if thought.text and content and isinstance(content[0], Thought):  # the same reasoning, given twice
        content = [part for part in content if not isinstance(part, Thought)]
    return [thought, *envelopes, *content]


def _read_details(thought: Thought, message: Json, at: At, reading: Reading) -> list[Thought]:
    """Give the thought its state. Our own envelopes stand in the same list, and are returned apart."""
    envelopes = []
    entries = details.read_opaque(message, at)
    state_at = (at, details.OPAQUE if entries else "reasoning_details")
    for entry, where in fields.mappings(message, "reasoning_details", at):
        if not reading.is_answer and (data := fields.string(entry, "data", where)).startswith(TAG):
            envelopes.append(_envelope(data, where, reading))
        else:
            entries.append(details.read_entry(entry, where))
    if entries:
        thought.text = thought.text or details.text_of(entries)
        thought.summary = details.only_summaries(entries)
        if reading.is_answer or any(map(details.is_signed, entries)):  # in history, unsigned entries are only text
            thought.state = details.state_of(entries, state_at, reading)
    return envelopes


def _envelope(data: str, at: At, reading: Reading) -> Thought:
    return reading.thought("", at, reading.state(StateKind.ENVELOPE, data, at))


def add_rare_parts(parts: list[Part], message: Json, at: At, reading: Reading) -> None:
    """Those that a stream's delta spells as a whole message does."""
    if message.get("extra_content") and (state := read_signature(message, at, reading)):
        text = next((part for part in parts if isinstance(part, Text)), None)
        if text is None:
            parts.append(text := Text(""))
        text.state = state
    if message.get("refusal"):
        parts.append(Refusal(fields.string(message, "refusal", at), (at, "refusal")))
    if message.get("executed_tools"):
        insert_before_text(parts, read_executed_tools(message, at, reading))
    if message.get("images"):  # OpenRouter's place for those that a model has made
        parts += [read_part(image, where, reading) for image, where in fields.mappings(message, "images", at)]


def read_signature(holder: Json, at: At, reading: Reading) -> State | None:
    """Gemini's signature of a text or a call. See https://ai.google.dev/gemini-api/docs/thought-signatures#openai."""
    extra, at = fields.mapping(holder, "extra_content", at), (at, "extra_content")
    reading.set_aside(extra, _EXTRA_CONTENT, at)
    for vendor in SIGNATURE_VENDORS:
        given = fields.mapping(extra, vendor, at)
        reading.set_aside(given, _VENDOR_CONTENT, (at, vendor))
        if signature := fields.string(given, "thought_signature", (at, vendor)):
            state = reading.state(SIGNATURE, signature, (at, vendor, "thought_signature"))
            state.vendor_key = vendor
            return state
    return None


def read_message_citations(message: Json, at: At, reading: Reading) -> list[Citation]:
    """Their places count from the start of the message's text, as the IR's do."""
    citations = read_citations(message, 0, at, reading)
    for citation in citations:
        citation.at = (at, "annotations")
    return citations


def _read_audio(message: Json, at: At, reading: Reading) -> list[Part]:
    audio, where = fields.mapping(message, "audio", at), (at, "audio")
    data, transcript = fields.string(audio, "data", where), fields.string(audio, "transcript", where)
    parts: list[Part] = [Text(transcript)] if transcript else []
    if data:
        parts.append(file_from_bytes("audio/wav" if data.startswith(_WAV_START) else "audio/mp3", data, where))
    elif any(audio.values()):  # history names the sound by an id, which only OpenAI can look up
        reading.set_aside_key("audio", at, "file_id_unsupported")
    return parts


def _add_calls(parts: list[Part], message: Json, at: At, reading: Reading) -> None:
    envelopes: list[Part] = []  # those that `reasoning_in_call_ids` has packed into the ids
    for index, item in enumerate(fields.array(message, "tool_calls", at)):
        call = _read_call(item, (at, "tool_calls", index), reading)
        if call is None:
            continue
        if TAG in call.id and not reading.is_answer:
            call.id, envelope = unpack_id(call.id)
            if envelope:
                envelopes.append(_envelope(envelope, (call.at, "id"), reading))
        parts.append(call)
    if envelopes:
        parts[:0] = reversed(envelopes)


def _read_call(item: object, at: At, reading: Reading) -> Call | None:
    """None for the blank call that some servers fill in when the model made none."""
    if not isinstance(item, dict):
        raise wrong_type(at, "an object", item)
    id, function = item.get("id"), item.get("function")
    if reading.is_answer and isinstance(function, dict) and not any(function.values()) and not item.get("custom"):
        return None
    if type(id) is not str:
        id = fields.string(item, "id", at)
    if isinstance(function, dict):
        call = _function_call(id, function, at, "function", reading)
    elif function is None and item.get("custom") is not None:
        custom, where = fields.mapping(item, "custom", at), (at, "custom")
        reading.set_aside(custom, _CUSTOM, where)
        name = fields.required_string(custom, "name", where)
        call = Call(id, name, fields.string(custom, "input", where), at, ToolKey(name, "", ToolKind.CUSTOM))
    else:
        raise wrong_type((at, "function"), "an object", function)
    if not _USUAL_CALL_KEYS.issuperset(item):
        call.state, call.cache = read_signature(item, at, reading), read_mark(item, at, reading)
        reading.set_aside(item, _CALL, at)
    return call


def _function_call(id: str, function: Json, at: At, key: str, reading: Reading) -> Call:
    name, arguments = function.get("name"), function.get("arguments")
    if not _FUNCTION.known.issuperset(function):
        reading.set_aside(function, _FUNCTION, (at, key))
    if type(name) is not str or not name:
        name = fields.required_string(function, "name", (at, key))
    return Call(id, name, arguments if type(arguments) is str else read_arguments(function, (at, key), reading), at)


def read_arguments(function: Json, at: At, reading: Reading) -> str | Json:
    """They should be JSON text, but some servers send the object itself."""
    if isinstance(arguments := function.get("arguments"), dict):
        return reading.values.own(arguments, (at, "arguments"))
    return fields.string(function, "arguments", at)
