"""A same-format request for which the host has chosen another model than the client did.

Most of what that model would refuse is fitted in the copy. What must be restated, or undone in the answer, takes the
steps of a converted request.
"""

from ..core.conversion import Conversion
from ..core.errors import ConversionError
from ..core.losses import Losses
from ..core.paths import Json
from ..ir.notes import Notes
from ..ir.parts import File, ToolKind
from ..ir.reading import Reading
from ..ir.request import Message, Request, Result
from ..ir.roles import SYSTEM, TOOL
from ..ir.traits import RequestTraits
from ..models.names import Vendor
from ..models.rules import UNKNOWN, ModelRules
from ..protocols.base import WireProtocol


def other_rules(notes: Notes, job: Conversion) -> ModelRules | None:
    """None if the host chose no model, the client's own under any name, or one of which nothing is known."""
    context, options, format = job.context, job.options, job.route.target
    asked = context.origin_model or notes.asked_model
    if context.upstream_model in ("", asked):
        return None
    rules = options.rules_for(context.model_family or context.upstream_model, format)
    return None if rules is UNKNOWN or rules == options.rules_for(asked, format) else rules


def must_be_rewritten(protocol: WireProtocol, given: Json, rules: ModelRules, notes: Notes, job: Conversion) -> bool:
    """The conversation is read only for the few models that may refuse something in it."""
    refuses_result_media = rules.vendor is Vendor.GOOGLE and not rules.result_media
    if rules.functions and rules.custom_tools and rules.system and not refuses_result_media:
        given = given | {protocol.history_keys[0]: []}
    request = Request(protocol.reasoning_key, Notes())
    try:
        protocol.read_request(given, request, Reading(protocol.format, False, notes, job.values, Losses(job.route)))
    except ConversionError:  # the upstream may know this spelling
        return False
    traits = protocol.request_traits(rules)
    if request.stored:  # only a copy can name it
        return False
    return (
        _refuses_tools(request, rules, traits)
        or _refuses_output(request, rules)
        or any(_refuses_item(item, rules, traits, refuses_result_media) for item in request.items)
    )


def _refuses_tools(request: Request, rules: ModelRules, traits: RequestTraits) -> bool:
    tools = request.tools
    if any(not (tool.kind in traits.hosted or tool.vendors_own) for tool in request.hosted):
        return True
    return bool(tools) and (
        not rules.functions
        or (traits.most_tools is not None and 0 < traits.most_tools < len(tools))
        or (bool(request.hosted) and not rules.search_with_functions)
        # An answer that we cut at stop sequences is not copied, so only a rewrite can restore such tools in it.
        or (not rules.stop and "stop" in request.settings and any(tool.key for tool in tools))
        or (not rules.custom_tools and any(tool.key and tool.key.kind is ToolKind.CUSTOM for tool in tools))
    )


def _refuses_output(request: Request, rules: ModelRules) -> bool:
    if request.output is None:
        return False
    held = rules.json_mode if request.output.schema is None else rules.output_schema
    return not held or (not rules.json_with_tools and bool(request.tools or request.hosted))


def _refuses_item(item: Message | Result, rules: ModelRules, traits: RequestTraits, refuses_result_media: bool) -> bool:
    if isinstance(item, Message):
        return item.role is SYSTEM and not rules.system
    files = [part for part in item.parts if isinstance(part, File)] if refuses_result_media else []
    return not rules.functions or not all(traits.takes_file(file, TOOL) for file in files)
