"""Writing as one node what several say together, for a provider that has no `allOf` or wants `$ref` alone."""

from typing import Any, Final

from ..core.paths import Json
from ..core.values import Values
from .keywords import CONSTRAINTS, types_of
from .references import looping

_MOST_GROWTH: Final = 10  # what is repeated, as a multiple of the schema's size
_TIGHTER: Final = {
    **dict.fromkeys(("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"), max),
    **dict.fromkeys(("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"), min),
}


class UnfitError(Exception):
    """No rewrite brings the schema within the subset. The text is the reason, and quotes nothing from the schema."""


class Combiner:
    """Serves one schema. It changes no node that it is given."""

    def __init__(self, root: Json, definitions: Json, loosened: dict[str, None], values: Values) -> None:
        self.root = root
        self.loosened = loosened  # gets each keyword that no longer holds as it did
        self.values = values
        self.definitions = definitions
        self.root_size = 0  # in characters; it is measured only once something is repeated
        self.copied_size = 0  # of what rewrites have repeated, in characters
        self._looping: set[str] | None = None

    @property
    def looping(self) -> set[str]:
        """The references that lead back to themselves. Finding them takes a walk, which most tools never need."""
        if self._looping is None:
            self._looping = looping(self.definitions)
        return self._looping

    def count_copies(self, schema: object, times: int) -> None:
        """Count what a rewrite repeats, so that the result stays linear in the input."""
        self.root_size = self.root_size or len(self.values.dumps(self.root))
        self.copied_size += times * len(self.values.dumps(schema))
        if self.copied_size > _MOST_GROWTH * self.root_size:
            raise UnfitError("it would grow too large when rewritten")

    def combined(self, parts: list[object], depth: int = 0) -> Json:
        """A node with no `allOf`. It has a constraint beside `$ref` only if the reference loops."""
        flat = _flattened(parts)
        references = list(dict.fromkeys(part["$ref"] for part in flat if "$ref" in part))
        node = self._merged(flat)
        if not references:
            return node
        targets = [self.definitions.get(reference, True) for reference in references]
        if len(targets) == 1 and isinstance(targets[0], dict):
            rest = {key: value for key, value in node.items() if _adds(key, value, targets[0])}
            if CONSTRAINTS.isdisjoint(rest) or (references[0] in self.looping and "properties" not in rest):
                return {"$ref": references[0]} | rest
        if not self.looping.isdisjoint(references):
            raise UnfitError("it extends a recursive definition")
        if depth >= self.values.max_depth:
            raise UnfitError("it nests too deeply")
        self.count_copies(targets, 1)
        return self.combined([*targets, node], depth + 1)

    def _merged(self, parts: list[Json]) -> Json:
        by_keyword: dict[Any, list[object]] = {}
        for part in parts:
            for key, value in part.items():
                if key != "$ref" and key != "allOf":
                    by_keyword.setdefault(key, []).append(value)
        return {key: found[0] if len(found) == 1 else self._joined(key, found) for key, found in by_keyword.items()}

    def _joined(self, key: Any, values: list[Any]) -> object:
        """One value for a keyword that several parts have. Where none says it all, the last one counts."""
        last = values[-1]
        if key not in CONSTRAINTS or all(value == last for value in values):
            return last
        if key in _TIGHTER:
            return _TIGHTER[key](values)
        if key == "required":
            return list(dict.fromkeys(name for names in values for name in names))
        if key == "properties":
            options: dict[Any, list[object]] = {}
            for properties in values:
                for name, schema in properties.items():
                    options.setdefault(name, []).append(schema)
            return {name: found[0] if len(found) == 1 else {"allOf": found} for name, found in options.items()}
        if key in ("items", "additionalProperties"):
            return False if False in values else {"allOf": values}
        if key == "type" and (common := _common_types(values)):
            return common[0] if len(common) == 1 else common
        if key in ("anyOf", "oneOf"):
            raise UnfitError("it asks for two unions at once")
        self.loosened[key] = None
        return last


def _flattened(parts: list[object]) -> list[Json]:
    """The parts and those in their `allOf`, each after what it extends."""
    flat: list[Json] = []
    pending = list(parts)
    while pending:
        part = pending.pop()
        if part is False:
            raise UnfitError("part of it allows no value")
        if isinstance(part, dict):
            flat.append(part)
            pending += part.get("allOf", ())
    return flat[::-1]


def _adds(key: object, value: object, target: Json) -> bool:
    """Whether a keyword beside a reference says anything that its target does not."""
    return key not in CONSTRAINTS or (value != {} and target.get(key) != value)


def _common_types(values: list[object]) -> list[str]:
    """The types that every one of these values of `type` allows. An integer is a number too."""
    listed = [types_of({"type": value}) for value in values]
    names = dict.fromkeys(name for kinds in listed for name in kinds)
    return [
        name for name in names if all(name in kinds or (name == "integer" and "number" in kinds) for kinds in listed)
    ]
