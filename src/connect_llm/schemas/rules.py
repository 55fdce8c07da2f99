"""What each provider accepts in a JSON Schema, as data."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Final

from .keywords import ANNOTATIONS
from .patterns import Syntax


class Recursion(Enum):
    FREE = auto()
    OPTIONAL = auto()  # only through properties that are not required
    NEVER = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class Subset:
    """The part of JSON Schema that one mode of a provider understands. The defaults stand for all of it."""

    keywords: frozenset[str] | None = None  # any other becomes advice
    formats: frozenset[str] | None = None  # the values of `format`; any other becomes advice
    refused_syntax: frozenset[Syntax] = frozenset()  # a `pattern` that uses any of it becomes advice
    refused_characters: frozenset[str] = frozenset()  # in a property's name, an `enum` or a `const`
    most_min_items: int | None = None  # the highest `minItems`
    beside_reference: frozenset[str] | None = None  # the keywords that may stand beside `$ref`
    recursion: Recursion = Recursion.FREE  # how a definition may lead back to itself
    closed: bool = False  # an object lists all its keys, an array says what it holds, and no value is "anything"
    all_required: bool = False  # no property is optional
    declared_required: bool = False  # `required` names only what `properties` has
    typed: bool = False  # every node states its type
    lone_unions: bool = False  # only annotations stand beside `anyOf`
    one_type_enums: bool = False  # an `enum` stands beside one type, which all its values have
    anchored_patterns: bool = False  # a `pattern` starts with `^` and ends with `$`
    no_booleans: bool = False  # no bare `true` or `false` stands for a property or an item
    const_as_enum: bool = False  # `const` is spelled as an `enum` of one value


@dataclass(frozen=True, slots=True, kw_only=True)
class SizeLimits:
    """On one strict schema."""

    properties: int  # in all its objects
    depth: int  # of objects within objects
    enum_values: int  # in all its enums
    characters: int  # of its property names, definition names, enum values and const values
    long_enum: int  # an enum with more values than this is long
    long_enum_characters: int  # of the values of one long enum


@dataclass(frozen=True, slots=True, kw_only=True)
class RequestLimits:
    """On a request's strict schemas together, the output schema included. None is no limit."""

    tools: int  # that are strict
    optional: int | None = None  # properties that are not required
    unions: int | None = None  # properties with `anyOf` or a list of types


@dataclass(frozen=True, slots=True, kw_only=True)
class SchemaRules:
    """One provider's rules."""

    plain_root: bool = False  # a tool's root is one object, with no union or reference
    object_output: bool = False  # so is an output schema's
    root_refuses: frozenset[str] = frozenset()  # further keywords that such a root cannot have
    explicit_members: bool = False  # objects have `properties` and arrays have `items`
    only_defs: bool = False  # no `$schema`, `$id` or dynamic keyword, and references lead only into `$defs`
    plain_argument_names: bool = False  # a tool's own arguments match `[a-zA-Z0-9_.-]{1,64}`
    refused_syntax: frozenset[Syntax] = frozenset()  # of regular expressions, in any mode
    tools: Subset | None = None  # of a tool that is not strict
    only_intricate_tools: bool = False  # that subset is only about `$ref`, `const` and what `required` names
    strict: Subset | None = None  # of a strict tool; None where there is no such mode
    output: Subset | None = None  # of an output schema that is enforced
    loose_output: bool = True  # it also takes an output schema that it will not enforce
    output_switch: bool = False  # enforcing an output schema is the request's choice
    size_limits: SizeLimits | None = None  # past them, a schema cannot be strict
    request_limits: RequestLimits | None = None  # past them, no further schema can be strict
    keyword_code: str = "schema_keyword_approximated"  # the diagnostic for a keyword that is removed
    reference_code: str = "schema_keyword_approximated"  # the diagnostic for a reference that leads nowhere


_STRUCTURE: Final = frozenset(
    {"type", "title", "description", "properties", "required", "additionalProperties", "items", "anyOf", "enum", "$ref"}
)
_FORMATS: Final = frozenset({"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"})

# https://platform.claude.com/docs/en/build-with-claude/structured-outputs/schema-rules
_CLAUDE_STRICT: Final = Subset(
    keywords=_STRUCTURE | {"const", "default", "format", "pattern", "minItems"},
    formats=_FORMATS | {"uri"},
    refused_syntax=frozenset(Syntax),
    most_min_items=1,
    beside_reference=frozenset({"title", "description", "default"}),
    recursion=Recursion.NEVER,
    closed=True,
    declared_required=True,
    typed=True,  # "Empty schema ({}) that accepts any JSON value is not supported"
    no_booleans=True,
    lone_unions=True,
    one_type_enums=True,  # "Enum value 'low' does not match declared type '['string', 'null']'"
)
CLAUDE: Final = SchemaRules(
    plain_root=True,  # "input_schema does not support oneOf, allOf, or anyOf at the top level"
    plain_argument_names=True,  # "Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'"
    strict=_CLAUDE_STRICT,
    output=_CLAUDE_STRICT,
    loose_output=False,
    request_limits=RequestLimits(tools=20, optional=24, unions=16),
)
# Opus and Sonnet from 5.6 on, by pydantic-ai's Anthropic profile.
CLAUDE_RAISED_LIMITS: Final = replace(CLAUDE, request_limits=RequestLimits(tools=256))
# Other models behind Converse: https://docs.aws.amazon.com/bedrock/latest/userguide/structured-output.html
BEDROCK: Final = replace(CLAUDE, plain_argument_names=False, request_limits=None)

