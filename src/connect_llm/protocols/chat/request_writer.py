"""Writing a request."""

from typing import Any, Final

from ...core.conversion import Conversion
from ...core.options import profile_says
from ...core.paths import At, Json
from ...ir.parts import CacheMark, Call, File, MarkStyle, Part, Text
from ...ir.request import FittedRequest, Mode, OutputFormat, Round, Tool, ToolChoice
from ...ir.roles import ASSISTANT, USER
from ...models import ModelRules, Vendor
from ..common import settings
from ..common.marks import CACHE_CONTROL, CACHE_CONTROL_LIFETIMES, write_mark
from ..openai_common import request_writer as common
from ..openai_common.breakpoints import move_mark_inside, takes_breakpoint, write_breakpoint
from .content_writer import add_assistant_keys, write_call, write_file
from .hosted_tools import write_search
from .wire import SETTING_KEYS

_BREAKPOINT_LIFETIMES: Final = ("30m",)  # only Responses takes 12h
_MOST_CALLS: Final = 128  # in one message; OpenAI answers more with `array_above_max_length`
_MOST_STOPS: Final = 4  # `stop` in the openai SDK


def write_request(request: FittedRequest, job: Conversion) -> Json:
    if request.output is not None:
        common.ensure_json_word(request, job)
    body: Json = {"model": request.model, "messages": _write_messages(request, job)}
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


def _write_messages(request: FittedRequest, job: Conversion) -> list[Json]:
    messages: list[Json] = []
    rules = request.rules
    for turn in (*request.system, *request.turns):
        if isinstance(turn, Round):
            _add_round(turn, messages, rules, job)
        elif turn.role is ASSISTANT:
            messages.append(_write_assistant(turn.parts, "", rules, job))
        else:
            role = "user" if turn.role is USER else "system"
            messages.append({"role": role, "content": _write_content(turn.parts, rules, job)})
    return messages


def _write_assistant(parts: list[Part], empty_content: str | None, rules: ModelRules, job: Conversion) -> Json:
    """All but its calls. `empty_content` is its content if it has no text."""
    texts: list[Part] = []
    has_other_keys = False  # for reasoning, state or a refusal
    for part in parts:
        if type(part) is Text:
            if part.text:
                texts.append(part)
            if part.state is not None:
                has_other_keys = True
        elif type(part) is not Call:
            has_other_keys = True
    message: Json = {"role": "assistant", "content": _write_content(texts, rules, job) if texts else empty_content}
    if has_other_keys:
        add_assistant_keys(message, parts, False)  # a summary of reasoning is not history
    return message


def _add_round(round: Round, messages: list[Json], rules: ModelRules, job: Conversion) -> None:
    """A message with the calls, and one for each result. Too many calls make another round."""
    message = _write_assistant(round.message.parts, None, rules, job)
    calls: list[Json] = []
    message["tool_calls"] = calls
    messages.append(message)
    for index, call in enumerate(round.calls):
        if len(calls) == _MOST_CALLS:
            calls = []
            messages.append({"role": "assistant", "content": None, "tool_calls": calls})
        calls.append(write_call(call))
        result = round.results[index]
        if result.cache is not None:
            move_mark_inside(result, rules, job)
        content = result.content if isinstance(result.content, str) else _write_content(result.content, rules, job)
        messages.append({"role": "tool", "tool_call_id": call.id, "content": content})


def _write_content(parts: list[Part], rules: ModelRules, job: Conversion) -> str | list[Json]:
    """A lone text is a string, which every compatible server takes."""
    if not parts:
        return ""
    if len(parts) == 1:
        only = parts[0]
        if type(only) is Text and (only.cache is None or not _takes_mark(only.cache, rules, job)):
            return only.text
    return [_write_part(part, rules, job) for part in parts if isinstance(part, (Text, File))]


def _write_part(part: Text | File, rules: ModelRules, job: Conversion) -> Json:
    item = {"type": "text", "text": part.text} if isinstance(part, Text) else write_file(part)
    mark = part.cache
    if mark is not None and _takes_mark(mark, rules, job):
        if takes_breakpoint(mark, rules, job):
            write_breakpoint(mark, item, _BREAKPOINT_LIFETIMES, job)
        else:
            write_mark(mark, item, CACHE_CONTROL, CACHE_CONTROL_LIFETIMES, job)
    return item


def _takes_mark(mark: CacheMark, rules: ModelRules, job: Conversion) -> bool:
    """Only a server that fronts Claude knows `cache_control`; others may refuse it."""
    if job.options.provider_profile is None or mark.style is MarkStyle.BREAKPOINT:
        return takes_breakpoint(mark, rules, job)
    return profile_says(job.options, "keeps_cache_control")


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
