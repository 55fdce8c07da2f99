"""Rewriting a valid schema within the subset that one mode of a provider understands.

A rewrite keeps the meaning where it can. It may leave the model fewer ways to answer, as when an object is closed, but
never takes away what the client asked for, such as the entries of a map. A constraint that must go becomes advice.
Nodes are rewritten from the top down, so advice quotes the schema as it came.
"""

from collections.abc import Iterable
from typing import Any, Final

from ..core.conversion import Conversion
from ..core.paths import At, Json
from .combining import Combiner, UnfitError
from .keywords import (
    BOOKKEEPING,
    CONSTRAINTS,
    DEFINITIONS,
    NAMED,
    NESTED,
    NUMBERS,
    advise,
    properties_of,
    required_of,
    types_of,
)
from .literals import as_shapes, by_type, split_by_type, type_of, values_of
from .patterns import uses_any
from .references import definitions_of, references_in
from .rules import Recursion, Subset

# A branch with none of these only adds a condition to the node around it.
_SHAPING: Final = frozenset({"type", "properties", "items", "$ref", "enum", "const", "anyOf", "oneOf", "allOf"})
_IMPLIED_TYPES: Final = {
    **dict.fromkeys(("properties", "required", "additionalProperties", "patternProperties"), "object"),
    **dict.fromkeys(("items", "prefixItems", "minItems", "maxItems"), "array"),
    **dict.fromkeys(("pattern", "format", "minLength", "maxLength"), "string"),
    **dict.fromkeys(NUMBERS, "number"),
}
_ALL_TYPES: Final = ("string", "number", "boolean", "object", "array", "null")
# Every provider takes a bare `true` or `false` in these.
_SWITCHES: Final = frozenset({"additionalProperties", "unevaluatedProperties", "unevaluatedItems"})
_SCALARS: Final = ("string", "number", "integer", "boolean", "null")
_CONTAINERS: Final = frozenset({dict, list})
_ALWAYS_TAKEN: Final = frozenset({"type", "title", "description"})  # by every subset
# A step is taken only for a node that has its type, or one of its keywords.
_ALTERNATIVES: Final = frozenset({"oneOf", "anyOf", "enum", "const"})
_OF_ARRAYS: Final = frozenset({"items", "prefixItems"})
_OF_OBJECTS: Final = frozenset({"properties", "required", "additionalProperties"})
_JUDGED_BY_VALUE: Final = frozenset({"format", "minItems", "pattern", "enum", "const"})


