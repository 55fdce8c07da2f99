"""The vocabulary of JSON Schema, and the way from a node to its parts."""

from typing import Final

from ..core.paths import Json
from ..core.values import Values

UNIONS: Final = ("anyOf", "oneOf", "allOf")
DEFINITIONS: Final = ("$defs", "definitions")
# Keywords that hold schemas by name, and those that hold one schema or a list of them.
NAMED: Final = frozenset({"properties", *DEFINITIONS, "patternProperties", "dependentSchemas", "dependencies"})
NESTED: Final = frozenset(
    {*UNIONS, "not", "if", "then", "else"}
    | {"items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"}
    | {"additionalProperties", "unevaluatedProperties", "propertyNames"}
)
_HOLDERS: Final = NAMED | NESTED
NUMBERS: Final = frozenset({"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"})
COUNTS: Final = frozenset(
    bound + what for bound in ("min", "max") for what in ("Length", "Items", "Properties", "Contains")
)
# Keywords that rule values out.
CONSTRAINTS: Final = (_HOLDERS | NUMBERS | COUNTS).difference(DEFINITIONS) | frozenset(
    {"type", "enum", "const", "format", "pattern", "required", "dependentRequired", "uniqueItems", "$ref"}
)
# Keywords that only tell the reader something.
ANNOTATIONS: Final = frozenset({"title", "description", "default", "examples", "deprecated", "readOnly", "writeOnly"})
# Keywords that serve tooling, and say nothing to a model.
BOOKKEEPING: Final = frozenset({"$schema", "$id", "$anchor", "$comment", "discriminator"})


def no_arguments() -> Json:
    return {"type": "object", "properties": {}}


def without_definitions(root: Json) -> Json:
    rest = root.copy()
    for key in DEFINITIONS:
        rest.pop(key, None)
    return rest


def properties_of(node: Json) -> Json:
    properties = node.get("properties")
    return properties if isinstance(properties, dict) else {}


def required_of(node: Json) -> list[str]:
    required = node.get("required")
    return [name for name in required if isinstance(name, str)] if isinstance(required, list) else []


def types_of(node: Json) -> list[str]:
    kind = node.get("type")
    return [kind] if isinstance(kind, str) else kind if isinstance(kind, list) else []


def children(node: Json) -> list[Json]:
    """The schemas directly within a node. A property called `type` or `$ref` is never taken for a keyword."""
    held: list[object] = []
    for key, value in node.items():
        if key in NAMED and isinstance(value, dict):
            held += value.values()
        elif key in NESTED:
            held += value if isinstance(value, list) else [value]
    return [child for child in held if isinstance(child, dict)]


def nodes(root: Json) -> list[Json]:
    """A schema and all the schemas within it. References are not followed."""
    found = [root]
    for node in found:
        if not _HOLDERS.isdisjoint(node):
            found += children(node)
    return found


def advise(node: Json, advice: Json, values: Values) -> None:
    """Tell the model, in a node's description, of keywords that the node cannot have.

    The advice must hold no advice on schemas of their own, or its escapes would double at every level.
    """
    if advice:
        words = ", ".join(f"{key}: {values.dumps(value)}" for key, value in advice.items())
        node["description"] = f"{node.get('description') or ''} ({words})".lstrip()
