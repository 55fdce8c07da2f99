"""Nodes that list their values, with `enum` or `const`."""

from collections.abc import Sequence
from typing import Final

from ..core.paths import Json
from .keywords import CONSTRAINTS, types_of

_TYPES: Final[Sequence[tuple[type, str]]] = (
    (str, "string"),
    (bool, "boolean"),
    (int, "integer"),
    (float, "number"),
    (list, "array"),
    (dict, "object"),
)


def type_of(value: object) -> str:
    for kind, name in _TYPES:
        if isinstance(value, kind):
            return name
    return "null"


def values_of(node: Json) -> list[object]:
    return [node["const"]] if "const" in node else node.get("enum", [])


def by_type(node: Json) -> dict[str, list[object]]:
    """The node's values by their type. Null is among them if `type` allows it, as in OpenAI's guide to strict mode."""
    declared, values = types_of(node), values_of(node)
    kinds = list(map(type_of, values))
    has_fractions = "number" in declared or "number" in kinds
    groups: dict[str, list[object]] = {}
    for kind, value in zip(kinds, values, strict=True):
        groups.setdefault("number" if kind == "integer" and has_fractions else kind, []).append(value)
    if "null" in declared:
        groups.setdefault("null", [None])
    return groups


def split_by_type(node: Json) -> None:
    """Give the node the one type of its values, or else a branch for each."""
    groups = by_type(node)
    if len(groups) == 1:
        (node["type"],) = groups
        return
    for key in ("type", "enum", "const"):
        node.pop(key, None)
    node["anyOf"] = [{"type": kind} | ({} if kind == "null" else {"enum": values}) for kind, values in groups.items()]


def as_shapes(node: Json) -> Json:
    """For a node with objects or arrays among its values: a union of schemas that each allow one value."""
    shapes = [_shape(value) for value in values_of(node)]
    annotations = {key: value for key, value in node.items() if key not in CONSTRAINTS}
    return annotations | (shapes[0] if len(shapes) == 1 else {"anyOf": shapes})


def _shape(value: object) -> Json:
    if isinstance(value, dict):
        properties = {name: _shape(member) for name, member in value.items()}
        return {"type": "object", "properties": properties, "required": list(value), "additionalProperties": False}
    if isinstance(value, list):
        positions = [_shape(member) for member in value] or [{"type": "null"}]
        return {"type": "array", "prefixItems": positions, "minItems": len(value), "maxItems": len(value)}
    return {"const": value}
