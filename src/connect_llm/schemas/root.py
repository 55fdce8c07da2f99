"""Turning a schema whose root is a reference or a union into one plain object."""

from dataclasses import dataclass
from typing import Final

from ..core.conversion import Conversion
from ..core.errors import ConversionError, invalid
from ..core.paths import At, Json
from .keywords import DEFINITIONS, UNIONS, properties_of, required_of, types_of
from .references import definitions_of

ROOT_KEYWORDS: Final = frozenset({"$ref", *UNIONS})
_MOST_WORK: Final = 1_000_000  # names and keywords carried up from the branches


@dataclass(slots=True)
class _Summary:
    """A node with its reference and its unions folded in, but for the properties."""

    keywords: Json  # its own, and those of a lone branch
    required: dict[str, None]  # what every option needs, in order
    parts: list[Json]  # the nodes directly folded into it
    allows_object: bool  # some value that it allows is an object


class RootMerger:
    """Each node is read once, however many branches refer to it."""

    def __init__(self, root: Json, at: At, job: Conversion) -> None:
        self.root = root
        self.at = at
        self.job = job
        self.definitions = definitions_of(root) | {"#": root}
        self.summaries: dict[int, _Summary] = {}  # by the identity of the node
        self.unions: dict[str, None] = {}  # the keywords that were folded
        self.work = 0
        self.has_choice = len(types_of(root)) > 1  # merging allows what no branch did, or rules out what one did
        try:
            self.allows_object = self._summary(root, 0).allows_object
        except RecursionError:
            raise self._too_many() from None

    def merged(self) -> Json:
        for key in self.unions:
            self.job.report("schema_root_merged", self.at, f"the branches of the root's {key} were merged")
        if not self.allows_object or len(types_of(self.root)) > 1:
            self.job.report("schema_root_merged", self.at, "the schema's root is not an object, and became one")
        summary = self.summaries[id(self.root)]
        merged = summary.keywords | {"type": "object"}
        if summary.parts:
            merged["properties"] = self._properties()
        if summary.required:
            merged["required"] = list(summary.required)
        merged |= {key: self.root[key] for key in DEFINITIONS if key in self.root}
        return self.job.values.detach(merged, self.at)  # a merged branch may also stand among the definitions

    def _summary(self, node: Json, depth: int) -> _Summary:
        if id(node) in self.summaries:
            return self.summaries[id(node)]
        if depth > self.job.values.max_depth:
            raise self._too_many()
        keywords = {key: value for key, value in node.items() if key not in ROOT_KEYWORDS}
        allows_object = "object" in (types_of(node) or ["object"])
        self.summaries[id(node)] = summary = _Summary(keywords, dict.fromkeys(required_of(node)), [], allows_object)
        if "$ref" in node:
            self._fold(summary, [self.definitions.get(node["$ref"])], depth, all_apply=True)
        for key in UNIONS:
            if key in node:
                self.unions[key] = None
                self.has_choice |= key != "allOf" and len(node[key]) > 1
                self._fold(summary, node[key], depth, all_apply=key == "allOf")
        return summary

    def _fold(self, summary: _Summary, branches: list[object], depth: int, *, all_apply: bool) -> None:
        """Branches that allow no object are passed over, since a tool's arguments are always one."""
        given = [branch for branch in branches if isinstance(branch, dict)]
        objects = []
        for branch in given:  # a comprehension would be a third call for each level, which `max_depth` has no room for
            if self._summary(branch, depth + 1).allows_object:
                objects.append(branch)
        summary.allows_object &= bool(objects) or not given
        folded = [self.summaries[id(branch)] for branch in objects]
        self.work += sum(len(one.required) + len(one.keywords) for one in folded)
        if self.work > _MOST_WORK:
            raise self._too_many()
        needed = [name for one in (folded if all_apply else folded[:1]) for name in one.required]
        if not all_apply:
            needed = [name for name in needed if all(name in one.required for one in folded)]
        summary.required |= dict.fromkeys(needed)
        summary.parts += objects
        if len(folded) == 1:
            summary.keywords = folded[0].keywords | summary.keywords

    def _properties(self) -> Json:
        """The root's own, and each of the branches' with all its different schemas."""
        options: dict[object, dict[str, object]] = {}
        pending, seen = [self.root], set()
        while pending:
            node = pending.pop()
            if id(node) not in seen:
                seen.add(id(node))
                pending += reversed(self.summaries[id(node)].parts)
                for name, schema in properties_of(node).items():
                    options.setdefault(name, {}).setdefault(self.job.values.dumps(schema), schema)
        union = "anyOf" if self.has_choice else "allOf"
        listed = {name: list(found.values()) for name, found in options.items()}
        merged = {name: found[0] if len(found) == 1 else {union: found} for name, found in listed.items()}
        # A root that says `{}` of a property leaves it to the branches.
        return merged | {name: schema for name, schema in properties_of(self.root).items() if schema != {}}

    def _too_many(self) -> ConversionError:
        return invalid(self.at, "the branches at the schema's root are too many or nest too deeply")
