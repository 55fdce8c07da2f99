"""How a server differs from OpenAI, as data. Every default means "as OpenAI"."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..core.errors import ConversionError
from ..core.format import Format
from ..core.paths import Number
from ..core.reasoning import EFFORTS
from ..schemas.rules import SchemaRules

Overrides = Mapping[str, Any]  # fields of a dialect, to be replaced

TOOL_CHOICES = ("none", "required", "named", "allowed")  # every server has `auto`
MEDIA = ("image", "audio", "video")
_ONE_OF = {
    "system_messages": ("anywhere", "after_user", "first"),
    "files": ("file", "document_url", ""),
    "forced_choice": ("always", "required", "unless_thinking"),
}
_SOME_OF = {"efforts": EFFORTS, "tool_choices": TOOL_CHOICES, "media": MEDIA}
_NAME_LISTS = (*_SOME_OF, "drop", "ignored", "known_fields", "join_text", "refused_media_types")


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Dialect:
    """The keywords of `ProviderProfile.compatible`. In a field's name, `a.b` is key `b` of object `a`.

    A model pattern is a regular expression that is searched in the model's name, in any case.
    """

    name: str = "the provider"  # in diagnostics
    codes: Mapping[str, str] = field(default_factory=dict)  # its own diagnostic codes, by the usual code or by field

    # Variants, which apply in this order.
    models: Mapping[str, Overrides] = field(default_factory=dict)  # by model pattern; the first match wins
    hosts_vendors: bool = False  # Claude, Gemini and GPT bring the rules that they have at home
    targets: Mapping[str, Overrides] = field(default_factory=dict)  # the formats that it serves beside Chat
    while_thinking: Overrides = field(default_factory=dict)  # what differs while the model thinks

    # Settings.
    token_field: str = ""  # where the token limit goes
    output_limit: int | None = None  # the highest token limit
    output_limits: Mapping[str, int] = field(default_factory=dict)  # the same by model pattern; the first match wins
    rename: Mapping[str, str] = field(default_factory=dict)  # old name to new
    drop: Collection[str] = ()  # fields that it refuses
    known_fields: Collection[str] | None = None  # it refuses all others
    ignored: Collection[str] = ()  # fields that it takes, to no effect
    max_temperature: Number | None = None  # a higher one is lowered
    ranges: Mapping[str, tuple[Number, Number]] = field(default_factory=dict)  # by field: the lowest and highest value
    greedy_top_p: bool = True  # it takes a `top_p` below 1 at temperature 0
    most_stops: int | None = 4  # stop sequences; None for any number
    service_tiers: Mapping[str, str] | None = None  # its name for each tier that it has
    set_always: Mapping[str, bool] = field(default_factory=dict)  # flags to set, unless the client has
    set_with_streamed_tools: Mapping[str, bool] = field(default_factory=dict)  # the same, in a stream with tools
    set_with_reasoning_history: Mapping[str, bool] = field(default_factory=dict)  # the same, if reasoning goes back
    drop_with_streamed_tools: Collection[str] = ()  # fields that it refuses in a stream with tools
    takes_top_k: bool = False  # which OpenAI lacks

    # Output formats.
    json_schema: bool = True  # it takes an output schema
    json_mode: bool = True  # it takes `json_object`
    json_with_tools: bool = True  # it takes an output format beside tools
    schema_field: str = ""  # where a bare output schema goes, if it ignores the format's own place

    # Tools.
    tool_name: str = ""  # a regular expression that a whole name must match
    most_tools: int | None = None  # in one request
    tool_choices: Collection[str] = TOOL_CHOICES  # those that it obeys
    forced_choice: str = "always"  # while thinking, a call can be forced: always, only as `required`, or not at all
    custom_tools: bool = True  # tools that take free text, and the other kinds that a client runs
    hosted_tools: bool = True  # tools that the server runs
    legacy_functions: bool = True  # `functions` and `function_call`
    strict_tools: bool = True  # it takes `strict` on a function
    schemas: SchemaRules | None = None  # for a server that takes less of JSON Schema than OpenAI
    object_arguments: bool = False  # it parses earlier calls' arguments, and refuses any but an object

    # Messages.
    reasoning_field: str = "reasoning_content"  # "content" for a thinking part, "" if it takes none back
    missing_reasoning: str | None = None  # the blank for a call whose reasoning was lost, while thinking
    reasoning_on_every_turn: bool = False  # beside tools, turns without a call need that blank too
    message_fields: Mapping[str, Collection[str]] = field(default_factory=dict)  # by role, beside role and content
    developer_role: bool = True  # else such a message becomes a system message
    system_messages: str = "anywhere"  # or at the start and after a user's, or only first
    join_text: Collection[str] = ()  # roles whose text must be one string
    empty_messages: bool = True  # it takes one with no text, media or call
    refusal_parts: bool = True  # else a refusal becomes text
    files: str = "file"  # the type of a document's part, or "" if it takes none
    media: Collection[str] = MEDIA  # the kinds that it takes
    refused_media_types: Collection[str] = ()  # such as `image/gif`, in a data URL
    media_urls: bool = True  # it fetches media from a web address
    original_detail: bool = True  # an image's `detail` may be `original`
    text_only: str = ""  # a pattern for the models that take no media
    result_media: bool = True  # media in a tool's result
    reply_after_tool: str = ""  # what the assistant must say between a result and the user
    prefill: bool = True  # the assistant may have the last turn
    prefill_flag: str = ""  # the key that such a turn needs
    id_pattern: str = ""  # a call id that does not match is hashed
    id_length: int = 9  # the hexadecimal digits of such a hash
    signs_calls: bool = False  # a step's first call needs Gemini's signature
    keeps_cache_control: bool = False  # it takes Claude's cache marks on parts

    # Answers.
    well_formed_answers: bool = True  # else they are read and written anew, even for a client of the same format

    # Reasoning controls.
    efforts: Collection[str] | None = None  # those that it takes; None for all of OpenAI's
    effort_field: str = "reasoning_effort"  # where the effort goes
    effort_code: str = "reasoning_effort_mapped"  # the diagnostic for a changed effort
    budget_field: str = ""  # where a thinking budget goes, if it takes one
    thinking_switch: str = ""  # a boolean, or a word if the field ends in `.type`
    thinking_on: str = "enabled"  # that word, for on
    hide_thoughts: Mapping[str, bool] = field(default_factory=dict)  # flags for a client that wants none shown
    thinks_by_default: bool = False  # when a request says nothing
    always_thinks: bool = False  # it cannot be told to stop
    thinks_only_in_streams: bool = False  # it refuses thinking in any other request

    @property
    def renders_reasoning(self) -> bool:
        """Whether any reasoning control differs from OpenAI's, for any model."""
        own = self.thinking_switch or self.budget_field or self.hide_thoughts or self.effort_field != "reasoning_effort"
        variants = (replace(self, models={}, **overrides) for overrides in self.models.values())
        return bool(own) or self.efforts is not None or any(variant.renders_reasoning for variant in variants)


