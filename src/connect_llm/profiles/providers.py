"""The built-in Chat dialects. docs/profiles.md gives the source of each rule."""

from .dialect import Dialect

_LOW_TO_HIGH = ("low", "medium", "high")
_NONE_TO_HIGH = ("none", *_LOW_TO_HIGH)
_LOW_HIGH_MAX = ("low", "high", "max")
_PENALTIES = ("presence_penalty", "frequency_penalty")
_LOGPROBS = ("logprobs", "top_logprobs")
# Settings of OpenAI's platform, and Gemini's image settings, which servers that check their input do not know.
_PLATFORM = (
    "store",
    "verbosity",
    "safety_identifier",
    "logit_bias",
    "prompt_cache_options",
    "prompt_cache_retention",
    "imageConfig",
)

_KIMI_THINKING = {
    "thinks_by_default": True,
    "drop": ("temperature", "top_p", "n", *_PENALTIES),
    "missing_reasoning": " ",
    "forced_choice": "unless_thinking",
}
_GLM_TOOL_STREAM = {"set_with_streamed_tools": {"tool_stream": True}}
_GLM_ALWAYS = {"always_thinks": True, "efforts": _LOW_HIGH_MAX}

DIALECTS = {
    "openrouter": Dialect(
        name="OpenRouter",
        keeps_cache_control=True,
        reasoning_field="reasoning",
        effort_field="reasoning.effort",
        budget_field="reasoning.max_tokens",
        thinking_switch="reasoning.enabled",
        hide_thoughts={"reasoning.exclude": True},
    ),
    "mistral": Dialect(
        name="Mistral",
        token_field="max_tokens",
        rename={"seed": "random_seed"},
        drop=(*_PLATFORM, "user", "stream_options", "web_search_options", "modalities", "audio"),
        reasoning_field="content",
        message_fields={
            "system": (),
            "user": (),
            "assistant": ("tool_calls", "prefix"),
            "tool": ("tool_call_id", "name"),
        },
        developer_role=False,
        system_messages="after_user",
        files="document_url",
        prefill_flag="prefix",
        id_pattern="[a-zA-Z0-9]{9}",
        models={
            "^(mistral-(small|medium)|magistral|devstral)": {"efforts": ("none", "high")},
            "^mistral-large-(4|latest)": {"efforts": _LOW_TO_HIGH},
            "^(codestral|ministral|pixtral|voxtral)": {"efforts": (), "reasoning_field": ""},
        },
    ),
    "kimi": Dialect(
        name="Kimi",
        developer_role=False,
        max_temperature=1,
        efforts=(),
        models={
            "kimi-k[3-9]": _KIMI_THINKING
            | {"always_thinks": True, "efforts": _LOW_HIGH_MAX, "forced_choice": "required"},
            r"kimi-k2\.[56]": _KIMI_THINKING | {"thinking_switch": "thinking.type"},
            r"kimi-k2\.7": _KIMI_THINKING | {"always_thinks": True},
        },
    ),
    "qwen": Dialect(
        name="Qwen",
        developer_role=False,
        files="",
        keeps_cache_control=True,
        efforts=(),
        budget_field="thinking_budget",
        thinking_switch="enable_thinking",
        forced_choice="unless_thinking",
        models={
            "-thinking|^qwq": {"always_thinks": True},
            r"^qwen3-[\d.]+b(-a\d+b)?$": {"thinks_by_default": True, "thinks_only_in_streams": True},
            r"^qwen3\.5-plus": {"thinks_by_default": True},
        },
    ),
    "glm": Dialect(
        name="GLM",
        token_field="max_tokens",
        max_temperature=1,
        json_schema=False,
        set_with_reasoning_history={"thinking.clear_thinking": False},
        developer_role=False,
        efforts=(),
        thinking_switch="thinking.type",
        thinks_by_default=True,
        models={
            r"glm-5\.[3-9]$": _GLM_ALWAYS | _GLM_TOOL_STREAM,
            r"glm-5\.[3-9]": _GLM_ALWAYS,
            r"glm-5\.2$": {"efforts": None} | _GLM_TOOL_STREAM,
            r"glm-(4\.[67]|5|5\.1)$": _GLM_TOOL_STREAM,
        },
    ),
    "xai": Dialect(
        name="xAI",
        drop=("stop", *_PENALTIES, "web_search_options"),
        efforts=_NONE_TO_HIGH,
        models={
            r"grok-4\.20.*non-reasoning": {"efforts": (), "drop": ("web_search_options",)},
            r"grok-4\.20|grok-code": {"efforts": (), "always_thinks": True},
            r"grok-4\.[56]": {"efforts": _LOW_TO_HIGH, "always_thinks": True},
            r"grok-4\.[7-9]": {"efforts": (*_LOW_TO_HIGH, "xhigh"), "always_thinks": True},
            "grok-3-mini": {"efforts": ("none", "low", "high"), "thinks_by_default": True},
        },
    ),
    "groq": Dialect(
        name="Groq",
        drop=(*_PLATFORM, *_LOGPROBS, "n", "metadata", "prompt_cache_key", "prediction", "top_k", "web_search_options"),
        reasoning_field="reasoning",
        message_fields={"assistant": ("tool_calls", "function_call", "name", "reasoning"), "tool": ("tool_call_id",)},
        efforts=(),
        hide_thoughts={"include_reasoning": False},
        models={
            "gpt-oss": {"efforts": _LOW_TO_HIGH, "always_thinks": True},
            r"qwen3\.8": {"efforts": _NONE_TO_HIGH, "thinks_by_default": True},
            "qwen3": {"efforts": ("none",), "thinks_by_default": True},
        },
    ),
    "vllm": Dialect(
        name="vLLM",
        reasoning_field="reasoning",
        system_messages="first",
        files="",
        thinking_switch="chat_template_kwargs.enable_thinking",
        hide_thoughts={"include_reasoning": False},
    ),
    "ollama": Dialect(
        name="Ollama",
        token_field="max_tokens",
        ignored=("tool_choice", "n", "logit_bias", "user"),
        reasoning_field="reasoning",
        system_messages="first",
        join_text=("assistant", "tool"),
        files="",
        efforts=_NONE_TO_HIGH,
    ),
    "gemini-openai": Dialect(
        name="Gemini",
        drop=(
            *_PLATFORM,
            *_LOGPROBS,
            "metadata",
            "prompt_cache_key",
            "prediction",
            "top_k",
            "seed",
            "frequency_penalty",
        ),
        signs_calls=True,
        efforts=("minimal", *_LOW_TO_HIGH),
        always_thinks=True,
        models={
            r"gemini-2\.5-pro": {"signs_calls": False},
            r"gemini-[12]\.": {"signs_calls": False, "always_thinks": False, "efforts": ("minimal", *_NONE_TO_HIGH)},
        },
    ),
}