# https://developers.openai.com/api/docs/guides/structured-outputs#supported-schemas
_OPENAI_STRICT: Final = Subset(
    keywords=_STRUCTURE
    | {"const", "format", "pattern", "minLength", "maxLength", "minItems", "maxItems", "prefixItems"}
    | {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"},
    formats=_FORMATS,
    refused_syntax=frozenset({Syntax.BACKREFERENCE}),  # a grammar cannot express one
    refused_characters=frozenset('"\n'),  # "... is not allowed in string literals for structured outputs"
    beside_reference=frozenset(),  # "$ref cannot have keywords"
    closed=True,
    all_required=True,
    declared_required=True,
    typed=True,  # "schema must have a 'type' key"
    no_booleans=True,
    lone_unions=True,  # an object beside `anyOf` would have to be closed against its own branches
)
OPENAI: Final = SchemaRules(
    # "schema must have type 'object' and not have 'oneOf'/'anyOf'/'allOf'/'enum'/'not' at the top level"
    plain_root=True,
    root_refuses=frozenset({"enum", "const", "not"}),
    object_output=True,
    explicit_members=True,  # "object schema missing properties", "array schema missing items"
    # "regex lookaround is not supported", and "... is not a 'regex'" for what Python's `re` cannot compile.
    refused_syntax=frozenset({Syntax.LOOKAROUND, Syntax.NOT_PYTHON}),
    strict=_OPENAI_STRICT,
    output=_OPENAI_STRICT,
    output_switch=True,
    size_limits=SizeLimits(
        properties=5000, depth=10, enum_values=1000, characters=120_000, long_enum=250, long_enum_characters=15_000
    ),
)

# google-genai, `GenerationConfig.response_json_schema`. Gemini ignores the constraints that are not listed there.
_GEMINI_KEYWORDS: Final = (
    _STRUCTURE
    | ANNOTATIONS
    | {"format", "prefixItems", "minItems", "maxItems", "minimum", "maximum", "oneOf", "propertyOrdering"}
)
_GEMINI_TOOLS: Final = Subset(
    beside_reference=frozenset({"description", "default"}),  # "only description and default can be set alongside it"
    declared_required=True,  # "required[0]: property is not defined"
    const_as_enum=True,
)
GEMINI: Final = SchemaRules(
    only_defs=True,
    tools=_GEMINI_TOOLS,
    strict=_GEMINI_TOOLS,  # its VALIDATED mode takes the same schemas
    only_intricate_tools=True,
    output=replace(
        _GEMINI_TOOLS,
        keywords=_GEMINI_KEYWORDS,
        beside_reference=frozenset(),
        recursion=Recursion.OPTIONAL,
        one_type_enums=True,  # its enums hold strings and numbers, so null needs a branch of its own
    ),
    keyword_code="gemini_schema_keyword_omitted",
    reference_code="gemini_schema_reference_unsupported",
)
# Gemini behind Chat. Gateways pass a tool on as google-genai's `Schema`, where a keyword such as `exclusiveMinimum` is
# an "Unknown name": https://github.com/theopenco/llmgateway/issues/1763
GEMINI_CHAT: Final = replace(
    GEMINI,
    plain_root=True,
    tools=replace(
        _GEMINI_TOOLS,
        keywords=_STRUCTURE
        | {"default", "format", "pattern", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"},
        one_type_enums=True,
    ),
    only_intricate_tools=False,
)

# Kimi answers "not a valid moonshot flavored json schema". https://github.com/vercel/ai/pull/18921
KIMI: Final = SchemaRules(
    plain_root=True,
    root_refuses=frozenset({"enum", "const"}),  # either would give the root another type
    only_defs=True,  # "references must start with #/$defs/"
    tools=Subset(
        beside_reference=frozenset({"description"}),  # "type should be defined in the referenced schema"
        declared_required=True,
        typed=True,
        no_booleans=True,  # "items must be an object"
        lone_unions=True,  # "type should be defined in anyOf items instead of the parent schema"
        one_type_enums=True,
    ),
)

# llama.cpp makes a grammar of any schema, and Ollama of an output schema. That fails for a property whose schema is
# `true`, which Ollama refuses in a tool too, and for a pattern that is not anchored.
_GRAMMAR: Final = Subset(no_booleans=True, anchored_patterns=True)
OLLAMA: Final = SchemaRules(tools=Subset(no_booleans=True), output=_GRAMMAR)
LLAMA_CPP: Final = SchemaRules(tools=_GRAMMAR, output=_GRAMMAR)
