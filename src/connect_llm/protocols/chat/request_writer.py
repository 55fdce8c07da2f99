"""Writing a request: its tools and settings. The conversation has a module of its own."""

from typing import Any, Final

from ...core.conversion import Conversion
from ...core.options import profile_says
from ...core.paths import At, Json
from ...ir.request import FittedRequest, Mode, OutputFormat, Tool, ToolChoice
from ...models import Vendor
from ..common import settings
from ..openai_common import request_writer as common
from .hosted_tools import write_search
from .messages_writer import write_messages
from .wire import SETTING_KEYS

_MOST_STOPS: Final = 4  # `stop` in the openai SDK


def write_request(request: FittedRequest, job: Conversion) -> Json:
    if request.output is not None:
        common.ensure_json_word(request, job)
    body: Json = {"model": request.model, "messages": write_messages(request, job)}
    if request.tools:
        body["tools"] = _write_tools(request.tools)
        if request.choice is not None:
            body["tool_choice"] = _write_choice(request.choice)
    if request.hosted:
        body["web_search_options"] = write_search(request.hosted[0])
    if request.output is not None:
        body["response_format"] = _write_output(request.output)
    if request.limit is not None:
        body["max_completion_tokens"] = request.limit
    if request.settings:
        settings.write_settings(request, OUTLETS, body, job)
    if request.stream:
        body["stream"], body["stream_options"] = True, {"include_usage": True}
    return body


def _fit_stop(given: Any, at: At, request: FittedRequest, job: Conversion) -> Any:
    return given if profile_says(job.options, "fits_stops") else given[:_MOST_STOPS]


def _fit_image_config(config: Json, at: At, request: FittedRequest, job: Conversion) -> Json | None:
    if request.rules.vendor is not Vendor.OPENAI:
        return config
    settings.report_setting("image_config", config, at, "is for servers that front Gemini; OpenAI refuses it", job)
    return None


def _fit_cache_options(options: Json, at: At, request: FittedRequest, job: Conversion) -> Json:
    """Chat has fewer of these than Responses: the mode, and one lifetime."""
    for key in [key for key in options if key != "mode" and (key, options[key]) != ("ttl", "30m")]:
        del options[key]
        job.report_key("prompt_cache_control_omitted", at, key)
    return options


def _fit_metadata(metadata: Json, at: At, request: FittedRequest, job: Conversion) -> object:
    if "store" in request.settings and request.settings["store"].value:
        return common.SETTING_FITS["metadata"](metadata, at, request, job)
    settings.report_setting("metadata", metadata, at, "is refused unless the answer is stored", job)
    return None


_FITS: Final[dict[str, settings.Fit]] = {
    "stop": _fit_stop,
    "choices": settings.choices(128, streamed=128),
    "seed": settings.signed_bits(64),
    "presence_penalty": settings.penalty_range,
    "frequency_penalty": settings.penalty_range,
    "top_logprobs": settings.beside_logprobs,
    "metadata": _fit_metadata,
    "image_config": _fit_image_config,
    "cache_options": _fit_cache_options,
}
OUTLETS: Final = settings.setting_outlets(
    SETTING_KEYS | {"top_k": "top_k", "modalities": "modalities"}, **common.SETTING_FITS | _FITS
)


def _write_output(output: OutputFormat) -> Json:
    if output.schema is None:
        return {"type": "json_object"}
    return {"type": "json_schema", "json_schema": common.output_spec(output)}


def _write_tools(tools: list[Tool]) -> list[Json]:
    written = []
    for tool in tools:
        function: Json = {"name": tool.name, "description": tool.description, "parameters": tool.schema}
        if not tool.description:
            del function["description"]
        if tool.strict:
            function["strict"] = True
        written.append({"type": "function", "function": function})
    return written


def _write_choice(choice: ToolChoice) -> str | Json:
    mode = common.MODE_WORDS[choice.mode]
    tools = [{"type": "function", "function": {"name": key.name}} for key in choice.allowed]
    if not tools or choice.mode is Mode.NONE:
        return mode
    return tools[0] if choice.named else {"type": "allowed_tools", "allowed_tools": {"mode": mode, "tools": tools}}
