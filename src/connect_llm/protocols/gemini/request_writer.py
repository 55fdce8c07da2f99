"""Writing a request."""

from typing import Final

from ...core.conversion import Conversion
from ...core.paths import ROOT, Json
from ...ir.parts import SIGNATURE, Call, File, State, Text
from ...ir.request import FittedRequest, Mode, OutputFormat, Result, Round, Tool, ToolChoice
from ...ir.roles import ASSISTANT
from ..common import settings
from ..google_common import accepted
from ..google_common.labels import write_labels
from ..google_common.signatures import placeholder_for
from .content_writer import write_file, write_part
from .hosted_tools import write_hosted
from .wire import SETTING_KEYS

OUTLETS: Final = settings.setting_outlets(
    SETTING_KEYS | {"responseModalities": "modalities"},
    modalities=lambda kinds, at, request, job: [kind.upper() for kind in kinds],
    **accepted.SETTING_FITS,
    top_k=settings.within(1, 2**31 - 1),
    choices=settings.choices(8, streamed=1),
    presence_penalty=settings.penalty_range,
    frequency_penalty=settings.penalty_range,
    top_logprobs=settings.beside_logprobs,
)
_TIERS: Final = {"default": "standard", "flex": "flex", "priority": "priority", "fast": "priority"}  # by OpenAI's name
_AUTO: Final = ToolChoice(Mode.AUTO, ROOT)


def write_request(request: FittedRequest, job: Conversion) -> Json:
    body: Json = {"contents": _write_contents(request, job)}
    if request.system:
        parts = [write_part(part) for message in request.system for part in message.parts]
        body["systemInstruction"] = {"parts": parts}
    if request.tools or request.hosted:
        _write_tools(request, body, job)
    if request.settings:
        _write_tier(request, body, job)
        write_labels(request, body, job)
        if "safety" in request.settings:
            body["safetySettings"] = request.settings.pop("safety").value
    if config := _write_config(request, job):
        body["generationConfig"] = config
    if job.options.gemini_safety_setting and (safety := accepted.safety_thresholds(job.options.gemini_safety_setting)):
        body["safetySettings"] = [{"category": harm, "threshold": threshold} for harm, threshold in safety.items()]
    return body


def _write_contents(request: FittedRequest, job: Conversion) -> list[Json]:
    """Neighbours of one role are merged. Results stay alone, as Gemini counts their parts against the calls."""
    contents: list[Json] = []
    parts: list[Json] = []  # of the last content
    open_role = ""  # and its role, if more may join it
    placeholder: State | None = None  # made for the first call that needs it, and then shared
    for turn in request.turns:
        message = turn.message if type(turn) is Round else turn
        if type(turn) is Round and (first := turn.calls[0]).state is None:
            placeholder = placeholder or _placeholder(first, request, job)
            first.state = placeholder
        role = "model" if message.role is ASSISTANT else "user"
        if role != open_role:
            open_role, parts = role, []
            contents.append({"role": role, "parts": parts})
        for part in message.parts:
            parts.append(write_part(part))
        if type(turn) is Round:
            contents.append({"role": "user", "parts": list(map(_write_result, turn.calls, turn.results))})
            open_role = ""
    return contents


def _placeholder(call: Call, request: FittedRequest, job: Conversion) -> State | None:
    placeholder = placeholder_for(call.at, request.rules, job)
    return State(SIGNATURE, placeholder, job.route.target) if placeholder else None


def _write_result(call: Call, result: Result) -> Json:
    """The text stays unparsed: as an object, a `$ref` key in it would be read as a link to media."""
    content, files = result.content, None
    if isinstance(content, str):
        text = content
    else:
        text = "\n".join([part.text for part in content if isinstance(part, Text)])
        files = [write_file(part) for part in content if isinstance(part, File)]
    reply: Json = {"id": call.id, "name": call.name, "response": {"error" if result.is_error else "output": text}}
    if not call.id:
        del reply["id"]
    if files:
        reply["parts"] = files
    return {"functionResponse": reply}


def _write_tools(request: FittedRequest, body: Json, job: Conversion) -> None:
    choice = request.choice
    if request.tools:
        body["tools"] = [{"functionDeclarations": list(map(_write_function, request.tools))}]
        # A hosted tool beside functions is refused without this flag, and the flag is refused in the mode AUTO.
        needs_flag = bool(request.hosted) and request.rules.search_needs_flag
        validated = accepted.is_strict(request, job) or needs_flag
        if choice is not None or validated:
            body["toolConfig"] = {"functionCallingConfig": _write_choice(choice or _AUTO, validated)}
        if needs_flag:
            body["toolConfig"]["includeServerSideToolInvocations"] = True
    if request.hosted:
        body.setdefault("tools", []).extend(map(write_hosted, request.hosted))


def _write_function(tool: Tool) -> Json:
    written = {"name": tool.name, "description": tool.description, "parametersJsonSchema": tool.schema}
    if not tool.description:
        del written["description"]
    return written


def _write_choice(choice: ToolChoice, validated: bool) -> Json:
    """A list of names is taken only in the modes ANY and VALIDATED."""
    if choice.mode is Mode.NONE:
        return {"mode": "NONE"}
    mode = "ANY" if choice.mode is Mode.REQUIRED else "VALIDATED" if validated or choice.allowed else "AUTO"
    names = [key.name for key in choice.allowed]
    return {"mode": mode, "allowedFunctionNames": names} if names else {"mode": mode}


def _write_tier(request: FittedRequest, body: Json, job: Conversion) -> None:
    """It stands at the top of the body, so it is taken out of the settings that go into the config."""
    if (tier := request.settings.pop("service_tier", None)) is not None:
        if tier.value in _TIERS:
            body["serviceTier"] = _TIERS[tier.value]
        else:
            settings.report_setting("service_tier", tier.value, tier.at, "is not one that the target has", job)


def _write_config(request: FittedRequest, job: Conversion) -> Json:
    config: Json = {} if request.limit is None else {"maxOutputTokens": request.limit}
    if request.settings:
        if not request.tools:  # then a limit on parallel calls says nothing, and its loss is none
            request.settings.pop("parallel_calls", None)
        settings.write_settings(request, OUTLETS, config, job)
    if request.output is not None and accepted.takes_output(request.output, request, job):
        _write_output(request.output, config)
    if job.options.gemini_supports_images and job.options.gemini_supports_images(request.model):
        config["responseModalities"] = ["TEXT", "IMAGE"]
    return config


def _write_output(output: OutputFormat, config: Json) -> None:
    config["responseMimeType"] = "application/json"
    if output.schema is not None:
        config["responseJsonSchema"] = output.described(output.schema)