class Narrower:
    """Serves one schema, whose references all lead to its root or its definitions. It leaves that schema as it is."""

    def __init__(self, root: Json, has_references: bool, subset: Subset, at: At, job: Conversion) -> None:
        self.root = root
        self.subset = subset
        self.at = at
        self.job = job
        self.loosened: dict[str, None] = {}  # the keywords that no longer hold as they did
        self.used = ["#"]  # the references that have been written; rewriting a definition may add more
        self.written: list[Json] = []  # the result's nodes but for bare scalars, so that counting them takes no walk
        self.combiner = Combiner(root, definitions_of(root) if has_references else {}, self.loosened, job.values)

    def narrowed(self) -> Json:
        """Raises `UnfitError`. Definitions that nothing refers to are left out."""
        values = self.job.values
        try:
            root: Any = (
                self._with_definitions() if self.combiner.definitions else self._node(self.root, values.max_depth)
            )
        except RecursionError:
            raise UnfitError("it nests too deeply") from None
        shares_nodes = self.combiner.copied_size > 0
        narrowed: Json = values.detach(root, self.at) if shares_nodes else root
        return narrowed

    def _with_definitions(self) -> Json:
        fitted: dict[str, Any] = {}  # by reference
        for reference in self.used:
            if reference not in fitted:
                fitted[reference] = self._definition(reference)
        root: Json = fitted.pop("#")
        for reference in self.combiner.definitions:
            if reference in fitted:
                _, key, name = reference.split("/", 2)
                root.setdefault(key, {})[name] = fitted[reference]
        return root

    def _definition(self, reference: str) -> object:
        schema = self.combiner.definitions.get(reference, True)
        if self.subset.recursion is Recursion.OPTIONAL and reference in self.combiner.looping:
            schema = self._optional_loops(schema)
        return self._node(schema, self.job.values.max_depth)

    def losses(self) -> str:
        return f"the target cannot enforce {', '.join(self.loosened)} as given"

    def _optional_loops(self, schema: Json) -> Json:
        """A definition, made to end its recursion with an absent property."""
        properties, required, looping = properties_of(schema), required_of(schema), self.combiner.looping
        loops = {name: None for name in required if not looping.isdisjoint(references_in(properties.get(name)))}
        if loops:
            schema = schema | {"required": [name for name in required if name not in loops]}
            self._advise(schema, {"required": list(loops)})
        return schema

    def _node(self, schema: object, depth: int) -> object:
        subset = self.subset
        if depth <= 0:
            raise UnfitError("it nests too deeply")
        if not isinstance(schema, dict):
            if not subset.no_booleans:
                return schema
            schema = {} if schema else {"not": {}}
        if _ALWAYS_TAKEN.issuperset(schema) and schema.get("type") in _SCALARS:  # as most properties are
            return schema.copy()
        must_combine = ("$ref" in schema or "allOf" in schema) and self._must_combine(schema)
        node: Json = self.combiner.combined([schema]) if must_combine else schema.copy()
        if "$ref" in node:
            return self._reference(node, depth)
        if not _ALTERNATIVES.isdisjoint(node):
            node = self._alternatives(node)
        if subset.typed and "type" not in node and "anyOf" not in node:
            self._give_type(node)
        kinds = types_of(node)
        if "array" in kinds or not _OF_ARRAYS.isdisjoint(node):
            self._array(node, "array" in kinds)
        if "object" in kinds or not _OF_OBJECTS.isdisjoint(node):
            self._object(node, "object" in kinds)
        return self._keywords(node, depth)

    def _alternatives(self, node: Json) -> Json:
        if "oneOf" in node and (self.subset.lone_unions or not self._takes("oneOf")):
            if "anyOf" in node:
                raise UnfitError("it asks for two unions at once")
            node["anyOf"] = node.pop("oneOf")
        if "anyOf" in node:
            self._distribute(node)
        if "anyOf" not in node and values_of(node):
            node = self._literals(node)
            if "anyOf" in node:  # its values have become a union
                self._distribute(node)
        return node

    def _takes(self, key: object) -> bool:
        return self.subset.keywords is None or key in self.subset.keywords

    def _must_combine(self, node: Json) -> bool:
        if "$ref" in node and self.subset.beside_reference is not None and len(CONSTRAINTS.intersection(node)) > 1:
            return True
        return "allOf" in node and (self.subset.typed or not self._takes("allOf"))

    def _reference(self, node: Json, depth: int) -> Json:
        reference, beside = node["$ref"], self.subset.beside_reference
        if self.subset.recursion is Recursion.NEVER and reference in self.combiner.looping:
            raise UnfitError("it is recursive")
        self.used.append(reference)
        if beside is None:
            return self._keywords(node, depth)
        self._advise(node, {key: node.pop(key) for key in list(node) if key in CONSTRAINTS and key != "$ref"})
        node = self._keywords(node, depth)
        if not beside.issuperset(node.keys() - {"$ref"}):
            node["anyOf"] = [{"$ref": node.pop("$ref")}]
        return node

    def _literals(self, node: Json) -> Json:
        subset, values = self.subset, values_of(node)
        if subset.closed and not _CONTAINERS.isdisjoint(map(type, values)):
            node = as_shapes(node)
            advise(node, {"enum": values}, self.job.values)
            return node
        if "const" in node:
            node.pop("enum", None)  # it can add nothing
        respell = subset.const_as_enum and "const" in node and type_of(node["const"]) in ("string", "integer", "number")
        if respell:
            node["enum"] = [node.pop("const")]
        if subset.one_type_enums:
            split_by_type(node)
        elif "type" not in node and (subset.typed or respell):
            kinds = list(by_type(node))
            node["type"] = kinds[0] if len(kinds) == 1 else kinds
        return node

    def _distribute(self, node: Json) -> None:
        """Move the constraints beside a union into its branches, if the union must stand alone."""
        if not self.subset.lone_unions:
            return
        shared = {key: value for key, value in node.items() if key in CONSTRAINTS and key != "anyOf"}
        if not shared:
            return
        branches = [branch for branch in node["anyOf"] if branch is not False]
        if all(branch is True or _SHAPING.isdisjoint(branch) for branch in branches):  # such as "this or that key"
            self._advise(node, {"anyOf": node.pop("anyOf")})
            return
        self.combiner.count_copies(shared, len(branches))
        for key in shared:
            del node[key]
        node["anyOf"] = [{"allOf": [shared, branch]} for branch in branches]

    def _give_type(self, node: Json) -> None:
        implied = next((_IMPLIED_TYPES[key] for key in node if key in _IMPLIED_TYPES), None)
        if implied is not None:
            node["type"] = implied
        elif self.subset.closed:
            raise UnfitError("it has a value of no type")
        else:
            node["anyOf"] = [{"type": kind} for kind in _ALL_TYPES]

    def _array(self, node: Json, is_array: bool) -> None:
        if node.get("items") is False and (self.subset.no_booleans or not self._takes("prefixItems")):
            del node["items"]
            node["maxItems"] = len(node.get("prefixItems", ()))
        elif node.get("items") in ({}, True) and self.subset.typed:
            del node["items"]
        if "prefixItems" in node and not self._takes("prefixItems"):
            self._widen_tuple(node)
        elif "prefixItems" in node and "items" not in node and self.subset.closed:
            self.combiner.count_copies(node["prefixItems"], 1)
            node["items"] = self._any_of(node["prefixItems"])
        if self.subset.closed and is_array and "items" not in node:
            raise UnfitError("it has an array of values of no type")

    def _widen_tuple(self, node: Json) -> None:
        """Let every position hold what any may, and describe the order."""
        positions = node.pop("prefixItems")
        allowed = [*positions, node["items"]] if node.get("items") not in (None, {}, True) else positions
        node["items"] = self._any_of(allowed)
        if node["items"] != positions[0]:
            self._advise(node, {"prefixItems": [_outline(position) for position in positions]})

    def _any_of(self, schemas: list[object]) -> object:
        options = list({self.job.values.dumps(schema): schema for schema in schemas}.values())
        return options[0] if len(options) == 1 else {"anyOf": options}

    def _object(self, node: Json, is_object: bool) -> None:
        subset, properties = self.subset, properties_of(node)
        if subset.closed and not is_object:
            for key in _OF_OBJECTS:  # they say nothing of other types
                node.pop(key, None)
            return
        if subset.no_booleans and False in properties.values():
            node["properties"] = properties = {name: one for name, one in properties.items() if one is not False}
        required = node.get("required", ())
        undeclared = [name for name in required if name not in properties]
        if subset.closed:
            self._close(node, bool(undeclared))
        if undeclared and subset.declared_required and (is_object or "properties" in node):
            node["required"] = required = [name for name in required if name in properties]
            self._advise(node, {"required": undeclared})
        if subset.refused_characters and self._has_refused_characters(properties):
            raise UnfitError("a property's name has a character that the target refuses")
        if subset.all_required and is_object and len(required) < len(properties):
            raise UnfitError("it has an optional property")

    def _close(self, node: Json, requires_others: bool) -> None:
        """Forbid the keys that an object does not list. One that lives by such keys is a map, and cannot be closed."""
        others, properties = node.get("additionalProperties"), node.setdefault("properties", {})
        is_map = others is not False and (requires_others or not properties or others not in (None, True, {}))
        if is_map or node.get("patternProperties"):
            raise UnfitError("it has a map, whose keys are open")
        if others is not None and others is not False:
            self.loosened["additionalProperties"] = None
        node["additionalProperties"] = False

    def _keywords(self, node: Json, depth: int) -> Json:
        """The keywords that the subset takes, with their schemas rewritten, and the others as advice."""
        kept: Json = {}
        advice: Json = {}
        taken = self.subset.keywords
        for key, value in node.items():
            if key in _ALWAYS_TAKEN:
                kept[key] = value
            elif key in DEFINITIONS:
                continue
            elif (taken is not None and key not in taken) or (key in _JUDGED_BY_VALUE and not self._allows(key, value)):
                if key not in BOOKKEEPING and not (key == "uniqueItems" and value is False):
                    advice[key] = value
            elif key in NAMED:
                kept[key] = {name: self._node(child, depth - 2) for name, child in value.items()}
            elif key not in NESTED or (key in _SWITCHES and not (value and isinstance(value, dict))):
                kept[key] = value
            elif isinstance(value, list):
                kept[key] = [self._node(child, depth - 2) for child in value]
            else:
                kept[key] = self._node(value, depth - 1)
        if "minItems" in advice and self._takes("minItems"):
            kept["minItems"] = self.subset.most_min_items
        if advice:
            self._advise(kept, advice)
        self.written.append(kept)
        return kept

    def _allows(self, key: object, value: Any) -> bool:
        subset = self.subset
        if key == "format":
            return subset.formats is None or value in subset.formats
        if key == "minItems":
            return subset.most_min_items is None or value <= subset.most_min_items
        if key == "pattern":
            anchored = value.startswith("^") and value.endswith("$")
            return (anchored or not subset.anchored_patterns) and not uses_any(value, subset.refused_syntax)
        if key == "enum":
            return bool(value) and not self._has_refused_characters(value)
        return not self._has_refused_characters([value])

    def _has_refused_characters(self, values: Iterable[object]) -> bool:
        text = "".join([value for value in values if isinstance(value, str)])
        return not self.subset.refused_characters.isdisjoint(text)

    def _advise(self, node: Json, advice: Json) -> None:
        advise(node, advice, self.job.values)
        for key in advice:
            if key in CONSTRAINTS:
                self.loosened[key] = None


def _outline(schema: object) -> Json:
    """What tells one position of a tuple from another, without the schemas within it."""
    telling = ("type", "title", "description", "const", "$ref")
    return {key: schema[key] for key in telling if key in schema} if isinstance(schema, dict) else {}
