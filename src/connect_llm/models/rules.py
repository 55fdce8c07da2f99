"""What one model accepts."""

from dataclasses import dataclass, fields, replace
from typing import Any

from .names import Vendor, Version

PLACEHOLDER_SIGNATURE = "skip_thought_signature_validator"  # documented, for calls that Gemini did not make
EFFORT_SCALE = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelRules:
    """What one model accepts, in whichever format it is reached. The defaults are those of an unknown model."""

    vendor: Vendor = Vendor.UNKNOWN
    """Who made it."""
    family: str = ""
    """Such as `sonnet`, `gemini` or `gpt`."""
    version: tuple[int, int] = Version(0)
    """Major and minor. A name with no version counts as the newest."""
    only_format: str = ""
    """The one format in which these rules hold, for an open model that other servers run in their own ways."""

    output_limit: int | None = None
    """The highest token limit. A higher one is lowered."""
    default_limit: int | None = None
    """The token limit for a request that has none, where the format needs one. `None`: the output limit."""
    chat_max_tokens: bool = True
    """Chat takes the limit under its older key, `max_tokens`."""

    images: bool = True
    """It reads images."""
    documents: bool = True
    """It reads PDF files."""
    office_documents: bool = True
    """It reads Word and Excel files, where the format has a place for them."""
    audio: bool = True
    """It hears audio, in any format but Responses."""
    responses_audio: bool = False
    """It hears audio in Responses."""
    video: bool = True
    """It watches video."""
    result_media: bool = False
    """Gemini: a function's response may hold images and documents."""
    media_resolution: bool = False
    """Gemini: an image may have a resolution of its own."""
    result_images: bool = True
    """Bedrock: a tool's result may hold images."""
    result_documents: bool = False
    """Bedrock: a tool's result may hold documents."""
    original_detail: bool = True
    """An image's `detail` may be `original`."""

    functions: bool = True
    """It calls functions."""
    most_tools: int | None = None
    """The most tools in a request."""
    custom_tools: bool = True
    """It takes tools whose input is free text, where the format has them."""
    strict_tools: bool = True
    """It can be held to a tool's schema."""
    forced_choice: bool = True
    """It can be made to call a tool."""
    parallel_calls_setting: bool = True
    """It takes `parallel_tool_calls`."""
    search: bool = True
    """It has hosted web search, in any format but Chat."""
    chat_search: bool = True
    """It takes `web_search_options` in Chat."""
    web_fetch: bool = True
    """It has a hosted tool that reads a URL, where the format has one."""
    code_execution: bool = True
    """It has hosted code execution, where the format has that."""
    search_with_functions: bool = True
    """Search and the other hosted tools may stand beside functions."""
    search_needs_flag: bool = False
    """Gemini: a hosted tool beside functions needs `includeServerSideToolInvocations`."""

    json_mode: bool = True
    """It can be asked for JSON with no schema, where the format has that."""
    output_schema: bool = True
    """It can be asked for JSON to a schema."""
    json_with_tools: bool = True
    """JSON output may stand beside functions or search."""
    strict_limits: bool = True
    """Claude: a request may hold only 20 strict tools, 24 optional members and 16 unions."""

    sampling: bool = True
    """It takes `temperature`, `top_p` and `top_k`."""
    sampling_while_thinking: bool = True
    """OpenAI's formats: it takes sampling, penalties and log probabilities while it thinks."""
    temperature_with_top_p: bool = True
    """It takes both in one request."""
    penalties: bool = True
    """It takes presence and frequency penalties."""
    logprobs: bool = True
    """It gives log probabilities."""
    stop: bool = True
    """It takes stop sequences."""
    verbosity: bool = True
    """It takes a verbosity."""
    service_tiers: bool = True
    """Claude and Bedrock: it takes a service tier."""
    makes_images: bool = True
    """It can be asked for images among its output's modalities."""
    most_choices: int | None = None
    """The most answers to one request."""

    system: bool = True
    """It takes a system prompt."""
    late_system: bool = False
    """Claude: it obeys system messages within the conversation."""
    prefill: bool = True
    """The assistant may have the last turn."""
    beside_results: bool = True
    """Bedrock: the user's words may share a message with tools' results."""
    result_status: bool = True
    """Bedrock: a result can be marked as an error."""
    cache_points: bool = False
    """Bedrock: it takes `cachePoint` blocks."""
    cache_lifetimes: bool = False
    """Bedrock: those may have a `ttl`."""
    caches_instructions: bool = True
    """Responses: `instructions` lead the prompt, and so are cached."""
    cache_breakpoints: bool = True
    """OpenAI's formats: it takes `prompt_cache_breakpoint` and `prompt_cache_options`."""
    short_cache_retention: bool = True
    """OpenAI's formats: `prompt_cache_retention` may be `in_memory`."""
    checks_signatures: bool = False
    """Gemini: the calls of the open turn need thought signatures."""

    reasons: bool | None = None
    """It can think. `None`: not known, so controls are passed on."""
    thinks_by_default: bool = False
    """It thinks when a request says nothing."""
    efforts: tuple[str, ...] = EFFORT_SCALE
    """The efforts that it takes. Without `none` it cannot stop thinking."""
    usual_effort: str = "high"
    """The effort for a request that only turns thinking on."""
    hides_thoughts: bool = False
    """Its thoughts are not shown unless a request asks for them."""
    summaries: bool = True
    """Responses: it takes `reasoning.summary`."""
    chat_max_effort: bool = True
    """Chat takes the effort `max`, if the model does."""
    chat_tools_with_effort: bool = True
    """Chat takes an effort beside functions."""
    chat_tools_with_default_effort: bool = True
    """Chat takes functions while the model thinks by default."""
    manual_thinking: bool = True
    """Claude: it takes `thinking.budget_tokens`."""
    adaptive_thinking: bool = False
    """Claude: it takes adaptive thinking and `output_config.effort`."""
    between_tools: bool = False
    """Claude: it takes the thinking type `between_tools`."""
    effort_field: str = ""
    """Bedrock: the key of its effort among the model's own fields, unless it is Claude. Empty if none is known."""
    signed_reasoning: bool = True
    """Bedrock: it takes signed or redacted reasoning back."""
    plain_reasoning: bool = False
    """Bedrock: it takes its own unsigned reasoning back."""
    thinking_levels: bool = False
    """Gemini: it takes a level, and no budget."""
    least_budget: int = 1
    """Gemini: the lowest thinking budget above 0."""
    most_budget: int = 24576
    """Gemini: the highest thinking budget."""

    def __post_init__(self) -> None:
        for field in fields(self):
            if expected := _expected(field.name, field.default, getattr(self, field.name)):
                raise ValueError(f"ModelRules.{field.name} must be {expected}, not {getattr(self, field.name)!r}")
        object.__setattr__(self, "vendor", Vendor(self.vendor))  # a host may give its name
        if self.least_budget > self.most_budget:
            raise ValueError("ModelRules.least_budget must not be above most_budget")

    def __hash__(self) -> int:
        """Every request looks its traits up by its rules, and hashing all the fields would be slow."""
        return hash((self.family, self.version, self.output_limit))

    @property
    def stops_thinking(self) -> bool:
        """Whether thinking can be off."""
        return self.reasons is False or "none" in self.efforts

    def replace(self, **changes: Any) -> "ModelRules":
        """A copy with these fields changed. A list of efforts, as a configuration file gives it, will do."""
        if isinstance(changes.get("efforts"), list):
            changes["efforts"] = tuple(changes["efforts"])
        return replace(self, **changes)


def _expected(name: str, default: object, value: object) -> str:
    """What a field should hold, or "" if it does."""
    if name == "efforts":
        fits = isinstance(value, tuple) and all(effort in EFFORT_SCALE for effort in value)
        return "" if fits else f"a tuple of efforts among {', '.join(EFFORT_SCALE)}"
    if name == "usual_effort":
        return "" if value in EFFORT_SCALE[1:] else f"one of {', '.join(EFFORT_SCALE[1:])}"
    if name == "version":
        fits = isinstance(value, tuple) and [type(number) for number in value] == [int, int]
        return "" if fits else "a pair of integers"
    if name == "vendor":
        return "" if value in tuple(Vendor) else f"one of {', '.join(Vendor)}"
    if value is None and default is None:
        return ""
    if isinstance(default, bool) or name == "reasons":
        return "" if isinstance(value, bool) else "True or False"
    if isinstance(default, str):
        return "" if isinstance(value, str) else "a string"
    return "" if type(value) is int and value > 0 else "a positive integer"


UNKNOWN = ModelRules()
