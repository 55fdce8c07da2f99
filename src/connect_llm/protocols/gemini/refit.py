"""Fitting a copied request to another model."""

from ...core.fields import dicts_in, object_at
from ...core.paths import At, Json
from ...request.history import FILLER
from ..common.refit import Refit
from ..google_common.signatures import placeholder_for
from .content_reader import read_part
from .reasoning import clear_reasoning, config_key, read_reasoning, write_reasoning
from .request_writer import OUTLETS
from .spelling import CALL_KEYS, MEDIA_KEYS, either, snake_case, spellings
from .wire import SETTING_KEYS

_SETTING_KEYS = SETTING_KEYS | {snake_case(key): name for key, name in SETTING_KEYS.items()}
_FUNCTIONS = spellings("functionDeclarations")
_HOSTED = spellings("googleSearch", "urlContext", "codeExecution")
_FLAG = "includeServerSideToolInvocations"
_FLAG_KEYS = spellings(_FLAG)


def refit_request(body: Json, refit: Refit) -> None:
    key = config_key(body)
    if isinstance(config := body.get(key), dict):
        refit.limit(config, either(config, "maxOutputTokens", "max_output_tokens"), key)
        refit.settings(config, _SETTING_KEYS, key, OUTLETS)
    elif config is not None:  # malformed, which is for the upstream to say
        return
    _refit_tools(body, refit)
    _refit_contents(body, refit)
    refit.reasoning(body, read_reasoning, clear_reasoning, write_reasoning)


def _object(holder: Json, camel: str, snake: str) -> Json:
    return object_at(holder, camel if holder.get(camel) else snake)


def _refit_tools(body: Json, refit: Refit) -> None:
    tools, key = dicts_in(body, "tools"), either(body, "toolConfig", "tool_config")
    config, rules = _object(body, "toolConfig", "tool_config"), refit.rules
    has_functions = any(not _FUNCTIONS.isdisjoint(tool) for _, tool in tools)
    has_hosted = any(not _HOSTED.isdisjoint(tool) for _, tool in tools)
    calling = _object(config, "functionCallingConfig", "function_calling_config")
    if has_hosted and has_functions and rules.search_needs_flag and _FLAG_KEYS.isdisjoint(config):
        body[key] = config | {_FLAG: True}
        if calling.get("mode") == "AUTO":  # which is refused beside the flag
            calling["mode"] = "VALIDATED"
        refit.job.report("parameter_adjusted", key, f"this model needs {_FLAG} for its own tools beside functions")
    elif not rules.search_with_functions:
        for flag in _FLAG_KEYS.intersection(config):
            del config[flag]
            refit.job.report_key("unsupported_request_field", key, flag)
    if _must_be_auto(calling.get("mode"), key, refit):
        calling.clear()
        calling["mode"] = "AUTO"


def _must_be_auto(mode: object, at: At, refit: Refit) -> bool:
    """If so, that is reported."""
    if mode == "VALIDATED" and not refit.rules.strict_tools:
        refit.job.report("strict_schema_approximated", at, "this model has no strict tools")
        return True
    return mode == "ANY" and refit.must_unforce(at)


def _refit_contents(body: Json, refit: Refit) -> None:
    contents = dicts_in(body, "contents")
    for index, content in contents:
        at = ("contents", index)
        if any(not MEDIA_KEYS.isdisjoint(part) for _, part in dicts_in(content, "parts")):
            refit.parts(content, "parts", at, read_part, {})
        if content.get("role") == "model":
            _sign_first_call(content, at, refit)
    for index, last in contents[-1:]:
        speaks = last.get("role") == "model" and all(CALL_KEYS.isdisjoint(part) for _, part in dicts_in(last, "parts"))
        if speaks and refit.needs_user_turn(("contents", index)):
            body["contents"].append({"role": "user", "parts": [{"text": FILLER}]})


def _sign_first_call(content: Json, at: At, refit: Refit) -> None:
    for index, part in dicts_in(content, "parts"):
        if not CALL_KEYS.isdisjoint(part):
            key = either(part, "thoughtSignature", "thought_signature")
            if not part.get(key) and (placeholder := placeholder_for((at, "parts", index), refit.rules, refit.job)):
                part[key] = placeholder
            return
