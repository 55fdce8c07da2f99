"""Reading a request: its messages, and the keys that need more than a setting's reader."""

from typing import Final

from ...core import fields
from ...core.errors import invalid, wrong_type
from ...core.paths import ROOT, At, Json
from ...ir.parts import File, Part, Text
from ...ir.reading import Reading, Shape
from ...ir.request import Given, Message, Request, Result
from ...ir.roles import ASSISTANT, SYSTEM, USER
from ...reasoning.envelope import TAG, unpack_id
from ...request.content import ATTACHMENTS, mark_last
from ..common.layout import Layout
from ..common.marks import CACHE_CONTROL, MARK_KEYS, read_mark, read_request_mark
from ..common.settings import limit_reader, modalities_reader, setting_readers
from ..openai_common.annotations import read_citations
from ..openai_common.request_reader import read_output
from . import reasoning, tools_reader
from .assistant_reader import ASSISTANT_CODES, ASSISTANT_KEYS, read_assistant
from .content_reader import read_content
from .hosted_tools import read_search
from .wire import SETTING_KEYS

_IMAGE_CONFIG_KEYS: Final = {"image_size": "imageSize", "aspect_ratio": "aspectRatio"}  # with Gemini's own names

# LiteLLM and OpenRouter take a cache mark on a whole message. Few messages have one, so it is looked for only in those
# that have more than the usual keys.
_USUAL_PROMPT_KEYS: Final = frozenset({"role", "content"})
_USUAL_RESULT_KEYS: Final = frozenset({"role", "content", "tool_call_id", "name"})
_PROMPT: Final = Shape(_USUAL_PROMPT_KEYS | MARK_KEYS)
_USER: Final = Shape({*_PROMPT.known, "name"})
_RESULT: Final = Shape(_USUAL_RESULT_KEYS | MARK_KEYS)
_ASSISTANT: Final = Shape(ASSISTANT_KEYS | MARK_KEYS, codes=ASSISTANT_CODES)
_FORMAT: Final = Shape({"type", "json_schema"})
_EXTRA_BODY: Final = Shape({"google"})
_GOOGLE: Final = Shape({"image_config"})
_IMAGE_CONFIG: Final = Shape(_IMAGE_CONFIG_KEYS)
_read_old_limit: Final = limit_reader("max_tokens")
_read_new_limit: Final = limit_reader("max_completion_tokens")


def read_request(payload: Json, request: Request, reading: Reading) -> None:
    _LAYOUT.read(payload, request, reading)
    # These two come after the keys that they add to or replace, wherever they stand in the payload.
    if "functions" in payload:
        tools_reader.read_functions(payload, request, reading)
    if "extra_body" in payload:
        _read_extra_body(payload, request, reading)
    _read_messages(payload, request.items, reading)
    if CACHE_CONTROL in payload:
        read_request_mark(payload, request, reading)


def wants_usage(payload: Json) -> bool:
    options = payload.get("stream_options")
    return isinstance(options, dict) and options.get("include_usage") == 1  # as `True` is too


def _read_messages(payload: Json, items: list[Message | Result], reading: Reading) -> None:
    after_result = False
    for index, message in enumerate(fields.required_array(payload, "messages", ROOT)):
        at = ("messages", index)
        if not isinstance(message, dict):
            raise wrong_type(at, "an object", message)
        role = message.get("role")
        if role == "assistant":
            items.append(_read_assistant(message, at, reading))
        elif role == "tool" or role == "function":
            items.append(_read_result(message, at, reading))
        else:
            prompt = _read_prompt(message, role, at, reading)
            if not (after_result and _return_attachments(prompt, items)):
                items.append(prompt)
        after_result = role == "tool" or role == "function"


def _read_prompt(message: Json, role: object, at: At, reading: Reading) -> Message:
    if role not in ("user", "system", "developer"):
        raise invalid((at, "role"), "expected system, developer, user, assistant, tool or function")
    content = message.get("content")
    parts: list[Part] = [Text(content)] if content and type(content) is str else read_content(message, at, reading)
    if not _USUAL_PROMPT_KEYS.issuperset(message):
        reading.set_aside(message, _USER if role == "user" else _PROMPT, at)
        mark_last(parts, read_mark(message, at, reading))
        if role == "user" and (name := fields.string(message, "name", at)):
            _name_speaker(name, parts, at, reading)
    return Message(USER if role == "user" else SYSTEM, parts, at)


