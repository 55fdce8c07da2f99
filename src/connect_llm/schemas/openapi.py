"""Reading one node of an OpenAPI-style schema, in Google's JSON, as JSON Schema."""

from typing import Final

from ..core.paths import Json
from .keywords import types_of

_COUNTS: Final = ("minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties")
_LONGEST_INTEGER: Final = len(str(-(2**63)))
# google-genai's `Schema` has no `$` in its keys, and Google's JSON takes each key in snake case too.
_RENAMED: Final[Json] = {
    "ref": "$ref",
    "defs": "$defs",
    "any_of": "anyOf",
    "additional_properties": "additionalProperties",
    "property_ordering": "propertyOrdering",
} | {f"{name[:3]}_{name[3:].lower()}": name for name in _COUNTS}
# These mean the same in both dialects, and most nodes have no others.
_SAME: Final = frozenset({"type", "description", "properties", "required", "items", "title"})


def from_openapi(schema: Json) -> Json:
    """A new node; its children are still the old ones. `nullable` is read later, as in any schema."""
    if _SAME.issuperset(schema) and None not in schema.values():
        return schema.copy()
    node = {_RENAMED.get(key, key): value for key, value in schema.items() if value is not None}
    for key in _COUNTS:
        if key in node:
            node[key] = unquoted(node[key])
    if isinstance(node.get("$ref"), str):
        node["$ref"] = node["$ref"].replace("#/defs/", "#/$defs/")
    if "example" in node:
        node["examples"] = [node.pop("example")]
    if node.get("format") == "enum":
        del node["format"]
    order, properties = node.pop("propertyOrdering", None), node.get("properties")
    if isinstance(order, list) and isinstance(properties, dict):
        node["properties"] = {name: None for name in order if isinstance(name, str) and name in properties} | properties
    kind = node["type"].lower() if isinstance(node.get("type"), str) else None
    if kind == "type_unspecified":
        del node["type"]
    if kind == "integer" and isinstance(node.get("enum"), list):
        node["enum"] = [unquoted(value) for value in node["enum"]]  # this dialect's enums hold only strings
    return node


def allow_null(node: Json) -> None:
    """Say in JSON Schema what `nullable: true` says."""
    kinds = types_of(node)
    if kinds and "null" not in kinds:
        node["type"] = [*kinds, "null"]
    if "const" in node:
        node["enum"] = [node.pop("const")]
    if isinstance(node.get("enum"), list) and None not in node["enum"]:
        node["enum"] = [*node["enum"], None]
    if "anyOf" not in node and "oneOf" not in node and ("$ref" in node or "allOf" in node):
        node["anyOf"] = [{key: node.pop(key) for key in ("$ref", "allOf") if key in node}]
    for key in ("anyOf", "oneOf"):
        if key in node and {"type": "null"} not in node[key]:
            node[key] = [*node[key], {"type": "null"}]


def unquoted(value: object) -> object:
    """The integer that a string spells, as Google's JSON writes one of 64 bits. Any other value stays as it is."""
    if isinstance(value, str) and len(value) <= _LONGEST_INTEGER and value.removeprefix("-").isdecimal():
        return int(value)
    return value
