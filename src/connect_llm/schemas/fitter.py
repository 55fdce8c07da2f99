"""The steps that fit a schema to a provider, in order. Most schemas need only the first, which copies them."""

from contextlib import suppress
from enum import Enum, auto
from typing import Final

from ..core.conversion import Conversion
from ..core.fields import as_mapping
from ..core.paths import At, Json
from .aliases import needs_aliases
from .combining import UnfitError
from .copier import Copier
from .keywords import advise, no_arguments
from .limits import StrictBudget, exceeded_size
from .narrowing import Narrower
from .references import gather_definitions, is_definition, resolve
from .root import ROOT_KEYWORDS, RootMerger
from .rules import SchemaRules, Subset

# A root with no type but one of these is no object.
_NO_OBJECT: Final = frozenset({"enum", "const", "items", "prefixItems"})


class Verdict(Enum):
    """What the target will do with a schema."""

    ENFORCED = auto()  # it holds the model to all of it
    PARTLY_ENFORCED = auto()  # it holds the model to the shape; some constraints are only advice
    UNENFORCED = auto()  # it takes the schema as a hint
    NEEDS_WRAPPER = auto()  # it takes only a plain object as an output format
    CANNOT_BE_HELD = auto()  # it would refuse the schema as an output format


_STRICT: Final = (Verdict.ENFORCED, Verdict.PARTLY_ENFORCED)


class FittedSchema:
    def __init__(self, schema: Json, verdict: Verdict, reason: str = "") -> None:
        self.schema = schema  # what to send; if it cannot be held, the client's schema as a valid one, for a fallback
        self.verdict = verdict
        self.reason = reason  # why less is enforced than the client asked for, if it is
        self.is_strict = verdict in _STRICT


