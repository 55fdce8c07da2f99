"""Fitting a copied request to another model. Other servers' reasoning controls are vendor fields here, and stay."""

from ...core.fields import dicts_in
from ...core.paths import ROOT, Json
from ...core.reasoning import NO_INTENT
from ...request.history import FILLER
from ..common.refit import Refit
from ..openai_common.reasoning import fit_sampling
from ..openai_common.request_writer import refit_choice
from .content_reader import read_part
from .reasoning import choose_effort, read_reasoning
from .request_writer import OUTLETS
from .wire import SETTING_KEYS

_EFFORT, _OLD_LIMIT, _LIMIT = "reasoning_effort", "max_tokens", "max_completion_tokens"


def refit_request(body: Json, refit: Refit) -> None:
    refit.limit(body, _OLD_LIMIT, ROOT)
    refit.limit(body, _LIMIT, ROOT)
    if _OLD_LIMIT in body and not refit.rules.chat_max_tokens:
        limit = body.pop(_OLD_LIMIT)
        if limit is not None and body.get(_LIMIT) is None:
            body[_LIMIT] = limit
        refit.job.report("parameter_adjusted", _OLD_LIMIT, f"this model takes its limit only as {_LIMIT}")
    refit.settings(body, SETTING_KEYS, ROOT, OUTLETS)
    refit_choice(body, refit)
    for index, tool in dicts_in(body, "tools"):
        if isinstance(function := tool.get("function"), dict):
            refit.strictness(function, ("tools", index, "function"))
    _refit_messages(body, refit)
    if refit.writes_controls:
        _refit_effort(body, refit)


def _refit_messages(body: Json, refit: Refit) -> None:
    messages = dicts_in(body, "messages")
    for index, message in messages:
        refit.parts(message, "content", ("messages", index), read_part, {"type": "text"})
    for index, last in messages[-1:]:
        speaks = last.get("role") == "assistant" and not last.get("tool_calls")
        if speaks and refit.needs_user_turn(("messages", index)):
            body["messages"].append({"role": "user", "content": FILLER})


def _refit_effort(body: Json, refit: Refit) -> None:
    request, given = refit.request, body.get(_EFFORT)
    request.intent = refit.read_intent({_EFFORT: given}, read_reasoning)
    if given and request.intent is NO_INTENT:  # a word of the server's own
        return
    if effort := choose_effort(body, request, refit.job):
        body[_EFFORT] = effort
    else:
        body.pop(_EFFORT, None)
    fit_sampling(body, effort, request, refit.job)