def _name_speaker(name: str, parts: list[Part], at: At, reading: Reading) -> None:
    """Only users are named in words. A model would copy a name that stood before its own turns."""
    reading.report("content_as_text", (at, "name"), "a user's name became the start of the message")
    if parts and isinstance(parts[0], Text):
        parts[0].text = f"{name}: {parts[0].text}"
    else:
        parts.insert(0, Text(f"{name}:"))


def _read_assistant(message: Json, at: At, reading: Reading) -> Message:
    parts = read_assistant(message, _ASSISTANT, at, reading)
    if not MARK_KEYS.isdisjoint(message):
        mark_last(parts, read_mark(message, at, reading))
    if message.get("annotations"):
        read_citations(message, 0, at, reading)  # history has no place for them, so this sets each aside
    return Message(ASSISTANT, parts, at)


def _read_result(message: Json, at: At, reading: Reading) -> Result:
    id, content = message.get("tool_call_id"), message.get("content")
    if type(id) is not str or TAG in id:
        id = unpack_id(fields.string(message, "tool_call_id", at))[0]
    result = Result(id, content if type(content) is str else read_content(message, at, reading), at)
    if not id:  # the older `function` role pairs results by name
        result.name = fields.string(message, "name", at)
    if not _USUAL_RESULT_KEYS.issuperset(message):
        reading.set_aside(message, _RESULT, at)
        result.cache = read_mark(message, at, reading)
    return result


def _return_attachments(message: Message, items: list[Message | Result]) -> bool:
    """Undo `move_media`: if this message is the media that left the results just before it, put the media back.

    A tool message holds only text, so the heading before each result's media is all that says whose it is.
    """
    parts = message.parts
    if message.role is not USER or len(parts) < 2 or not isinstance(parts[0], Text):
        return False
    by_heading: dict[str, list[Part]] = {}
    for item in reversed(items):
        if not isinstance(item, Result):
            break
        by_heading[f"{ATTACHMENTS}{item.id}:"] = item.make_editable()
    if not all(part.text in by_heading if isinstance(part, Text) else isinstance(part, File) for part in parts):
        return False
    owner = by_heading[parts[0].text]
    for part in parts:
        if isinstance(part, Text):
            owner = by_heading[part.text]
        else:
            owner.append(part)
    return True


def _read_both_limits(payload: Json, request: Request, reading: Reading) -> None:
    """The newer key wins, wherever it stands."""
    _read_old_limit(payload, request, reading)
    _read_new_limit(payload, request, reading)


def _read_format(payload: Json, request: Request, reading: Reading) -> None:
    given = fields.mapping(payload, at := "response_format", ROOT)
    spec = fields.mapping(given, "json_schema", at)
    reading.set_aside(given, _FORMAT, at)
    request.output = read_output(fields.string(given, "type", at), spec, (at, "json_schema") if spec else at, reading)


def _read_extra_body(payload: Json, request: Request, reading: Reading) -> None:
    """Gemini's own settings, as its OpenAI endpoint takes them. See https://ai.google.dev/gemini-api/docs/openai."""
    extra = fields.mapping(payload, "extra_body", ROOT)
    google, google_at = fields.mapping(extra, "google", "extra_body"), ("extra_body", "google")
    config, at = fields.mapping(google, "image_config", google_at), (google_at, "image_config")
    reading.set_aside(extra, _EXTRA_BODY, "extra_body")
    reading.set_aside(google, _GOOGLE, google_at)
    reading.set_aside(config, _IMAGE_CONFIG, at)
    if image := {name: value for key, name in _IMAGE_CONFIG_KEYS.items() if (value := fields.string(config, key, at))}:
        request.settings["image_config"] = Given(image, at)


_LAYOUT: Final = Layout(
    readers={
        **setting_readers(SETTING_KEYS | {"top_k": "top_k"}),
        **dict.fromkeys(reasoning.KEYS, reasoning.read_reasoning),
        **dict.fromkeys(tools_reader.CHOICE_KEYS, tools_reader.read_choice),
        "modalities": modalities_reader("modalities"),
        "max_tokens": _read_both_limits,
        "max_completion_tokens": _read_new_limit,
        "response_format": _read_format,
        "tools": tools_reader.read_tools,
        "web_search_options": read_search,
    },
    read_apart=("model", "messages", "stream", "stream_options", "functions", "extra_body", CACHE_CONTROL),
    codes={},
    defaults={},
)
