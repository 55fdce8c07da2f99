"""Writing a request."""

from ...core.conversion import CacheMark, Conversion
from ...core.paths import Json
from ...ir.parts import File, Part, Refusal, Text, Thought
from ...ir.request import ASSISTANT, Message, Request, Tool, ToolChoice, WebSearch
from ...models import openai_model
from ..common import web_search
from ..common.marks import BREAKPOINT, write_mark
from ..common.settings import (
    clamp_setting,
    drop_idle_top_logprobs,
    drop_setting,
    fit_stop_sequences,
    only_limit,
    write_settings,
)
from ..openai_common import request_encode as common
from .content_encode import encode_call, encode_file, encode_signature
from .details import entries_of
from .wire import SETTING_KEYS

_KEYS = {name: key for key, name in SETTING_KEYS.items()}


def encode_request(request: Request, job: Conversion) -> Json:
    if request.output:
        common.ensure_json_word(request, job)
    body: Json = {"model": request.model, "messages": _encode_messages(request, job)}
    if request.tools:
        body["tools"] = [_encode_tool(tool) for tool in request.tools]
        if request.choice:
            body["tool_choice"] = _encode_choice(request.choice)
    if request.web_search and not (request.choice and request.choice.mode == "none"):  # no choice governs it here
        body["web_search_options"] = _encode_search(request.web_search, job)
    if request.output and request.output.schema is None:
        body["response_format"] = {"type": "json_object"}
    elif request.output:
        body["response_format"] = {"type": "json_schema", "json_schema": common.output_spec(request.output)}
    if request.settings:
        if not only_limit(request.settings, 1):
            _fit_settings(request, job)
        write_settings(request.settings, _KEYS, body, job)
    if request.stream:
        body["stream"], body["stream_options"] = True, {"include_usage": True}
    return body


def _fit_settings(request: Request, job: Conversion) -> None:
    settings = request.settings
    common.fit_settings(request, job)
    clamp_setting(settings, "max_tokens", 1, None, job)
    if "stop" in settings:
        fit_stop_sequences(settings, 4, True, job)
        if not openai_model(request.family).stop:
            drop_setting(settings, "stop", "is refused by this model", job)
    drop_idle_top_logprobs(settings, job)
    if "image_config" in settings and openai_model(request.family).reasons is not None:
        drop_setting(settings, "image_config", "is for servers that front Gemini; OpenAI refuses it", job)
    if "cache_options" in settings:
        options, at = settings["cache_options"]
        for key in [key for key in options if key != "mode" and (key, options[key]) != ("ttl", "30m")]:
            del options[key]
            job.drop_field(at, key, "prompt_cache_control_omitted")


def _encode_messages(request: Request, job: Conversion) -> list[Json]:
    messages: list[Json] = [
        {"role": "system", "content": _encode_content(message.parts, job)} for message in request.system
    ]
    for message in request.messages:
        if message.role is not ASSISTANT:
            messages.append({"role": message.role, "content": _encode_content(message.parts, job)})
            continue
        messages.append(_encode_assistant(message, job))
        for call in message.calls:
            result = call.result
            assert result is not None
            content: object = result.content
            if type(content) is not str or result.cache is not None:
                content = _encode_content(result.parts, job)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": content})
    return messages


def _encode_assistant(message: Message, job: Conversion) -> Json:
    parts, calls = message.parts, message.calls
    encoded: Json = {"role": "assistant", "content": None}
    first = parts[0] if parts else None
    if len(parts) == len(calls) + 1 and type(first) is Text and first.cache is None and first.state is None:
        encoded["content"] = first.text
    elif len(parts) > len(calls) or not calls:
        texts: list[Part] = [part for part in parts if type(part) is Text and part.text]
        if texts or not calls:
            encoded["content"] = _encode_content(texts, job)
        if len(texts) + len(calls) < len(parts) or job.has_reasoning:
            _encode_reasoning_and_refusal(parts, encoded)
    if calls:
        encoded["tool_calls"] = items = []
        for call in calls:
            items.append(encode_call(call))
    return encoded


def _encode_reasoning_and_refusal(parts: list[Part], encoded: Json) -> None:
    texts: dict[str, list[str]] = {}
    for part in parts:
        if type(part) is Thought:
            if part.text and not part.summary:
                texts.setdefault("reasoning_content", []).append(part.text)
            if part.state is not None:
                encoded.setdefault("reasoning_details", []).extend(entries_of(part.state))
        elif type(part) is Refusal:
            texts.setdefault("refusal", []).append(part.text)
        elif type(part) is Text and part.state is not None:
            encoded["extra_content"] = encode_signature(part.state)
    for key, pieces in texts.items():
        encoded[key] = "".join(pieces)


def _encode_content(parts: list[Part], job: Conversion) -> str | list[Json]:
    """A lone text is a string, which every compatible server takes."""
    if len(parts) == 1 and type(parts[0]) is Text and not (parts[0].cache and _keeps(parts[0].cache, job)):
        return parts[0].text
    content = []
    for part in parts:
        assert isinstance(part, (Text, File))
        content.append({"type": "text", "text": part.text} if isinstance(part, Text) else encode_file(part))
        if part.cache and _keeps(part.cache, job):
            write_mark(part.cache, content[-1], part.cache.field, job)
    return content or ""


def _keeps(mark: CacheMark, job: Conversion) -> bool:
    """Only a server that fronts Claude knows `cache_control`; others may refuse it."""
    return mark.field == BREAKPOINT or getattr(job.options.provider_profile, "keeps_cache_control", False)


def _encode_tool(tool: Tool) -> Json:
    function: Json = {"name": tool.name, "description": tool.description, "parameters": tool.schema}
    if not tool.description:
        del function["description"]
    if tool.strict:
        function["strict"] = True
    return {"type": "function", "function": function}


def _encode_choice(choice: ToolChoice) -> str | Json:
    tools = [{"type": "function", "function": {"name": key.name}} for key in choice.allowed]
    if not tools or choice.mode == "none":
        return choice.mode
    return (
        tools[0] if choice.named else {"type": "allowed_tools", "allowed_tools": {"mode": choice.mode, "tools": tools}}
    )


def _encode_search(search: WebSearch, job: Conversion) -> Json:
    encoded = web_search.hosts_encoding(search, job)
    if encoded is None:
        encoded = web_search.take_options(search, (web_search.CONTEXT_SIZE, web_search.LOCATION), job)
        if "user_location" in encoded:
            encoded["user_location"] = {"type": "approximate", "approximate": encoded["user_location"]}
    return encoded
