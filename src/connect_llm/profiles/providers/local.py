"""Servers that a host runs itself."""

from dataclasses import replace

from ...schemas import rules as schema_rules
from ..dialect import Overrides
from .common import COMPATIBLE, LOGPROBS, LOW_TO_HIGH, MISTRAL_CALL_ID, NONE_TO_HIGH

# A local server fills the model's own chat template, and many templates take only a first system message.
_LOCAL = replace(
    COMPATIBLE,
    most_stops=None,
    system_messages="first",
    files="",
    models={
        "gpt-oss": {"efforts": LOW_TO_HIGH, "always_thinks": True},
        r"qwen3\.8": {"efforts": ("none", "low", "medium", "xhigh")},
        "stral": {"id_pattern": MISTRAL_CALL_ID},
    },
)
_TEMPLATE_SWITCH = "chat_template_kwargs.enable_thinking"
_LOCAL_RESPONSES: Overrides = {
    "token_field": "",
    "effort_field": "reasoning.effort",
    "hosted_tools": False,
    # OpenAI's SDK raises for their streams' missing or repeated `output_index`, and they call a cut-off completed.
    "well_formed_answers": False,
}
_LOCAL_CLAUDE: Overrides = {
    "json_schema": False,
    "json_mode": False,
    "efforts": (),
    "thinking_switch": "thinking.type",
    "budget_field": "thinking.budget_tokens",
}

VLLM = replace(
    _LOCAL,
    name="vLLM",
    drop=("web_search_options",),
    takes_top_k=True,
    reasoning_field="reasoning",
    thinking_switch=_TEMPLATE_SWITCH,
    hide_thoughts={"include_reasoning": False},
)

LLAMA_CPP = replace(
    _LOCAL,
    name="llama.cpp",
    drop=("web_search_options",),
    drop_with_streamed_tools=LOGPROBS,
    takes_top_k=True,
    tool_choices=("none", "required"),
    hosted_tools=False,
    schemas=schema_rules.LLAMA_CPP,
    media=("image", "audio"),
    thinking_switch=_TEMPLATE_SWITCH,
    targets={
        "openai_responses": {
            **_LOCAL_RESPONSES,
            "schema_field": "json_schema",  # it ignores `text.format`, but takes its own Chat fields here too
            "json_mode": False,
            "json_with_tools": False,
            "result_media": False,
        },
        "claude": {**_LOCAL_CLAUDE, "tool_choices": ("required",)},
    },
)

OLLAMA = replace(
    _LOCAL,
    name="Ollama",
    token_field="max_tokens",
    drop=("web_search_options",),
    ignored=("n", "logit_bias", "user"),
    tool_choices=(),
    schemas=schema_rules.OLLAMA,
    reasoning_field="reasoning",
    join_text=("assistant", "tool"),
    media_urls=False,
    media=("image", "audio"),
    efforts=("none",),  # it refuses any other for a model that does not think; one that does, thinks by default
    targets={"openai_responses": _LOCAL_RESPONSES, "claude": _LOCAL_CLAUDE},
    models={
        "coder|instruct": {},  # members of the families below that do not think
        "gpt-oss": {"efforts": LOW_TO_HIGH, "always_thinks": True},
        r"think|qwen3|deepseek-(r1|v3\.[1-9]|v4)|magistral|glm-(4\.[5-9]|5)|kimi-k(2\.|3)|minimax-m|gemma4": {
            "efforts": NONE_TO_HIGH,
            "thinks_by_default": True,
        },
    },
)
