"""DeepSeek's rules that are not data. What it refuses stays in the request, reported, for the loss policy to judge."""

from ..core.adaptation import Adaptation
from ..core.errors import invalid
from ..core.fields import number
from ..core.paths import ROOT, Json
from .dialect import Dialect
from .parameters import wants_json_schema
from .thinking import forces_a_call, report_visibility

DEEPSEEK = Dialect(
    name="DeepSeek",
    token_field="max_tokens",
    drop=("web_search_options",),
    ignored=("presence_penalty", "frequency_penalty"),
    developer_role=False,
    join_text=("assistant",),
    efforts=("none", "low", "high", "max"),
    effort_code="deepseek_effort_mapped",
    thinking_switch="thinking.type",
    thinks_by_default=True,
)
_LEAST_TOP_P = 0.95


def check_deepseek(request: Json, adaptation: Adaptation, thinks: bool, blank_missing_reasoning: bool) -> None:
    """Runs on a request that already fits `DEEPSEEK`."""
    if adaptation.reasoning.include_thoughts is not None:
        report_visibility(DEEPSEEK, adaptation)
    _check_sampling(request, adaptation, thinks)
    if thinks and forces_a_call(request):
        message = "DeepSeek cannot force a call while thinking"
        adaptation.error("deepseek_thinking_tool_choice_unsupported", "tool_choice", message)
    if wants_json_schema(request):
        message = "DeepSeek has JSON mode, but no schemas"
        adaptation.error("deepseek_response_format_unsupported", "response_format", message)
    for key in ("functions", "function_call"):
        if request.get(key):
            adaptation.error("deepseek_legacy_tools_unsupported", key, f"DeepSeek takes no {key}; use tools")
    needs_reasoning = thinks and bool(request.get("tools"))
    for index, turn in enumerate(request["messages"]):
        if turn["role"] != "assistant":
            continue
        if not isinstance(turn.get("content"), str | None):
            message = "DeepSeek takes only text from the assistant"
            adaptation.error("deepseek_assistant_content_unsupported", f"messages[{index}].content", message)
        reasoning = turn.get("reasoning_content")
        if needs_reasoning and not (reasoning and isinstance(reasoning, str)):
            message = "While thinking with tools, DeepSeek needs the reasoning of every assistant message"
            adaptation.error("deepseek_reasoning_history_missing", f"messages[{index}].reasoning_content", message)
            if blank_missing_reasoning:
                turn["reasoning_content"] = ""


def _check_sampling(request: Json, adaptation: Adaptation, thinks: bool) -> None:
    top_p = number(request, "top_p", ROOT)
    if top_p is not None and not 0 < top_p <= 1:
        raise invalid("top_p", "expected a number above 0 and at most 1")
    if thinks and top_p is not None and top_p < _LEAST_TOP_P:
        request["top_p"] = _LEAST_TOP_P
        adaptation.warning("deepseek_top_p_adjusted", "top_p", f"While thinking, top_p is at least {_LEAST_TOP_P}")
    key, state = ("temperature", "on") if thinks else ("top_p", "off")
    if request.get(key) is not None:
        adaptation.warning("provider_parameter_ignored", key, f"DeepSeek ignores {key} with thinking {state}")
