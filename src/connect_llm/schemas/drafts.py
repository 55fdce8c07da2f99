"""Making one node valid in draft 2020-12. Claude and OpenAI check tools against it, and one fault fails a request."""

from typing import Final

from ..core.paths import Json
from ..core.values import Values
from .keywords import COUNTS, NAMED, NESTED, NUMBERS, UNIONS, advise, properties_of, required_of
from .openapi import allow_null, unquoted

# Hand-written schemas borrow the names of types from programming languages.
_TYPE_NAMES: Final = {
    spelling: name
    for name, others in {
        "string": ("str", "text"),
        "integer": ("int", "long", "int32", "int64"),
        "number": ("float", "double", "decimal"),
        "boolean": ("bool",),
        "array": ("list", "tuple"),
        "object": ("dict", "map"),
        "null": ("none",),
    }.items()
    for spelling in (name, *others)
}
_LISTS: Final = frozenset({*UNIONS, "prefixItems"})
# What the meta-schema lets each keyword hold: https://json-schema.org/draft/2020-12/schema
_VALUE_TYPES: Final[dict[str, tuple[type, ...]]] = {
    **dict.fromkeys(NESTED, (dict, bool)),
    **dict.fromkeys((*NAMED, "dependentRequired"), (dict,)),
    **dict.fromkeys((*_LISTS, "required", "enum", "examples"), (list,)),
    **dict.fromkeys(NUMBERS, (int, float)),
    **dict.fromkeys(COUNTS, (int,)),
    **dict.fromkeys(("title", "description", "format", "pattern", "$ref", "$schema", "$anchor", "$comment"), (str,)),
    **dict.fromkeys(("uniqueItems", "deprecated", "readOnly", "writeOnly"), (bool,)),
    "type": (str, list),
}
# How the drafts differ: https://json-schema.org/specification/migration
_EXCLUSIVE: Final = {"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"}
_MAYBE_OLD: Final = frozenset({"items", "additionalItems", "dependencies", "id", "$id", "required", *_EXCLUSIVE})


def mend(node: Json, values: Values) -> list[str]:
    """Change a respelled node in place, after its children. Returns the keywords that had a value no draft allows."""
    advice: Json = {}
    invalid: list[str] = []
    for key in [key for key, value in node.items() if key in _VALUE_TYPES and not _is_valid(key, value)]:
        if not _mend_value(node, key, advice):
            invalid.append(key)
    if "type" in node and not _name_types(node, advice):
        invalid.append("type")
    if "required" in node:
        node["required"] = list(dict.fromkeys(required_of(node)))
    if "nullable" in node and node.pop("nullable") is True:  # OpenAPI's word, which servers of tools pass on
        allow_null(node)
    advise(node, advice, values)
    return invalid


def lift_required(node: Json, source: Json) -> None:
    """In draft 3 a property says of itself that it is required."""
    properties = properties_of(source).items()
    names = [name for name, child in properties if isinstance(child, dict) and child.get("required") is True]
    if names:
        node["required"] = [*required_of(node), *names]


def respell(node: Json) -> bool:
    """Say in today's words what drafts 3 to 7 said in others. True if anything changed."""
    if _MAYBE_OLD.isdisjoint(node):
        return False
    before = node.copy()
    rest = node.pop("additionalItems", None)  # it has a meaning only beside a list of `items`
    if isinstance(node.get("items"), list):
        node.setdefault("prefixItems", node.pop("items"))
        if rest is not None:
            node["items"] = rest
    for key, bound in _EXCLUSIVE.items():  # draft 4 has a flag beside the bound
        if isinstance(node.get(key), bool) and node.pop(key) and bound in node:
            node[key] = node.pop(bound)
    if isinstance(node.get("dependencies"), dict):
        for name, needs in node.pop("dependencies").items():
            group = node.setdefault("dependentRequired" if isinstance(needs, list) else "dependentSchemas", {})
            if isinstance(group, dict):
                group[name] = needs
    if isinstance(node.get("required"), bool):
        del node["required"]
    node.pop("id", None)
    # An `$id` may no longer have a fragment.
    if "$id" in node and (not isinstance(node["$id"], str) or "#" in node["$id"][:-1]):
        del node["$id"]
    return node != before


def _is_valid(key: str, value: object) -> bool:
    allowed = _VALUE_TYPES[key]
    if not isinstance(value, allowed) or (isinstance(value, bool) and bool not in allowed):
        return False
    if isinstance(value, list) and key in _LISTS:
        return bool(value) and all(map(_is_schema, value))
    if isinstance(value, dict) and key in NAMED:
        return all(map(_is_schema, value.values()))
    return True


def _is_schema(value: object) -> bool:
    return isinstance(value, (dict, bool))


def _mend_value(node: Json, key: str, advice: Json) -> bool:
    """False if some of its meaning is lost."""
    value = node[key]
    if value is None or value == []:  # how some languages write that there is nothing
        del node[key]
    elif (key in NUMBERS or key in COUNTS) and type(whole := unquoted(value)) is int:
        node[key] = whole
    elif key in COUNTS and isinstance(value, float) and value.is_integer():
        node[key] = int(value)
    elif key in ("required", "examples"):
        node[key] = [value]
    else:
        if key in NAMED and isinstance(value, dict):
            node[key] = {name: child if _is_schema(child) else {} for name, child in value.items()}
        elif key in _LISTS and isinstance(value, list):
            node[key] = [child if _is_schema(child) else {} for child in value]
        else:
            del node[key]
            if key not in NAMED and key not in NESTED:  # those may hold advice of their own
                advice[key] = value
        return False
    return True


def _name_types(node: Json, advice: Json) -> bool:
    """False if some name is of no known type."""
    given = node["type"]
    listed = given if isinstance(given, list) else [given]
    spellings = [str(one).lower() if one is None or isinstance(one, str) else "" for one in listed]
    names = dict.fromkeys(map(_TYPE_NAMES.get, spellings))
    if names and None not in names:
        node["type"] = list(names) if isinstance(given, list) else _TYPE_NAMES[spellings[0]]
        return True
    del node["type"]
    if "any" not in spellings:  # draft 3's word for no type
        advice["type"] = given
    return "any" in spellings
