"""The steps of a request: read, fit, write, the profile, the loss policy. In its own format it is copied instead."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from ..answer.unasked import wants_answer_only
from ..core import fields
from ..core.advice import SET_MODEL
from ..core.conversion import Conversion
from ..core.errors import invalid, wrong_type
from ..core.format import Format
from ..core.losses import Losses
from ..core.options import Options, profile_says
from ..core.paths import ROOT, Json
from ..core.reasoning import NO_INTENT, Intent
from ..core.result import ConversionResult
from ..ir import natives
from ..ir.notes import Notes
from ..ir.reading import Reading
from ..ir.request import AS_NAMED_MODEL, EXPECTED, UNWANTED, FittedRequest, Request
from ..ir.traits import RequestTraits
from ..models.names import LONGEST_NAME, Vendor
from ..profiles.profile import refuses_copy, traits_for
from ..protocols.base import WireProtocol
from ..protocols.common.refit import Refit
from ..reasoning.effort import host_intent, with_thoughts_to_show
from ..request.fit import fit_request, report_unwritten
from .adapting import adapt_request
from .mixed import read_mixed
from .other_model import must_be_rewritten, other_rules
from .registry import Pair, protocol_of
from .rewriting import put_back, take_vendor_fields


def convert_request(pair: Pair, payload: object, job: Conversion) -> ConversionResult:
    job.context._notes = None
    given = job.values.load(payload)
    notes, target = _first_notes(pair, given, job), pair.target
    if pair.source is target:
        return _convert_in_own_format(target, given, notes, job)
    request = _new_request(pair.source, notes, job)
    body = _fit_and_write(target, request, _read(pair.source, given, request, job), job)
    return adapt_request(body, request, _write_reasoning(target, body, request, job), job)


def _convert_in_own_format(protocol: WireProtocol, given: Json, notes: Notes, job: Conversion) -> ConversionResult:
    request, rules = _new_request(protocol, notes, job), other_rules(notes, job)
    if not (
        (protocol.mixing is not None and protocol.mixing.is_mixed(given))
        or refuses_copy(given, job)
        or (rules is not None and must_be_rewritten(protocol, given, rules, notes, job))
    ):
        return _copy(protocol, given, request, rules is not None, job)
    reading = _read(protocol, given, request, job)
    vendor_fields = take_vendor_fields(given, reading, job)
    body = _fit_and_write(protocol, request, reading, job)
    intent = _write_reasoning(protocol, body, request, job)
    put_back(vendor_fields, given, body, job)
    return adapt_request(body, request, intent, job)


def convert_request_via(hops: Sequence[Pair], payload: object, job: Conversion) -> ConversionResult:
    """A format on the way would garble the model, the stream flag and the intent, so those come from the first hop."""
    job.context._notes = None
    whole = replace(job.route, steps=tuple(pair.route.steps[0] for pair in hops))
    job.route = job.losses.route = hops[0].route
    body = job.values.load(payload)
    notes = _first_notes(hops[0], body, job)
    first = last = _new_request(hops[0].source, notes, job)
    body = _fit_and_write(hops[0].target, first, _read(hops[0].source, body, first, job), job)
    for pair in hops[1:]:
        job.route = job.losses.route = pair.route
        job.values.parsed = True  # the body is our own
        later = Notes(notes.asked_model, notes.wants_usage, notes.streams)
        later.edits = notes.edits
        last = _new_request(pair.source, later, job)
        body = _fit_and_write(pair.target, last, _read(pair.source, body, last, job), job)
        notes.edits = later.edits
        renamed = {name: notes.tools.get(tool.key.name, tool) for name, tool in later.tools.items()}
        notes.tools, notes.token_limit = {**notes.tools, **renamed}, later.token_limit
    last.intent, last.intent_at, last.thoughts = first.intent, first.intent_at, first.thoughts
    last.notes = notes
    intent = _write_reasoning(hops[-1].target, body, last, job)
    job.route = job.losses.route = whole
    return adapt_request(body, last, intent, job)


def peek(pair: Pair, payload: object) -> tuple[str, bool]:
    job = Conversion(pair.route, None)
    body = job.values.load(payload)
    return _first_notes(pair, body, job).asked_model, bool(fields.boolean(body, "stream", ROOT))


def _first_notes(pair: Pair, body: Json, job: Conversion) -> Notes:
    """What can be told of a request without reading its conversation."""
    source, context = pair.source, job.context
    asked = fields.string(body, source.model_key, ROOT)
    if not source.model_in_body:  # its SDKs write the model as it stands in the URL
        asked = asked.removeprefix("models/")
    if not (asked or context.upstream_model) and (pair.target.model_in_body or source is not pair.target):
        raise invalid(source.model_key, "the request names no model", SET_MODEL)
    stream = context.upstream_stream
    if stream is None and source.model_in_body and "stream" in body:
        stream = fields.boolean(body, "stream", ROOT)
    return Notes(asked, source.wants_usage is None or source.wants_usage(body), bool(stream))


def _new_request(source: WireProtocol, notes: Notes, job: Conversion) -> FittedRequest:
    model, target = job.context.upstream_model or notes.asked_model, job.route.target
    ruled_as = job.context.model_family or model
    if job.options.model_rules is None:
        traits = _built_in_traits(ruled_as[-LONGEST_NAME:], target)
    else:
        traits = protocol_of(target).request_traits(job.options.rules_for(ruled_as, target))
    return FittedRequest(source.reasoning_key, notes, model, traits)


@lru_cache(maxsize=512)
def _built_in_traits(model: str, target: Format) -> RequestTraits:
    return protocol_of(target).request_traits(Options().rules_for(model, target))


def _read(source: WireProtocol, given: Json, request: Request, job: Conversion) -> Reading:
    reading = Reading(source.format, False, request.notes, job.values, job.losses)
    if source.mixing is None:
        source.read_request(given, request, reading)
    else:
        read_mixed(source, source.mixing, given, request, reading)
    if not request.items and given.get(source.history_keys[0]) == [] and not any(map(given.get, source.history_keys)):
        raise invalid(source.history_keys[0], "the conversation is empty")
    if source.answer_traits.answer_first and source.format is not job.route.target:
        request.notes.answer_only = wants_answer_only(request, job)
    return reading


def _fit_and_write(target: WireProtocol, request: FittedRequest, reading: Reading, job: Conversion) -> Json:
    """The request in the target's format, with all but its reasoning controls."""
    if reading.aside:
        natives.settle(reading, job)
    request.marks = reading.marks
    if job.options.provider_profile is not None:
        request.traits = traits_for(request, job)
    fit_request(request, reading, job)
    body = target.write_request(request, job)
    if request.marks:
        report_unwritten(request.marks, job)
    return body


