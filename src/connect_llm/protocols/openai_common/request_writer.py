"""Writing the parts of a request that both formats share."""

import re
from collections.abc import Iterable
from typing import Final

from ...core.conversion import Conversion
from ...core.options import profile_says
from ...core.paths import At, Json
from ...ir.parts import Text
from ...ir.request import FittedRequest, Message, Mode, OutputFormat, Turn, message_of
from ...ir.roles import SYSTEM
from ..common.refit import Refit
from ..common.settings import Fit, hashed_past, report_setting, top_logprobs_range, within

_JSON_WORD: Final = re.compile("json", re.IGNORECASE)
_ILLEGAL_IN_NAME: Final = re.compile(r"[^a-zA-Z0-9_-]")
_TIERS: Final = ("auto", "default", "flex", "scale", "priority", "fast")
_MOST_METADATA, _LONGEST_METADATA_KEY, _LONGEST_METADATA_VALUE = 16, 64, 512  # `metadata` in the openai SDK


def _fit_top_k(top_k: int, at: At, request: FittedRequest, job: Conversion) -> int | None:
    if profile_says(job.options, "takes_top_k"):
        return top_k
    report_setting("top_k", top_k, at, "has no equivalent in the target", job)
    return None


def _fit_tier(tier: str, at: At, request: FittedRequest, job: Conversion) -> str | None:
    if tier in _TIERS:
        return tier
    report_setting("service_tier", tier, at, "is not one that the target has", job)
    return None


def _fit_metadata(metadata: Json, at: At, request: FittedRequest, job: Conversion) -> Json | None:
    kept: Json = {}
    for key, value in metadata.items():
        fits = type(value) is str and len(value) <= _LONGEST_METADATA_VALUE and len(str(key)) <= _LONGEST_METADATA_KEY
        if fits and len(kept) < _MOST_METADATA:
            kept[key] = value
        else:
            job.report("unsupported_request_field", (at, str(key)), "metadata holds only a few short strings")
    return kept or None


def _fit_retention(retention: str, at: At, request: FittedRequest, job: Conversion) -> str | None:
    if retention == "24h" or request.rules.short_cache_retention:
        return retention
    report_setting("cache_retention", retention, at, "can only be 24h for this model", job)
    return None


MODE_WORDS: Final = {Mode.AUTO: "auto", Mode.NONE: "none", Mode.REQUIRED: "required"}
SETTING_FITS: Final[dict[str, Fit]] = {
    "cache_retention": _fit_retention,
    "metadata": _fit_metadata,
    "top_logprobs": top_logprobs_range,
    "temperature": within(0, 2),
    "top_k": _fit_top_k,
    "top_p": within(0, 1),
    "parallel_calls": lambda value, at, request, job: value if request.tools else None,  # it is refused without tools
    "service_tier": _fit_tier,
    **dict.fromkeys(("user", "safety_identifier", "cache_key"), hashed_past(64)),
}


def output_spec(output: OutputFormat) -> Json:
    name = _ILLEGAL_IN_NAME.sub("_", output.name[:64])
    spec: Json = {"name": name or "response", "schema": output.schema, "strict": bool(output.strict)}
    if output.description:
        spec["description"] = output.description
    return spec


def says_json(turns: Iterable[Turn]) -> bool:
    return any(type(part) is Text and _JSON_WORD.search(part.text) for turn in turns for part in message_of(turn).parts)


def ensure_json_word(request: FittedRequest, job: Conversion) -> None:
    """JSON mode is refused unless a message says "JSON". The word goes at the tail, to keep the prefix stable."""
    output = request.output
    if output and output.schema is None and not (says_json(request.system) or says_json(request.turns)):
        job.report("json_instruction_added", output.at, "JSON mode needs the word JSON, so a message was added")
        request.turns.append(Message(SYSTEM, [Text("Respond in JSON.")], output.at))


def refit_choice(body: Json, refit: Refit) -> None:
    """In a copied request, make a forced choice automatic if the model takes none."""
    at = "tool_choice"
    choice = body.get(at)
    if isinstance(choice, dict) and choice.get("type") == "allowed_tools":
        allowed = choice.get("allowed_tools", choice)  # Chat nests the mode and the list
        if isinstance(allowed, dict) and allowed.get("mode") == "required" and refit.must_unforce(at):
            allowed["mode"] = "auto"
    elif (isinstance(choice, dict) or choice in ("required", "any")) and refit.must_unforce(at):
        body[at] = "auto"
