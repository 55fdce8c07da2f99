"""How a request gets its JSON output: by the first of these that the target, its model and the profile allow.

1. The target's own output format, with the root wrapped or optional properties made nullable if it needs that.
2. JSON mode, with the schema in an instruction.
3. A tool that takes the answer as its arguments. It is forced if the client has no tools of its own.
4. An instruction alone.

What the answer must undo is left in the notes, for `answer/editing.py`.
"""

from typing import Final

from ..core.conversion import Conversion
from ..core.paths import Json
from ..ir.parts import Hosted, ToolKey
from ..ir.request import FittedRequest, Mode, OutputFormat, Tool, ToolChoice
from ..ir.traits import Forcing
from ..reasoning.effort import host_intent
from ..schemas.aliases import needs_aliases
from ..schemas.fitter import FittedSchema, SchemaFitter, Verdict
from ..schemas.keywords import properties_of
from ..schemas.root import ROOT_KEYWORDS
from ..schemas.wrapping import require_all, wrap

_ANSWER_TOOL: Final = "json_answer"
_ANSWER_TOOL_PURPOSE: Final = "Give your final answer. Call this once, when you need no other tool."


def json_instruction(schema: Json | None, job: Conversion) -> str:
    words = "Write your final answer as one JSON value, with no code fence and no other text."
    return words if schema is None else f"{words} It must match this JSON Schema:\n{job.values.dumps(schema)}"


class OutputPlanner:
    def __init__(self, output: OutputFormat, request: FittedRequest, job: Conversion) -> None:
        self.output = output
        self.request = request
        self.notes = request.notes
        self.traits = request.traits
        self.job = job
        self.fitter = SchemaFitter(request.traits.schemas, job)
        self.at = output.at

    def fit(self) -> None:
        """Runs before the history is repaired and the tools are lowered, since it may add to either."""
        output, request = self.output, self.request
        if output.unquoted:
            self.notes.edit().unquoted = True
        reason = self._why_not_beside_tools()
        if (schema := output.schema) is None:
            if reason := reason or self._why_no_json_mode():
                self._instruct(None, reason)
            return
        allows_json = not reason
        if reason or not (self.traits.output_schema and request.rules.output_schema):
            schema = self.fitter.valid(schema, self.at, output.openapi)
            reason = reason or "this model takes no output schema"
        else:
            fitted = self._as_output(schema)
            if fitted.verdict is not Verdict.CANNOT_BE_HELD:
                self._send(fitted)
                return
            schema, reason = fitted.schema, f"the target cannot hold the output schema: {fitted.reason}"
        if allows_json and not self._why_no_json_mode():
            self._instruct(schema if _is_object(schema) else self._wrapped(schema), reason)
            request.output = OutputFormat(self.at)
        elif self._can_force_answer():
            self._add_answer_tool(schema, reason)
        else:
            is_container = schema.get("type") in ("object", "array")  # a scalar could not be told from prose
            self._instruct(schema if is_container else self._wrapped(schema), reason)

    def _why_not_beside_tools(self) -> str:
        request = self.request
        if (request.tools or request.hosted) and not (request.rules.json_with_tools and self.traits.json_with_tools):
            return "this model has no JSON output beside tools"
        return ""

    def _why_no_json_mode(self) -> str:
        if not (self.traits.json_mode and self.request.rules.json_mode):
            return "this model has no JSON mode"
        searches = any(tool.kind is Hosted.WEB_SEARCH for tool in self.request.hosted)
        if searches and not self.traits.json_mode_with_search:
            return "web search excludes JSON mode"
        return ""

    def _as_output(self, schema: Json) -> FittedSchema:
        strict = self.output.strict is not False
        fitted = self.fitter.output(schema, self.at, strict, self.output.openapi)
        if fitted.verdict is Verdict.NEEDS_WRAPPER:
            fitted = self.fitter.output(self._wrapped(fitted.schema), self.at, strict, False)
            self._report("the output schema is wrapped in an object, which the answer loses again")
        subset = self.traits.schemas.output
        if strict and fitted.verdict is Verdict.UNENFORCED and subset is not None and subset.all_required:
            return self._with_nulls(fitted)
        return fitted

    def _with_nulls(self, loose: FittedSchema) -> FittedSchema:
        if self.request.hosted or "logprobs" in self.request.settings:
            return loose  # removing nulls would move the text that citations and tokens point to
        schema = self.job.values.detach(loose.schema, self.at)
        keys = require_all(schema)
        if keys is None or not (fitted := self.fitter.output(schema, self.at, True, False)).is_strict:
            return loose
        if keys:
            self.notes.edit().null_keys = keys
        self._report("the output schema's optional properties are required, and null stands for an absent one")
        return fitted

    def _send(self, fitted: FittedSchema) -> None:
        self.output.schema, self.output.strict = fitted.schema, fitted.is_strict
        if fitted.reason:
            extent = "is enforced only in part" if fitted.is_strict else "is not enforced"
            self.job.report("strict_schema_approximated", self.at, f"the output schema {extent}: {fitted.reason}")

    def _can_force_answer(self) -> bool:
        """Forcing must cost the client nothing: not its own tool choice, a hosted tool, or the model's thinking."""
        request, rules, choice = self.request, self.request.rules, self.request.choice
        if not (rules.functions and rules.forced_choice) or request.hosted or request.mcp_servers:
            return False
        if choice is not None and (choice.mode is not Mode.AUTO or choice.allowed):
            return False
        intent = host_intent(self.job) or request.intent
        thinks = rules.thinks_by_default if intent.empty else not (intent.disabled and rules.stops_thinking)
        return self.traits.forcing is Forcing.ALWAYS or (self.traits.forcing is Forcing.UNLESS_THINKING and not thinks)

    def _add_answer_tool(self, schema: Json, reason: str) -> None:
        request, name, attempt = self.request, _ANSWER_TOOL, 1
        taken = {tool.name for tool in request.tools}
        while name in taken:
            name, attempt = f"{_ANSWER_TOOL}_{attempt}", attempt + 1
        if not (_is_object(schema) and properties_of(schema)) or needs_aliases(schema):
            schema = self._wrapped(schema)
        if request.tools:  # forcing would silence an agent between its calls, and Gemini may refuse it with many tools
            request.instruct(f"Give your final answer by calling {name}, never as text.", self.at)
        else:
            request.choice = ToolChoice(Mode.REQUIRED, self.at, [ToolKey(name)], True)
        tool = Tool(name, _ANSWER_TOOL_PURPOSE, self.output.described(schema), self.at, "schema")
        request.tools = [tool, *request.tools]  # first, so that tools declared later do not move it
        request.output = None
        edits = self.notes.edit()
        edits.finds_json, edits.answer_tool = True, name
        self._report(f"{reason}, so the answer is asked for as a call, and given as text")

    def _instruct(self, schema: Json | None, reason: str) -> None:
        words = json_instruction(None if schema is None else self.output.described(schema), self.job)
        self.request.instruct(words, self.at)
        self.request.output = None
        self.notes.edit().finds_json = True
        self.job.report("json_instruction_added", self.at, f"{reason}, so the format is asked for and not enforced")

    def _wrapped(self, schema: Json) -> Json:
        edits = self.notes.edit()
        edits.finds_json = edits.wrapped = True
        return wrap(schema)

    def _report(self, message: str) -> None:
        self.job.report("response_format_approximated", self.at, message)


def _is_object(schema: Json) -> bool:
    return schema.get("type") == "object" and ROOT_KEYWORDS.isdisjoint(schema)
