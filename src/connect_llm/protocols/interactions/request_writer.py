"""Writing a request."""

from typing import Final

from ...core.conversion import Conversion
from ...core.paths import Json
from ...ir.parts import Call, File, Text, Thought
from ...ir.request import FittedRequest, Mode, OutputFormat, Result, Round, Tool
from ...ir.roles import ASSISTANT
from ..common import hosted, settings
from ..google_common import accepted
from ..google_common.labels import write_labels
from ..google_common.safety import PREFIX
from ..google_common.signatures import placeholder_for
from .content_writer import write_file, write_steps
from .wire import CONFIG, HOSTED_NAMES, SERVICE_TIERS, SETTING_KEYS

_OUTLETS: Final = settings.setting_outlets(SETTING_KEYS, **accepted.SETTING_FITS)
_TIERS: Final = {ours: theirs for theirs, ours in SERVICE_TIERS.items()}


def write_request(request: FittedRequest, job: Conversion) -> Json:
    store = request.settings.pop("store", None)  # Google stores by default, which this client did not ask for
    body: Json = {"model": request.model, "input": _write_input(request, job), "store": bool(store and store.value)}
    config: Json = {} if request.limit is None else {"max_output_tokens": request.limit}
    if request.system:
        texts = [part.text for message in request.system for part in message.parts if isinstance(part, Text)]
        body["system_instruction"] = "\n\n".join(texts)
    if request.tools or request.hosted:
        body["tools"] = list(map(_write_function, request.tools))
        hosted.insert_hosted(body["tools"], request, lambda tool: {"type": HOSTED_NAMES[tool.kind]})
    if request.tools and (choice := _write_choice(request, job)):  # a choice is refused with no function
        config["tool_choice"] = choice
    if request.settings:
        _write_settings(request, body, config, job)
    if request.output is not None and accepted.takes_output(request.output, request, job):
        body["response_format"] = _write_output(request.output)
    if config:
        body[CONFIG] = config
    if request.stream:
        body["stream"] = True
    _write_hosts_options(request, body, job)
    return body


def _write_input(request: FittedRequest, job: Conversion) -> list[Json]:
    steps: list[Json] = []
    placeholder = ""
    for turn in request.turns:
        if isinstance(turn, Round):
            if not _is_signed(turn):
                placeholder = placeholder or placeholder_for(turn.calls[0].at, request.rules, job)
                if placeholder:
                    steps.append({"type": "thought", "signature": placeholder})
            steps += write_steps(turn.message.parts, "model_output")
            steps += map(_write_result, turn.calls, turn.results)
        else:
            steps += write_steps(turn.parts, "model_output" if turn.role is ASSISTANT else "user_input")
    return steps


def _is_signed(round: Round) -> bool:
    """Whether a signature comes before the first call, or on it."""
    for part in round.message.parts:
        if type(part) is Thought or type(part) is Call:
            return part.state is not None
    return False


def _write_result(call: Call, result: Result) -> Json:
    """Google refuses a result that does not name its function. A list is only for media, as older models take none."""
    content = result.content
    step: Json = {"type": "function_result", "call_id": call.id, "name": call.name, "result": content}
    if not isinstance(content, str):
        text = "\n".join([part.text for part in content if isinstance(part, Text)])
        files = [write_file(part) for part in content if isinstance(part, File)]
        if files:
            step["result"] = [{"type": "text", "text": text}, *files] if text else files
        else:
            step["result"] = text
    if result.is_error:
        step["is_error"] = True
    return step


def _write_choice(request: FittedRequest, job: Conversion) -> Json | str:
    """Empty for none. A list of names, and a hosted tool beside functions, are refused in the mode `auto`."""
    choice, is_strict = request.choice, accepted.is_strict(request, job)
    if choice is None:
        return "validated" if is_strict or request.hosted else ""
    if choice.mode is Mode.NONE:
        return "none"
    if choice.mode is Mode.REQUIRED:
        mode = "any"
    else:
        mode = "validated" if is_strict or request.hosted or choice.allowed else "auto"
    return {"allowed_tools": {"mode": mode, "tools": [key.name for key in choice.allowed]}} if choice.allowed else mode


def _write_function(tool: Tool) -> Json:
    written = {"type": "function", "name": tool.name, "description": tool.description, "parameters": tool.schema}
    if not tool.description:
        del written["description"]
    return written


def _write_settings(request: FittedRequest, body: Json, config: Json, job: Conversion) -> None:
    given = request.settings
    if "service_tier" in given and given["service_tier"].value in _TIERS:
        body["service_tier"] = _TIERS[given.pop("service_tier").value]
    if not request.tools:  # then a limit on parallel calls says nothing, and its loss is none
        given.pop("parallel_calls", None)
    if "safety" in given:
        body["safety_settings"] = list(map(_write_safety, given.pop("safety").value))
    write_labels(request, body, job)
    settings.write_settings(request, _OUTLETS, config, job)


def _write_safety(setting: Json) -> Json:
    return {"type" if key == "category" else key: word.removeprefix(PREFIX).lower() for key, word in setting.items()}


def _write_output(output: OutputFormat) -> Json:
    written: Json = {"type": "text", "mime_type": "application/json"}
    if output.schema is not None:
        written["schema"] = output.described(output.schema)
    return written


def _write_hosts_options(request: FittedRequest, body: Json, job: Conversion) -> None:
    """They use generateContent's words, which are these in upper case."""
    options = job.options
    if options.gemini_supports_images and options.gemini_supports_images(request.model):
        body["response_modalities"] = ["text", "image"]
    if options.gemini_safety_setting and (thresholds := accepted.safety_thresholds(options.gemini_safety_setting)):
        body["safety_settings"] = [
            _write_safety({"category": harm, "threshold": threshold}) for harm, threshold in thresholds.items()
        ]