def _copy(
    protocol: WireProtocol, given: Json, request: FittedRequest, refits: bool, job: Conversion
) -> ConversionResult:
    """`refits` says that the host chose another model. Of `request`, only the reasoning controls are ever read in."""
    context, notes = job.context, request.notes
    if not any(isinstance(given.get(key), (list, str, dict)) for key in protocol.history_keys):
        raise wrong_type(protocol.history_keys[0], "the conversation", given.get(protocol.history_keys[0]))
    body = job.values.own(given, ROOT)
    if context.upstream_model and (protocol.model_in_body or protocol.model_key in body):
        body[protocol.model_key] = request.model
    if protocol.copying.fit_compaction is not None and request.model != notes.asked_model:
        notes.wants_summary = protocol.copying.fit_compaction(body, request.rules, job)
    protocol.copying.adjust_request(body, request.rules, job)
    if context.reasoning is not None or job.options.provider_profile is not None:
        # The controls stay in the body, so whatever reading them would report is no loss.
        protocol.read_reasoning(body, request, Reading(protocol.format, False, notes, job.values, Losses(job.route)))
        _settle_intent(request, job)
    has_preset = request.intent is context.reasoning
    profile_writes_controls = profile_says(job.options, "renders_reasoning")
    if refits and protocol.copying.refit_request is not None:
        bare = _new_request(protocol, notes, job)
        writes_controls = not (has_preset or profile_writes_controls)
        protocol.copying.refit_request(body, Refit(bare, writes_controls, job))
    if has_preset and not profile_writes_controls:
        protocol.copying.clear_reasoning(body)
        protocol.write_reasoning(body, request, job)
    return adapt_request(body, request, request.intent, job)


def _write_reasoning(target: WireProtocol, body: Json, request: FittedRequest, job: Conversion) -> Intent:
    """Returns the intent in force. Even with none to write, the model may refuse some sampling settings."""
    if request.intent is not NO_INTENT or job.context.reasoning is not None:
        _settle_intent(request, job)
        if request.intent.include_thoughts:
            request.intent = with_thoughts_to_show(request)
    intent = request.intent
    if intent is not NO_INTENT and profile_says(job.options, "renders_reasoning"):
        request.intent = NO_INTENT
    target.write_reasoning(body, request, job)
    return intent


def _settle_intent(request: FittedRequest, job: Conversion) -> None:
    """Add what a reader cannot know: the rules of the model that the client named, and the host's preset."""
    if request.thoughts is AS_NAMED_MODEL:
        named = job.options.rules_for(request.notes.asked_model)
        hidden = named.hides_thoughts and named.vendor is Vendor.ANTHROPIC
        request.thoughts = UNWANTED if hidden else EXPECTED
    if job.context.reasoning is not None and (preset := host_intent(job)) is not None:
        if not request.intent.empty and request.intent != preset:
            message = "the context's reasoning intent replaced the request's"
            job.report("reasoning_overridden", request.intent_at, message)
        request.intent = preset
