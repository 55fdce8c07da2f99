"""The flow of a request: decode, passes, encode, profile, loss policy."""

from collections.abc import Sequence
from dataclasses import replace

from .core import fields
from .core.adaptation import Adaptation
from .core.context import NO_NOTES, ConversionContext, Notes
from .core.conversion import Conversion
from .core.diagnostics import Severity
from .core.errors import ConversionError, invalid, wrong_type
from .core.options import LossPolicy
from .core.paths import ROOT, At, Json
from .core.reasoning import Intent
from .core.result import ConversionResult, diagnostics_of, new_result
from .ir.request import Request
from .passes.effort import NO_INTENT, Controls
from .passes.request import fit_request, report_unwritten_marks
from .routes import Pair


def convert(pair: Pair, payload: object, job: Conversion) -> ConversionResult:
    job.context._notes = NO_NOTES
    body = job.load(payload)
    if pair.reader is pair.writer:
        return _copy(pair, body, job)
    intent, at = _intent(pair.reader.read_reasoning(body, job), job)
    model, client_model = _models(pair, body, job)
    request, body, notes = _hop(pair, body, model, client_model, job)
    _render_reasoning(pair, body, request, intent, at, job)
    return _finish(body, intent, request.stream, notes, job)


def convert_via(hops: Sequence[Pair], payload: object, job: Conversion) -> ConversionResult:
    """What a format on the way would garble rides beside the body: the intent, the model and the stream flag."""
    job.context._notes = NO_NOTES
    route, body = job.route, job.load(payload)
    intent, at = _intent(hops[0].reader.read_reasoning(body, job), job)
    model, client_model = _models(hops[0], body, job)
    job.route = hops[0].route
    request, body, notes = _hop(hops[0], body, model, client_model, job)
    for pair in hops[1:]:
        job.route, job.marks, job.parsed = pair.route, [], True
        request, body, later = _hop(pair, body, model, client_model, job, request.stream)
        restored = {name: notes.tools.get(key.name, key) for name, key in later.tools.items()}
        notes = replace(notes, tools={**notes.tools, **restored})
    _render_reasoning(hops[-1], body, request, intent, at, job)
    job.route = replace(route, steps=tuple(pair.route.steps[0] for pair in hops))
    return _finish(body, intent, request.stream, notes, job)


def peek(pair: Pair, payload: object) -> tuple[str, bool]:
    job = Conversion(pair.route, ConversionContext(), None, False)
    body = job.load(payload)
    return _models(pair, body, job)[1], bool(fields.boolean(body, "stream", ROOT))


def _models(pair: Pair, body: Json, job: Conversion) -> tuple[str, str]:
    """The model to ask the upstream for, and the one that the client asked for."""
    asked = body.get("model")
    if not isinstance(asked, str):
        asked = fields.string(body, "model", ROOT)
    if not pair.reader.model_in_body:
        asked = asked.removeprefix("models/")
    model = job.context.upstream_model or asked
    if not model and (pair.writer.model_in_body or pair.reader is not pair.writer):
        raise invalid("model", "the request names no model, and the context has no upstream_model")
    return model, asked


def _intent(requested: tuple[Intent, At], job: Conversion) -> tuple[Intent, At]:
    (intent, at), preset = requested, job.context.reasoning
    if preset is None or preset.empty:
        return requested
    if not intent.empty and intent != preset:
        job.report("reasoning_overridden", at, "the context's reasoning intent replaced the request's")
    return preset, at


def _hop(
    pair: Pair,
    body: Json,
    model: str,
    client_model: str,
    job: Conversion,
    stream: bool | None = None,
) -> tuple[Request, Json, Notes]:
    context = job.context
    request, wants_usage = pair.reader.decode_request(body, job), pair.reader.wants_usage(body)
    request.model, request.family = model, context.model_family or model
    if context.upstream_stream is not None:
        request.stream = context.upstream_stream
    elif stream is not None:
        request.stream = stream
    traits = pair.writer.request_traits(request.family)
    tools, call_ids = fit_request(request, traits, pair.reader.file_ids, job)
    body = pair.writer.encode_request(request, job)
    if job.marks:
        report_unwritten_marks(job)
    return request, body, Notes(client_model, wants_usage, tools, call_ids)


def _render_reasoning(pair: Pair, body: Json, request: Request, intent: Intent, at: At, job: Conversion) -> None:
    if _profile_renders_reasoning(job):
        intent = NO_INTENT
    controls = Controls(intent, at, request.family, request.settings, "max_tokens" in request.settings)
    pair.writer.write_reasoning(body, controls, job)


def _profile_renders_reasoning(job: Conversion) -> bool:
    profile = job.options.provider_profile
    return profile is not None and getattr(profile, "renders_reasoning", False)


def _copy(pair: Pair, given: Json, job: Conversion) -> ConversionResult:
    protocol, context = pair.reader, job.context
    model, client_model = _models(pair, given, job)
    if not any(isinstance(given.get(key), (list, str, dict)) for key in protocol.history_keys):
        raise wrong_type(protocol.history_keys[0], "the conversation", given.get(protocol.history_keys[0]))
    body, notes = job.own(given, ROOT), Notes(client_model, protocol.wants_usage(given), {}, frozenset())
    if context.upstream_model and (protocol.model_in_body or "model" in body):
        body["model"] = model
    family, intent = context.model_family or model, NO_INTENT
    protocol.adjust_request(body, family, job)
    if context.reasoning is not None or job.options.provider_profile is not None:
        unheard = Conversion(job.route, context, None, False)  # the controls stay, so nothing about them is lost
        intent, at = _intent(protocol.read_reasoning(body, unheard), job)
        if intent is context.reasoning and not _profile_renders_reasoning(job):
            protocol.clear_reasoning(body)
            protocol.write_reasoning(body, Controls(intent, at, family, {}), job)
    stream = body.get("stream") is True if context.upstream_stream is None else context.upstream_stream
    return _finish(body, intent, stream, notes, job)


def _finish(body: Json, intent: Intent, stream: bool, notes: Notes, job: Conversion) -> ConversionResult:
    options, context = job.options, job.context
    if context.extra_body:
        _merge(body, job.detach(context.extra_body, "extra_body"))
    profile = options.provider_profile
    if profile is not None:
        getattr(profile, "adapt", profile)(body, Adaptation(job, intent))  # type: ignore[operator]
    if job.losses and options.tool_loss_policy is not LossPolicy.ALLOW:
        _enforce(options.tool_loss_policy, job)
    context._notes = notes
    return new_result(body, job.snapshot(stream))


def _merge(body: Json, extra: Json) -> None:
    for key, value in extra.items():
        if isinstance(value, dict) and isinstance(body.get(key), dict):
            _merge(body[key], value)
        else:
            body[key] = value


def _enforce(policy: LossPolicy, job: Conversion) -> None:
    policy = LossPolicy(policy.lower())
    severities = {LossPolicy.SAFE: [Severity.ERROR], LossPolicy.STRICT: list(Severity)}.get(policy, [])
    refused = [diagnostic for diagnostic in diagnostics_of(job.losses) if diagnostic.severity in severities]
    if refused:
        listed = "; ".join(f"{d.code} at {d.path}: {d.message}" for d in refused[:10])
        raise ConversionError(f"the {policy.name} policy refuses this request: {listed}", refused, path=refused[0].path)
