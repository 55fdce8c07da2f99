"""The service tier, which stands at the top of a request. The IR has OpenAI's names for the tiers."""

from typing import Final

from ...core import fields
from ...core.conversion import Conversion
from ...core.paths import ROOT, Json
from ...ir.reading import Reading
from ...ir.request import FittedRequest, Given, Request
from ..common.settings import report_setting

_TIERS: Final = {"default": "standard", "flex": "flex", "priority": "priority", "fast": "priority"}
_TIER_NAMES: Final = {"standard": "default", "unspecified": "auto"}


def read_tier(key: str, payload: Json, request: Request, reading: Reading) -> None:
    if tier := fields.string(payload, key, ROOT).lower().removeprefix("service_tier_"):
        request.settings["service_tier"] = Given(_TIER_NAMES.get(tier, tier), key)


def write_tier(request: FittedRequest, body: Json, job: Conversion) -> None:
    """Takes it out of the request's settings."""
    if (tier := request.settings.pop("service_tier", None)) is not None:
        if tier.value in _TIERS:
            body["serviceTier"] = _TIERS[tier.value]
        else:
            report_setting("service_tier", tier.value, tier.at, "is not one that the target has", job)
