"""Writing a request."""

from collections.abc import Sequence

from ...core.conversion import Conversion
from ...core.paths import Json
from ...ir.parts import Call, File, Part, Refusal, Text, Thought
from ...ir.request import ASSISTANT, Message, Request, Tool, ToolChoice, WebSearch
from ...passes.media import name_of
from ..common import web_search
from ..common.marks import BREAKPOINT, write_mark
from ..common.settings import clamp_setting, only_limit, write_settings
from ..openai_common import request_encode as common
from .content_encode import encode_call, encode_message, encode_thought
from .wire import LOGPROBS, SETTING_KEYS

_KEYS = {name: key for key, name in SETTING_KEYS.items()}


def encode_request(request: Request, job: Conversion) -> Json:
    body: Json = {"model": request.model}
    if request.output:
        common.ensure_json_word(request, job)
    messages = request.messages
    if request.system and _needs_system_in_input(request):
        messages = [*request.system, *messages]
    elif request.system:
        texts = [part.text for message in request.system for part in message.parts if isinstance(part, Text)]
        body["instructions"] = "\n".join(texts)
    body["input"] = _encode_items(messages, job)
    if request.tools or request.web_search:
        body["tools"] = [_encode_tool(tool) for tool in request.tools]
        if request.web_search:
            body["tools"].insert(request.web_search.position, _encode_search(request.web_search, job))
        if request.choice:
            body["tool_choice"] = _encode_choice(request.choice)
    if request.output and request.output.schema is None:
        body["text"] = {"format": {"type": "json_object"}}
    elif request.output:
        body["text"] = {"format": {"type": "json_schema", **common.output_spec(request.output)}}
    body["store"] = False
    if request.settings:
        if not only_limit(request.settings, 16):
            _fit_settings(request, body, job)
        write_settings(request.settings, _KEYS, body, job)
    if request.stream:
        body["stream"] = True
    return body


def _needs_system_in_input(request: Request) -> bool:
    """`instructions` can hold no cache mark, and JSON mode does not look for its word there."""
    if request.output and request.output.schema is None and not common.says_json(request.messages):
        return True
    for message in request.system:
        for part in message.parts:
            if isinstance(part, Text) and part.cache is not None and part.cache.field == BREAKPOINT:
                return True
    return False


def _fit_settings(request: Request, body: Json, job: Conversion) -> None:
    settings = request.settings
    common.fit_settings(request, job)
    clamp_setting(settings, "max_tokens", 16, None, job)
    if "verbosity" in settings:
        body.setdefault("text", {})["verbosity"] = settings.pop("verbosity")[0]
    if settings.pop("logprobs", None):
        body["include"] = [LOGPROBS]


def _encode_items(messages: Sequence[Message], job: Conversion) -> list[Json]:
    items: list[Json] = []
    for message in messages:
        if message.role is not ASSISTANT:
            parts = message.parts
            if len(parts) == 1 and type(text := parts[0]) is Text and text.cache is None:
                content = [{"type": "input_text", "text": text.text}]
            else:
                content = _encode_input(parts, job)
            items.append({"type": "message", "role": message.role, "content": content})
            continue
        _encode_turn(message.parts, items)
        for call in message.calls:
            result = call.result
            assert result is not None
            output = result.content if isinstance(result.content, str) else _encode_input(result.content, job)
            kind = "function_call_output" if call.origin is None else "custom_tool_call_output"
            items.append({"type": kind, "call_id": call.id, "output": output})
    return items


def _encode_turn(parts: list[Part], items: list[Json]) -> None:
    """Some servers allow nothing between calls and their outputs, so text after a call moves ahead of the calls.

    Reasoning stays with the item that follows it.
    """
    content: list[Json] | None = None
    calls: list[Json] = []
    thoughts: list[Json] = []
    for part in parts:
        if type(part) is Call:
            if thoughts:
                calls += thoughts
                thoughts, content = [], None
            calls.append(encode_call(part))
        elif type(part) is Text or type(part) is Refusal:
            if type(part) is Text:
                encoded, phase = {"type": "output_text", "text": part.text, "annotations": []}, part.state
            else:
                encoded, phase = {"type": "refusal", "refusal": part.text}, None
            if content is None or phase is not None or thoughts:
                items += thoughts
                thoughts, content = [], []
                items.append(encode_message(content, phase))
            content.append(encoded)
        elif isinstance(part, Thought):
            thoughts.append(encode_thought(part, part.summary))
    items += calls


def _encode_input(parts: list[Part], job: Conversion) -> list[Json]:
    content = []
    for part in parts:
        assert isinstance(part, (Text, File))
        content.append({"type": "input_text", "text": part.text} if isinstance(part, Text) else _encode_file(part))
        if part.cache is not None and part.cache.field == BREAKPOINT:
            write_mark(part.cache, content[-1], BREAKPOINT, job)
    return content


def _encode_file(file: File) -> Json:
    if file.kind == "image":
        source = {"file_id": file.file_id} if file.file_id else {"image_url": file.as_url()}
        return {"type": "input_image", **source, "detail": file.detail or "auto"}
    if file.file_id:
        return {"type": "input_file", "file_id": file.file_id}
    if file.url:
        return {"type": "input_file", "file_url": file.url}
    return {"type": "input_file", "filename": name_of(file), "file_data": file.as_url()}


def _encode_tool(tool: Tool) -> Json:
    encoded: Json
    if tool.origin is None:  # left out, `strict` would be true
        encoded = {
            "type": "function",
            "name": tool.name,
            "description": tool.description,
            "parameters": tool.schema,
            "strict": tool.strict,
        }
    else:
        encoded = {"type": "custom", "name": tool.name, "description": tool.description}
        if tool.grammar:
            encoded["format"] = {"type": "grammar", "syntax": tool.grammar[0], "definition": tool.grammar[1]}
    if not tool.description:
        del encoded["description"]
    return encoded


def _encode_choice(choice: ToolChoice) -> str | Json:
    tools = [{"type": key.kind, "name": key.name} for key in choice.allowed]
    if not tools or choice.mode == "none":
        return choice.mode
    return tools[0] if choice.named else {"type": "allowed_tools", "mode": choice.mode, "tools": tools}


def _encode_search(search: WebSearch, job: Conversion) -> Json:
    encoded = web_search.hosts_encoding(search, job)
    if encoded is not None:
        return encoded
    options = web_search.take_options(search, (web_search.ALLOWED, web_search.LOCATION, web_search.CONTEXT_SIZE), job)
    if "allowed_domains" in options:
        options["filters"] = {"allowed_domains": options.pop("allowed_domains")}
    if "user_location" in options:
        options["user_location"] = {"type": "approximate", **options["user_location"]}
    return {"type": "web_search", **options}
