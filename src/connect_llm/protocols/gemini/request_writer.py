"""Writing a request."""

from typing import Final

from ...core.conversion import Conversion
from ...core.paths import Json
from ...ir.parts import SIGNATURE, Call, File, State, Text
from ...ir.request import FittedRequest, OutputFormat, Result, Round
from ...ir.roles import ASSISTANT
from ..common import settings
from ..google_common import accepted
from ..google_common.labels import write_labels
from ..google_common.signatures import placeholder_for
from .content_writer import write_file, write_part
from .tiers import write_tier
from .tools_writer import write_tools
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


def write_request(request: FittedRequest, job: Conversion) -> Json:
    body: Json = {"contents": _write_contents(request, job)}
    if request.system:
        parts = [write_part(part) for message in request.system for part in message.parts]
        body["systemInstruction"] = {"parts": parts}
    if request.tools or request.hosted:
        write_tools(request, body, job)
    if request.settings:
        write_tier(request, body, job)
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
