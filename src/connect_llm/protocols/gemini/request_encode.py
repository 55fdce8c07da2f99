"""Writing a request."""

from ...core.conversion import Conversion
from ...core.paths import Json
from ...ir.parts import SIGNATURE, Call, File, State, Text
from ...ir.request import ASSISTANT, Request, Tool, ToolChoice, WebSearch
from ...models import PLACEHOLDER_SIGNATURE, gemini_model
from ..common import web_search
from ..common.settings import (
    clamp_setting,
    drop_idle_top_logprobs,
    fit_stop_sequences,
    only_limit,
    write_settings,
)
from .content_encode import encode_file, encode_part
from .wire import SETTING_KEYS

_KEYS = {name: key for key, name in SETTING_KEYS.items()}
_PLACEHOLDER = State(SIGNATURE, PLACEHOLDER_SIGNATURE)
_HARMS = ("HARASSMENT", "HATE_SPEECH", "SEXUALLY_EXPLICIT", "DANGEROUS_CONTENT")


def encode_request(request: Request, job: Conversion) -> Json:
    options = job.options
    body: Json = {"contents": _encode_contents(request, needs_placeholder(request.family, job))}
    if request.system:
        body["systemInstruction"] = {
            "parts": [encode_part(part) for message in request.system for part in message.parts]
        }
    if request.tools:
        body["tools"] = [{"functionDeclarations": [_encode_tool(tool) for tool in request.tools]}]
        if request.choice:
            body["toolConfig"] = {"functionCallingConfig": _encode_choice(request.choice)}
    if request.web_search and not (request.choice and request.choice.mode == "none"):  # no choice governs it here
        _add_search(request.web_search, request, body, job)
    config: Json = {}
    if request.settings:
        if not only_limit(request.settings, 1):
            _fit_settings(request, job)
        write_settings(request.settings, _KEYS, config, job)
    if request.output:
        config["responseMimeType"] = "application/json"
        if request.output.schema is not None:
            config["responseJsonSchema"] = request.output.described_schema()
    if options.gemini_supports_images and options.gemini_supports_images(request.model):
        config["responseModalities"] = ["TEXT", "IMAGE"]
    if config:
        body["generationConfig"] = config
    if options.gemini_safety_setting:
        thresholds = ((name := f"HARM_CATEGORY_{harm}", options.gemini_safety_setting(name)) for harm in _HARMS)
        if safety := [
            {"category": category, "threshold": threshold} for category, threshold in thresholds if threshold
        ]:
            body["safetySettings"] = safety
    return body


def needs_placeholder(family: str, job: Conversion) -> bool:
    chosen = job.options.gemini_function_call_thought_signature
    return gemini_model(family).checks_signatures if chosen is None else chosen


def _fit_settings(request: Request, job: Conversion) -> None:
    settings = request.settings
    if not request.tools:
        settings.pop("parallel_calls", None)
    clamp_setting(settings, "temperature", 0, 2, job)
    clamp_setting(settings, "max_tokens", 1, None, job)
    fit_stop_sequences(settings, 5, True, job)
    drop_idle_top_logprobs(settings, job)


def _encode_contents(request: Request, placeholder: bool) -> list[Json]:
    """Neighbours of one role are merged, but results share their content with nothing else."""
    contents: list[Json] = []
    role = ""
    for message in request.messages:
        calls = message.calls
        if placeholder and calls and calls[0].state is None:  # only the first call of a step is ever signed
            calls[0].state = _PLACEHOLDER
        parts = list(map(encode_part, message.parts))
        if message.role is role:
            contents[-1]["parts"] += parts
        else:
            role = message.role
            contents.append({"role": "model" if role is ASSISTANT else "user", "parts": parts})
        if calls:
            role = ""
            contents.append({"role": "user", "parts": list(map(_encode_result, calls))})
    return contents


def _encode_result(call: Call) -> Json:
    """The text stays unparsed: as an object, a `$ref` key in it would be read as a link to media."""
    result = call.result
    assert result is not None
    content, files = result.content, None
    if not isinstance(content, str):
        files = [encode_file(part) for part in content if isinstance(part, File)]
        content = "\n".join([part.text for part in content if isinstance(part, Text)])
    reply: Json = {"id": call.id, "name": call.name, "response": {"error" if result.is_error else "output": content}}
    if not call.id:
        del reply["id"]
    if files:
        reply["parts"] = files
    return {"functionResponse": reply}


def _encode_tool(tool: Tool) -> Json:
    encoded = {"name": tool.name, "description": tool.description, "parametersJsonSchema": tool.schema}
    if not tool.description:
        del encoded["description"]
    return encoded


def _encode_choice(choice: ToolChoice) -> Json:
    if choice.mode == "none" or not choice.allowed:
        return {"mode": {"auto": "AUTO", "none": "NONE", "required": "ANY"}[choice.mode]}
    names = [key.name for key in choice.allowed]
    return {"mode": "ANY" if choice.mode == "required" else "VALIDATED", "allowedFunctionNames": names}


def _add_search(search: WebSearch, request: Request, body: Json, job: Conversion) -> None:
    encoded, model = web_search.hosts_encoding(search, job), gemini_model(request.family)
    if encoded is None:
        if request.tools and not model.search_with_functions:
            job.report("hosted_tool_omitted", search.at, "this model cannot have web search beside functions")
            return
        web_search.take_options(search, (), job)
        encoded = {"googleSearch": {}}
        if request.tools and model.levels is not None:  # the two together are refused without it
            body.setdefault("toolConfig", {})["includeServerSideToolInvocations"] = True
    body.setdefault("tools", []).append(encoded)
