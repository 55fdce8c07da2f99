"""The service tier and the metadata of a request. The limits are those of botocore's model of the service."""

import re
from typing import Final

from ...core import fields
from ...core.conversion import Conversion
from ...core.paths import ROOT, Json
from ...ir.reading import Reading, Shape
from ...ir.request import FittedRequest, Given, Request
from ..common.settings import report_setting

_TIER: Final = Shape({"type"})
_TIERS: Final = {"default": "default", "flex": "flex", "priority": "priority", "fast": "priority"}
_WORD: Final = re.compile(r"[a-zA-Z0-9\s:_@$#=/+,.-]{0,256}", re.ASCII)
_MOST_METADATA: Final = 16


def read_tier(payload: Json, request: Request, reading: Reading) -> None:
    given = fields.mapping(payload, at := "serviceTier", ROOT)
    reading.set_aside(given, _TIER, at)
    if (tier := fields.string(given, "type", at)) in _TIERS:
        request.settings["service_tier"] = Given(tier, at)
    elif tier:  # reserved capacity is Bedrock's own
        reading.set_aside_key(at, ROOT)


def write_billing(request: FittedRequest, body: Json, job: Conversion) -> None:
    """Takes both out of the request's settings."""
    if (tier := request.settings.pop("service_tier", None)) is not None:
        if tier.value == "default" or (tier.value in _TIERS and request.rules.service_tiers):
            body["serviceTier"] = {"type": _TIERS[tier.value]}
        else:
            report_setting("service_tier", tier.value, tier.at, "is not one that this model has", job)
    if (metadata := request.settings.pop("metadata", None)) is not None:
        for key, value in metadata.value.items():
            is_legal = key and all(isinstance(word, str) and _WORD.fullmatch(word) for word in (key, value))
            if is_legal and len(body.setdefault("requestMetadata", {})) < _MOST_METADATA:
                body["requestMetadata"][key] = value
            else:
                job.report("unsupported_request_field", (metadata.at, str(key)), "metadata holds a few plain strings")