def check(dialect: Dialect) -> None:
    """Raises for a host's mistake in a declaration, before any request meets it."""
    for name, choices in _ONE_OF.items():
        if getattr(dialect, name) not in choices:
            raise ConversionError(f"{name} must be one of {', '.join(map(repr, choices))}")
    for name in _NAME_LISTS:
        if isinstance(getattr(dialect, name), str):
            raise ConversionError(f"{name} must be a collection of names, not one string")
    for name, members in _SOME_OF.items():
        if not set(getattr(dialect, name) or ()) <= set(members):
            raise ConversionError(f"{name} must be among {', '.join(members)}")
    if not set(dialect.targets) <= {Format.OPENAI_RESPONSES, Format.CLAUDE}:
        raise ConversionError(f"targets must be among {Format.OPENAI_RESPONSES}, {Format.CLAUDE}")
    for pattern in (*dialect.models, *dialect.output_limits, dialect.text_only):
        re.compile(pattern)
    sample_id = "0".ljust(dialect.id_length, "f")
    if dialect.id_pattern and not (6 <= dialect.id_length <= 64 and re.fullmatch(dialect.id_pattern, sample_id)):
        raise ConversionError("id_length must be 6 to 64, and id_pattern must take that many hexadecimal digits")
    if dialect.tool_name and not re.fullmatch(dialect.tool_name, "tool_".ljust(64, "0")):  # as an alias may be
        raise ConversionError("tool_name must take 64 letters, digits and underscores that start with a letter")
    for overrides in (*dialect.models.values(), *dialect.targets.values(), dialect.while_thinking):
        if overrides:
            without_variants = replace(dialect, models={}, targets={}, while_thinking={})
            check(replace(without_variants, **overrides))
