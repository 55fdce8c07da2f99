"""Service tiers: https://platform.claude.com/docs/en/api/service-tiers. The IR has OpenAI's names for them."""

from typing import Final

from ...core import fields
from ...core.conversion import Conversion
from ...core.paths import ROOT, At, Json
from ...ir.reading import Reading
from ...ir.request import FittedRequest, Given, Request
from ..common.settings import report_setting

_STANDARD, _AUTO = "standard_only", "auto"  # `auto` uses priority capacity, if the account has any
_NEAREST: Final = {"default": _STANDARD, "flex": _STANDARD, "priority": _AUTO, "fast": _AUTO, "scale": _AUTO}


def read_tier(payload: Json, request: Request, reading: Reading) -> None:
    """Fast mode counts before the tier. OpenAI's is the tier `priority`."""
    tier, speed = fields.string(payload, "service_tier", ROOT), fields.string(payload, "speed", ROOT)
    if speed == "fast":
        request.settings["service_tier"] = Given("priority", "speed")
    elif speed not in ("", "standard"):
        reading.set_aside_key("speed", ROOT)
    if tier == _STANDARD and speed != "fast":
        request.settings["service_tier"] = Given("default", "service_tier")
    elif tier not in ("", _AUTO):
        reading.set_aside_key("service_tier", ROOT)


def fit_tier(tier: str, at: At, request: FittedRequest, job: Conversion) -> str | None:
    """We never ask for fast mode, which few models have."""
    if not request.rules.service_tiers or tier not in _NEAREST:
        if tier != "default":
            report_setting("service_tier", tier, at, "is not one that the target has", job)
        return None
    if tier != "default":
        job.report("parameter_adjusted", at, f"the service tier became {_NEAREST[tier]}, the nearest that Claude has")
    return _NEAREST[tier]
