"""The walk that every schema takes. It copies the schema, and repairs each node that any mode would refuse."""

from typing import Final

from ..core.conversion import Conversion
from ..core.errors import wrong_type
from ..core.paths import At, Json
from ..core.values import NeedsAuditError
from .drafts import lift_required, mend, respell
from .keywords import COUNTS, DEFINITIONS, NAMED, NESTED, NUMBERS, UNIONS, advise, types_of
from .openapi import from_openapi
from .patterns import uses_any
from .rules import SchemaRules

# Each type by its name, which Gemini writes in capitals.
_SCALARS: Final = {
    spelling: name for name in ("string", "number", "integer", "boolean", "null") for spelling in (name, name.upper())
}
_TYPES: Final = _SCALARS | {spelling: name for name in ("object", "array") for spelling in (name, name.upper())}
# With a value of this type, a keyword is valid in every draft, and a shallow copy of its node will do.
_FLAT: Final[dict[str, type]] = {
    **dict.fromkeys(("type", "description", "title", "format", "pattern", "$schema", "$ref"), str),
    **dict.fromkeys(NUMBERS | COUNTS, int),
    "additionalProperties": bool,
}
# With a value of this type, a keyword is valid once the value has been copied.
_DEEP: Final[dict[str, type]] = {
    **dict.fromkeys(("properties", "items", "additionalProperties", "propertyNames", *DEFINITIONS), dict),
    **dict.fromkeys(("enum", "examples"), list),
    **dict.fromkeys(NUMBERS, float),
}
_DYNAMIC: Final = ("$dynamicRef", "$dynamicAnchor", "$recursiveRef", "$recursiveAnchor", "$vocabulary")


