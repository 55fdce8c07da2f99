"""A host's settings."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import TYPE_CHECKING, Protocol

from ..models.lookup import built_in_rules
from ..models.names import LONGEST_NAME
from ..models.rules import UNKNOWN, ModelRules
from .errors import misconfigured
from .format import Format
from .lookup import protocol_of
from .paths import Json
from .values import MAX_BYTES, MAX_DEPTH

if TYPE_CHECKING:  # a profile is shown the context, which holds these options, so their types refer to each other
    from .adaptation import Adaptation


class LossPolicy(StrEnum):
    """Which request diagnostics raise: none (ALLOW), errors (SAFE) or all (STRICT)."""

    ALLOW = "allow"
    SAFE = "safe"
    STRICT = "strict"


class Adapts(Protocol):
    """A profile need not subclass `ProviderProfile`; any object with this method serves."""

    def adapt(self, request: Json, adaptation: Adaptation, /) -> None: ...


@dataclass(slots=True, kw_only=True)
class Options:
    """Settings that outlive an exchange. Conversion only reads them, so threads can share one."""

    tool_loss_policy: LossPolicy = LossPolicy.ALLOW
    """Applies to every diagnostic of a request, and never to responses or streams."""
    provider_profile: Adapts | Callable[[Json, Adaptation], None] | None = None
    """Edits the final request for one provider's dialect."""
    model_rules: Mapping[str, ModelRules] | None = None
    """Rules by model name, for a model that the library does not know or has wrong."""
    drop_server_state: bool = False
    """Report history that only the provider holds, in place of raising."""
    claude_default_max_tokens: Callable[[str], int] | int | None = None
    """Claude's token limit, by model, for requests that have none. `None`: the model's own."""
    claude_web_search_version: str = "web_search_20250305"
    """The type of Claude's web search tool."""
    claude_auto_cache: bool = False
    """Add cache marks to converted Claude requests that have none. This changes billing."""
    thinking_budget_percentage: float = 0.6
    """The share of the token limit that Claude's manual thinking gets when no exact budget fits."""
    gemini_function_call_thought_signature: bool | None = None
    """Whether unsigned calls get Gemini's placeholder signature. `None`: from Gemini 3 on."""
    gemini_safety_setting: Callable[[str], str | None] | None = None
    """The threshold for a harm category."""
    gemini_supports_images: Callable[[str], object] | None = None
    """Whether to ask this Gemini model for images as well as text."""
    open_router_dialect: bool = False
    """Also write OpenRouter's `reasoning` object in Chat requests."""
    web_search_encoder: Callable[[Format, Json], Json | None] | None = None
    """Replaces the target's web search tool, given a copy of the source's. `None` keeps the default."""
    reasoning_in_call_ids: bool = False
    """Also pack the reasoning envelope into the first call id that a Chat client gets."""
    max_depth: int = MAX_DEPTH
    """The deepest nesting of arrays and objects."""
    max_payload_bytes: int = MAX_BYTES
    """The longest payload or event, as JSON text."""
    max_stream_buffer_bytes: int = 128 * 2**20
    """The most text that one stream may make us hold."""

    def rules_for(self, model: str, format: Format | str = "") -> ModelRules:
        """The rules that apply to this model: the declared ones, else the built-in ones that hold in this format."""
        declared = self.model_rules
        if declared is not None:
            if not isinstance(declared, Mapping):
                raise misconfigured("Options.model_rules", "a mapping from model names to ModelRules")
            for name in (model, model.rpartition("/")[2]):
                if name in declared:
                    return _checked(declared[name], name)
        if format and not isinstance(format, Format):
            format = Format.parse(format)
        return _built_in(model[-LONGEST_NAME:], format or "")  # the model stands at the end of a long name


def profile_says(options: Options, flag: str) -> bool:
    """One of the flags that `ProviderProfile` declares. A profile of another class may lack it."""
    return options.provider_profile is not None and bool(getattr(options.provider_profile, flag, False))


@lru_cache(maxsize=512)
def _built_in(model: str, format: str) -> ModelRules:
    rules = built_in_rules(model, format)
    if not (format and rules.only_format):
        return rules
    protocol = protocol_of(format)
    return rules if rules.only_format in (protocol.format, protocol.shares_models_with) else UNKNOWN


def _checked(rules: object, name: str) -> ModelRules:
    if not isinstance(rules, ModelRules):
        raise misconfigured(f"Options.model_rules[{name!r}]", "a ModelRules")
    return rules


@dataclass(slots=True)
class StreamOptions:
    """Settings of one converted stream, read when it is created."""

    id: str = ""
    """The response id. Empty keeps the upstream's."""
    model: str = ""
    """The model name. Empty gives the name that the client asked for, else the upstream's."""
    include_usage: bool | None = None
    """Whether events carry usage. `None`: yes, unless a Chat client's request did not ask for it."""
    emit_sequence_number: bool = True
    """Whether Responses events are numbered."""
