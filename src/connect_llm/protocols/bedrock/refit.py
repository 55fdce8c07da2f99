"""Fitting a copied request to another model. Another maker's refuses the first one's own fields and signatures."""

from ...core.fields import dicts_in, object_at
from ...core.paths import ROOT, At, Json
from ...ir.reading import Reading
from ...reasoning.slots import without_objects
from ...request.history import FILLER
from ..common.refit import ATTACHMENT_NOTE, Refit
from .content_reader import kind_of, read_block
from .reasoning import clear_reasoning, read_reasoning, write_reasoning
from .request_writer import OUTLETS
from .wire import MEDIA_TYPES, MODEL_FIELDS, SETTING_KEYS, is_claude, is_nova

_CLAUDE_FIELDS = ("top_k", "tool_choice", "tools", "anthropic_beta", "context_management")
_NOVA_FIELDS = ("inferenceConfig",)


def refit_request(body: Json, refit: Refit) -> None:
    config, tool_config = object_at(body, "inferenceConfig"), object_at(body, "toolConfig")
    refit.limit(config, "maxTokens", "inferenceConfig")
    refit.settings(config, SETTING_KEYS, "inferenceConfig", OUTLETS)
    choice = object_at(tool_config, "toolChoice")
    if ("any" in choice or "tool" in choice) and refit.must_unforce(("toolConfig", "toolChoice")):
        del tool_config["toolChoice"]
    for index, tool in dicts_in(tool_config, "tools"):
        refit.strictness(object_at(tool, "toolSpec"), ("toolConfig", "tools", index, "toolSpec"))
    if "tools" in tool_config:
        _refit_blocks(tool_config, "tools", "toolConfig", refit, may_cache=is_claude(refit.rules))
        if "tools" not in tool_config:  # it held only a cache point
            del body["toolConfig"]
    _refit_blocks(body, "system", ROOT, refit)
    _refit_messages(body, refit)
    if not is_claude(refit.rules):
        _drop_model_fields(_CLAUDE_FIELDS, body, refit)
    if not is_nova(refit.rules):
        _drop_model_fields(_NOVA_FIELDS, body, refit)
    _refit_reasoning(body, refit)


def _drop_model_fields(keys: tuple[str, ...], body: Json, refit: Refit) -> None:
    model_fields = object_at(body, MODEL_FIELDS)
    for key in keys:
        if key in model_fields:
            del model_fields[key]
            refit.job.report_key("unsupported_request_field", MODEL_FIELDS, key)


def _refit_reasoning(body: Json, refit: Refit) -> None:
    """The same wish has another spelling for each maker, so the controls are always written anew."""
    if refit.writes_controls:
        asked = refit.request.intent = refit.read_intent(body, read_reasoning)
        if not asked.empty:
            clear_reasoning(body)
    write_reasoning(body, refit.request, refit.job)


def _refit_messages(body: Json, refit: Refit) -> None:
    messages, rules = dicts_in(body, "messages"), refit.rules
    in_results = {"image": rules.images and rules.result_images, "document": rules.result_documents, "video": False}
    refused = {kind for kind, is_taken in in_results.items() if not is_taken}
    for index, message in messages:
        refit.parts(message, "content", ("messages", index), _read_media, {})
        _refit_results(message, ("messages", index), refused, refit)
        _refit_blocks(message, "content", ("messages", index), refit)
    for index, last in messages[-1:]:
        if last.get("role") == "assistant" and refit.needs_user_turn(("messages", index)):
            body["messages"].append({"role": "user", "content": [{"text": FILLER}]})


def _refit_results(message: Json, at: At, refused: set[str], refit: Refit) -> None:
    for place, block in dicts_in(message, "content"):
        for index, item in dicts_in(object_at(block, "toolResult"), "content"):
            if not refused.isdisjoint(item):
                block["toolResult"]["content"][index] = {"text": ATTACHMENT_NOTE}
                where = (at, "content", place, "toolResult", "content", index)
                refit.job.report("unsupported_media_type", where, "this model takes no such media in a tool's result")


def _refit_blocks(holder: Json, key: str, holder_at: At, refit: Refit, *, may_cache: bool = True) -> None:
    rules, gone = refit.rules, []
    for index, block in dicts_in(holder, key):
        at, thought = (holder_at, key, index), object_at(block, "reasoningContent")
        if "cachePoint" in block and not (may_cache and rules.cache_points):
            gone.append(block)
            refit.job.report("cache_control_omitted", at, "this model takes no cache point here")
        elif not rules.cache_lifetimes and object_at(block, "cachePoint").pop("ttl", "5m") != "5m":
            refit.job.report_key("prompt_cache_control_omitted", (at, "cachePoint"), "ttl")
        elif thought and not (rules.signed_reasoning if _is_signed(thought) else rules.plain_reasoning):
            gone.append(block)
            refit.job.report("reasoning_history_not_replayable", at, "this model does not take such reasoning back")
    if not gone:
        return
    if kept := without_objects(holder[key], gone):
        holder[key] = kept
    elif key == "content":  # a message must say something
        holder[key] = [{"text": FILLER}]
    else:
        del holder[key]


def _is_signed(thought: Json) -> bool:
    return bool(thought.get("redactedContent") or object_at(thought, "reasoningText").get("signature"))


def _read_media(block: Json, at: At, reading: Reading) -> object:
    kind = kind_of(block, at, reading)
    return read_block(kind, block, at, reading) if kind in MEDIA_TYPES else None
