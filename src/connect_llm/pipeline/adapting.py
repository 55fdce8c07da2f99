"""The host's last word on a request: its extra body, its profile and its loss policy."""

from typing import Final

from ..core.adaptation import Adaptation
from ..core.conversion import Conversion
from ..core.diagnostics import Severity
from ..core.errors import ConversionError, misconfigured
from ..core.paths import Json
from ..core.reasoning import Intent
from ..core.result import ConversionResult
from ..ir.request import FittedRequest

_REFUSED: Final[dict[str, tuple[Severity, ...]]] = {"allow": (), "safe": (Severity.ERROR,), "strict": tuple(Severity)}


def adapt_request(body: Json, request: FittedRequest, intent: Intent, job: Conversion) -> ConversionResult:
    options, context = job.options, job.context
    if context.extra_body:
        _merge(body, job.values.detach(context.extra_body, "extra_body"))
    profile = options.provider_profile
    if profile is not None:
        adapt = getattr(profile, "adapt", profile)
        if not callable(adapt):
            raise misconfigured("Options.provider_profile", "a profile, such as ProviderProfile.named(name)")
        adapt(body, Adaptation(job, intent, request.rules, request.notes))
    if options.tool_loss_policy != "allow":  # also with no losses, so that the first request shows a misspelt policy
        _enforce(options.tool_loss_policy, job)
    context._notes = request.notes
    return job.result(body, request.stream, None)


def _merge(body: Json, extra: Json) -> None:
    for key, value in extra.items():
        if isinstance(value, dict) and isinstance(body.get(key), dict):
            _merge(body[key], value)
        else:
            body[key] = value


def _enforce(chosen: object, job: Conversion) -> None:
    policy = str(chosen).lower()
    if policy not in _REFUSED:
        raise misconfigured("Options.tool_loss_policy", "a LossPolicy")
    refused = [diagnostic for diagnostic in job.losses.diagnostics() if diagnostic.severity in _REFUSED[policy]]
    if refused:
        listed = "; ".join(f"{loss.code} at {loss.path}: {loss.message}" for loss in refused[:10])
        problem = f"the {policy.upper()} policy refuses this request: {listed}"
        raise ConversionError(problem, refused, path=refused[0].path)
