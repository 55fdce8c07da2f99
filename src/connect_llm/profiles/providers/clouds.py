"""Providers that serve other makers' models."""

from dataclasses import replace

from ..dialect import Dialect, Overrides
from .common import ALWAYS_THINKS, COMPATIBLE, LOW_TO_HIGH, MISTRAL_CALL_ID, NONE_TO_HIGH, SHARED_FIELDS, TEXT_ONLY

OPENROUTER = replace(
    COMPATIBLE,
    name="OpenRouter",
    original_detail=True,
    hosts_vendors=True,
    ignored=("n",),
    takes_top_k=True,
    text_only=rf"{TEXT_ONLY}|deepseek-v4-flash(?!-vision)|devstral",
    keeps_cache_control=True,
    reasoning_field="reasoning",
    effort_field="reasoning.effort",
    budget_field="reasoning.max_tokens",
    thinking_switch="reasoning.enabled",
    hide_thoughts={"reasoning.exclude": True},
    models={
        r"qwen3\.8-flash": {"thinks_by_default": True, "forced_choice": "unless_thinking"},
        # Routes that answer "Reasoning is mandatory for this endpoint and cannot be disabled".
        r"gpt-oss|codex|deepseek-r1|sonar-deep|grok-4\.[5-9]|mistral-large-4": {
            "always_thinks": True,
            "efforts": (*LOW_TO_HIGH, "xhigh", "max"),
        },
        r"-thinking|minimax-m(2(?!-her)|3\.1)|kimi-k2\.7|glm-(5\.[3-9]|(flash-)?latest)|qwen3\.8-(max|2\.4t)"
        r"|grok-(build|latest|4\.20-multi)|sonar-(pro-search|reasoning)|/(muse|aion-[23]|step-[35]|fugu|lfm-2\.5)"
        r"|reka-flash-3|/flint-|/beam-": ALWAYS_THINKS,
    },
)

GROQ = replace(
    COMPATIBLE,
    name="Groq",
    output_limits={
        "gpt-oss": 65536,
        r"qwen3\.[68]|kimi-k2": 16384,
        "qwen3": 40960,
        r"llama-3\.3": 32768,
        "llama-4|compound": 8192,
    },
    known_fields=(
        *(*SHARED_FIELDS, "max_completion_tokens", "stream_options", "seed", "user", "functions", "function_call"),
        *("include_reasoning", "reasoning_format", "citation_options", "compound_custom", "documents"),
        *("disable_tool_validation", "search_settings", "include_domains", "exclude_domains"),
    ),
    service_tiers={"auto": "auto", "default": "on_demand", "flex": "flex", "performance": "performance"},
    json_schema=False,
    json_with_tools=False,
    most_tools=128,
    reasoning_field="reasoning",
    message_fields={
        "system": ("name",),
        "user": ("name",),
        "assistant": ("tool_calls", "function_call", "name", "reasoning"),
        "tool": ("tool_call_id",),
    },
    join_text=("system", "user", "assistant", "tool"),
    files="",
    media=("image",),
    result_media=False,
    efforts=(),
    hide_thoughts={"include_reasoning": False},
    models={
        "gpt-oss": {"efforts": LOW_TO_HIGH, "always_thinks": True, "json_schema": True},
        r"qwen3\.8": {"efforts": NONE_TO_HIGH, "thinks_by_default": True, "json_schema": True},
        r"qwen3\.6": {"efforts": ("none",), "thinks_by_default": True, "json_schema": True},
        "qwen3": {"efforts": ("none",), "thinks_by_default": True},
        "muse-spark": {"always_thinks": True, "json_schema": True},
        "minimax": ALWAYS_THINKS,
        "llama-4|kimi-k2": {"json_schema": True, "reasoning_field": ""},
        "llama|compound": {"reasoning_field": ""},
    },
)

_AZURE_OTHER_VENDOR: Overrides = {
    "token_field": "max_tokens",
    "developer_role": False,
    "custom_tools": False,
    "tool_choices": COMPATIBLE.tool_choices,
}
AZURE = Dialect(
    name="Azure",
    hosts_vendors=True,
    token_field="max_completion_tokens",
    drop=("web_search_options", "top_k", "imageConfig"),
    most_tools=128,
    files="",
    media=("image", "audio"),
    text_only=TEXT_ONLY,
    targets={"openai_responses": {"token_field": "", "most_tools": None, "files": "file"}},
    models={
        "^(gpt-[34]|o[134])": {"drop": ("web_search_options", "top_k", "imageConfig", "prompt_cache_retention")},
        "stral": {
            **_AZURE_OTHER_VENDOR,
            "id_pattern": MISTRAL_CALL_ID,
            "system_messages": "after_user",
            "reply_after_tool": "OK",
        },
        "deepseek|llama|cohere|phi-|grok|kimi": _AZURE_OTHER_VENDOR,
    },
)