class Copier:
    """References are never followed here. `intricate` and `references` tell of the latest schema."""

    def __init__(self, rules: SchemaRules, job: Conversion) -> None:
        self.rules = rules
        self.job = job
        self.at: At = ""
        self.openapi = False
        self.references: list[str] = []
        self.intricate = False  # it has a `$ref` or a `const`, or requires what it does not declare
        self.has_odd_property = False  # one that its object must repair, such as one with `required: true`
        self.upgraded = False  # it is no longer in the draft that it names

    def copy(self, schema: object, at: At, openapi: bool) -> Json:
        if not isinstance(schema, dict):
            raise wrong_type(at, "a schema object", schema)
        self.at, self.openapi = at, openapi
        self.intricate = self.has_odd_property = self.upgraded = False
        self.references.clear()
        try:
            root = self._node(schema, self.job.values.max_depth)
        except (NeedsAuditError, RecursionError):
            root = self.job.values.after_audit(self._node, schema, at)
        if self.upgraded:
            root.pop("$schema", None)
        return root

    def _node(self, schema: Json, depth: int) -> Json:
        node = from_openapi(schema) if self.openapi else schema.copy()
        valid = True  # false if the node needs a closer look
        for key, value in node.items():
            if type(value) is _FLAT.get(key):
                continue
            if key in NAMED and isinstance(value, dict):
                node[key] = self._named(value, depth - 1)
                valid = valid and key in _DEEP
            elif key == "required" and type(value) is list and _declares(schema.get("properties"), value):
                node[key] = value.copy()
            else:
                node[key] = self._nested(value, depth) if key in NESTED else self.job.values.copy(value, depth - 1)
                valid = valid and (type(value) is _DEEP.get(key) or _is_literal_or_union(key, value))
        kind = _TYPES.get(node.get("type", "")) if valid else None
        if kind is not None:
            node["type"] = kind
        elif "type" in node:
            valid = False
        if "$ref" in node and isinstance(node["$ref"], str):  # noted now, since a repair may move it into a union
            self.references.append(node["$ref"])
            self.intricate = True
        if not valid or self.has_odd_property:
            self._repair(node, schema)
        elif (kind == "object" and "properties" not in node) or (kind == "array" and "items" not in node):
            self.add_members(node)
        if "const" in node:
            self.intricate = True
        if "pattern" in node and uses_any(node["pattern"], self.rules.refused_syntax):
            self._advise_of_patterns(node, {"pattern": node.pop("pattern")})
        if "$schema" in node and self.rules.only_defs:
            del node["$schema"]
        return node

    def _named(self, schemas: Json, depth: int) -> Json:
        """Copy the value of a keyword that holds schemas by name, such as `properties`."""
        values = self.job.values
        values.allowance -= len(schemas)
        if depth <= 1 or values.allowance < 0:
            raise NeedsAuditError
        named: Json = {}
        for name, child in schemas.items():
            if type(child) is not dict:
                named[name] = self._irregular(child, depth)
            elif (
                (len(child) == 1 or (len(child) == 2 and type(child.get("description")) is str))
                and type(kind := child.get("type")) is str
                and kind in _SCALARS
            ):
                # Most properties are a scalar with at most a description. Skipping `_node` saves 7% on agents' tools.
                named[name] = leaf = child.copy()
                leaf["type"] = _SCALARS[kind]
            else:
                named[name] = self._node(child, depth - 1)
        return named

    def _irregular(self, child: object, depth: int) -> object:
        """Hand-written schemas may give a property as the bare name of its type, or as null."""
        if child is None or isinstance(child, str):
            return self._node({"type": child}, depth - 1)
        self.has_odd_property = True
        return self._nested(child, depth)

    def _nested(self, value: object, depth: int) -> object:
        """Copy the value of a keyword that holds one schema or a list of them, such as `items` or `anyOf`."""
        if not isinstance(value, (dict, list, tuple)):
            return self.job.values.copy(value, depth - 1)
        self.job.values.allowance -= 1
        if depth <= 1 or self.job.values.allowance < 0:
            raise NeedsAuditError
        if isinstance(value, dict):
            return self._node(value, depth - 1)
        return [self._nested(child, depth - 1) for child in value]

    def _repair(self, node: Json, source: Json) -> None:
        if isinstance(node.get("items"), str):
            node["items"] = self._irregular(node["items"], self.job.values.max_depth)
        if self.has_odd_property:
            lift_required(node, source)
        self.has_odd_property |= node.get("required") is True
        self.upgraded |= respell(node)
        for key in mend(node, self.job.values):
            self.job.report("schema_keyword_approximated", self.at, f"an invalid {key} was described or removed")
        if "required" in node and not _declares(node.get("properties"), node["required"]):
            self.intricate = True
        if "patternProperties" in node:
            self._fit_key_patterns(node)
        if self.rules.only_defs:
            self._localise(node)
        self.add_members(node)

    def add_members(self, node: Json) -> None:
        """Give an object `properties` and an array `items`, for a provider that needs them."""
        if self.rules.explicit_members:
            kinds = types_of(node)
            if "object" in kinds:
                node.setdefault("properties", {})
            if "array" in kinds:
                node.setdefault("items", {})

    def _fit_key_patterns(self, node: Json) -> None:
        patterns = [one for one in node["patternProperties"] if uses_any(str(one), self.rules.refused_syntax)]
        if patterns:
            values = [node["patternProperties"].pop(one) for one in patterns]
            others = node.get("additionalProperties", True)
            if others is not True:  # the keys that matched are now among the others
                node["additionalProperties"] = {"anyOf": values if others is False else [*values, others]}
            self._advise_of_patterns(node, {"key patterns": patterns})

    def _advise_of_patterns(self, node: Json, advice: Json) -> None:
        advise(node, advice, self.job.values)
        self.job.report("schema_keyword_approximated", self.at, "a pattern that the target refuses became advice")

    def _localise(self, node: Json) -> None:
        """Remove what would give a reference any meaning but a place in this schema."""
        node.pop("$id", None)
        for key in _DYNAMIC:
            if node.pop(key, None) is not None:
                self.job.report(self.rules.keyword_code, self.at, f"the target refuses the keyword {key}")


def _is_literal_or_union(key: object, value: object) -> bool:
    """Whether the keyword may hold any value, or is a union of schemas that are all objects."""
    if key in UNIONS:
        return type(value) is list and set(map(type, value)) == {dict}
    return key == "default" or key == "const"


def _declares(properties: object, required: list[object]) -> bool:
    """Whether `required` names only these properties, each once."""
    if not isinstance(properties, dict):
        return not required
    for name in required:
        if type(name) is not str or name not in properties:
            return False
    return len(required) < 2 or len(set(required)) == len(required)