class SchemaFitter:
    """Fits the schemas of one request. What it returns shares nothing with what it is given."""

    def __init__(self, rules: SchemaRules, job: Conversion) -> None:
        self.rules = rules
        self.job = job
        self.copier = Copier(rules, job)
        self.not_plain = ROOT_KEYWORDS | rules.root_refuses  # a plain root has none of these keywords
        self.merged_union = False  # the latest root was a choice, and now allows more than it did

    def parameters(self, schema: object, at: At, openapi: bool) -> Json:
        """The schema of a tool that is not strict."""
        return self._loose_tool(self._tool_root(schema, at, openapi, strict=False), at)

    def strict_parameters(self, schema: object, at: At, openapi: bool) -> FittedSchema:
        if self.rules.strict is None:
            loose = self.parameters(schema, at, openapi)
            return FittedSchema(loose, Verdict.UNENFORCED, "the target has no strict tools")
        root = self._tool_root(schema, at, openapi, strict=True)
        takes_nothing = self.rules.strict.closed and not root.get("properties") and "additionalProperties" not in root
        closed = root | {"properties": {}, "additionalProperties": False} if takes_nothing else root
        try:
            return self._enforced(closed, self.rules.strict, at)
        except UnfitError as error:
            return FittedSchema(self._loose_tool(root, at), Verdict.UNENFORCED, str(error))

    def output(self, schema: object, at: At, strict: bool, openapi: bool) -> FittedSchema:
        """An answer's schema. `strict` is whether the client wants it enforced."""
        rules = self.rules
        subset = rules.output if strict or not rules.output_switch else None
        root = self._copy(schema, at, openapi, subset is not None)
        if rules.object_output and not self._is_plain(root):
            merger = RootMerger(root, at, self.job)
            if not merger.allows_object or merger.has_choice or ("type" not in root and root.keys() & _NO_OBJECT):
                return FittedSchema(root, Verdict.NEEDS_WRAPPER)
            root = self._made_plain(merger, at)
        if subset is None:
            return FittedSchema(root, Verdict.UNENFORCED)
        try:
            fitted = self._enforced(root, subset, at)
        except UnfitError as error:
            return self._loose_output(root, str(error), at)
        if rules.request_limits is not None and not StrictBudget(rules.request_limits).admit_output(fitted.schema):
            return FittedSchema(root, Verdict.CANNOT_BE_HELD, "it has too many optional or union properties")
        return fitted

    def valid(self, schema: object, at: At, openapi: bool) -> Json:
        """The client's schema as a valid one, for a fallback."""
        return self._copy(schema, at, openapi, will_change=True)

    def _tool_root(self, schema: object, at: At, openapi: bool, strict: bool) -> Json:
        root = self._copy({} if schema is None else schema, at, openapi, strict or self.rules.tools is not None)
        if not root:
            return no_arguments()
        if self.rules.plain_root and not self._is_plain(root):
            return self._made_plain(RootMerger(root, at, self.job), at)
        return root

    def _is_plain(self, root: Json) -> bool:
        return root.get("type") == "object" and self.not_plain.isdisjoint(root)

    def _made_plain(self, merger: RootMerger, at: At) -> Json:
        root, self.merged_union = merger.merged(), merger.has_choice
        self.copier.add_members(root)
        if refused := {key: root.pop(key) for key in list(root) if key in self.rules.root_refuses}:
            advise(root, refused, self.job.values)
            self.job.report("schema_keyword_approximated", at, f"the root's {', '.join(refused)} became advice")
        return root

    def _copy(self, schema: object, at: At, openapi: bool, will_change: bool) -> Json:
        """A valid schema of today's draft. If any part of it moves, references lead only to its definitions."""
        self.merged_union = False
        root, references = self.copier.copy(schema, at, openapi), self.copier.references
        if not references or all(is_definition(root, one, self.rules.only_defs) for one in references):
            return root
        stays = not will_change and root == schema and self._is_plain(root) and not needs_aliases(root)
        if stays and all(resolve(root, one) is not None for one in references):
            return root
        # Paths hold only in the schema as it came. Those of the OpenAPI dialect have been translated with it.
        source = root if openapi else self.job.values.detach(as_mapping(schema, at), at)
        if not gather_definitions(source):
            self.job.report(self.rules.reference_code, at, "a $ref leads to no part of its schema, and was removed")
        return self.copier.copy(source, at, False)

    def _loose_tool(self, root: Json, at: At) -> Json:
        subset = self.rules.tools
        if subset is None or (self.rules.only_intricate_tools and not self.copier.intricate):
            return root
        narrower = self._narrower(root, subset, at)
        try:
            narrowed = narrower.narrowed()
        except UnfitError as error:
            self.job.report("schema_keyword_approximated", at, f"a tool's schema became its description: {error}")
            narrowed = no_arguments()
            advise(narrowed, {"schema": root}, self.job.values)
            return narrowed
        if narrower.loosened:
            self.job.report("schema_keyword_approximated", at, narrower.losses())
        return narrowed

    def _loose_output(self, root: Json, reason: str, at: At) -> FittedSchema:
        """An output schema that cannot be enforced is still a hint, to a target that takes it as it would a tool's."""
        subset = self.rules.tools
        if self.rules.loose_output:
            with suppress(UnfitError):
                loose = root if subset is None else self._narrower(root, subset, at).narrowed()
                return FittedSchema(loose, Verdict.UNENFORCED, reason)
        return FittedSchema(root, Verdict.CANNOT_BE_HELD, reason)

    def _enforced(self, root: Json, subset: Subset, at: At) -> FittedSchema:
        if self.merged_union:
            raise UnfitError("its root is a union")
        narrower = self._narrower(root, subset, at)
        narrowed = narrower.narrowed()
        limits = self.rules.size_limits
        if limits is not None and (excess := exceeded_size(narrowed, narrower.written, limits)):
            raise UnfitError(f"it is past the target's limit on {excess}")
        if narrower.loosened:
            return FittedSchema(narrowed, Verdict.PARTLY_ENFORCED, narrower.losses())
        return FittedSchema(narrowed, Verdict.ENFORCED)

    def _narrower(self, root: Json, subset: Subset, at: At) -> Narrower:
        return Narrower(root, bool(self.copier.references), subset, at, self.job)
