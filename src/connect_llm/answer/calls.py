"""Giving an answer's calls the ids, names and arguments that the client knows: `request/tools.py` in reverse."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final

from ..calls.arguments import as_object, as_text, parse_object, rename_arguments, report_invalid
from ..calls.ids import ClientIds
from ..calls.repeats import opens_oddly, plain_arguments
from ..core.conversion import Conversion
from ..ir.notes import SentTool
from ..ir.parts import FUNCTION, Call, ToolKey, ToolKind
from ..request.tools import flat_name

_CUSTOM: Final = ToolKind.CUSTOM


@dataclass(slots=True)
class Rewrite:
    """A call's arguments cannot go to the client as they came, and so must be whole first."""

    from_free_text: bool  # the upstream took the tool for a custom one
    own_names: Mapping[str, str]  # the client's names of arguments, by their aliases


class CallRestorer:
    """Serves one answer. For a copy there is nothing to undo, and only a missing id is made up."""

    def __init__(self, ids: ClientIds, tools: Mapping[str, SentTool], copied: bool, job: Conversion) -> None:
        self._ids = ids
        self._tools = tools
        self._copied = copied
        self._job = job

    def restore(self, call: Call) -> Rewrite | None:
        """Give a call its id and its name."""
        if self._copied:
            call.id = call.id or ("" if self._ids.rules.optional else self._ids.give(""))
            return None
        call.id = self._ids.give(call.id)
        if call.key is None and not self._tools:
            return None
        free_text = _kind(call.key) is _CUSTOM
        name = flat_name(call.key) if call.key else call.name
        tool = self._tools.get(name)
        call.key, call.name = (tool.key, tool.key.name) if tool else (None, name)
        own_names = tool.own_names if tool else {}
        upstream_kind = _CUSTOM if free_text else FUNCTION
        if own_names or _kind(call.key) is not upstream_kind:
            return Rewrite(free_text, own_names)
        return None

    def fit_arguments(self, call: Call, rewrite: Rewrite | None, as_objects: bool, cut_off: bool) -> bool:
        """Put whole arguments in the client's form. False if the client cannot be given this call."""
        kind, given, job = _kind(call.key), call.arguments, self._job
        if rewrite is None and kind is not FUNCTION:
            return True  # free text on both sides
        if rewrite is not None and rewrite.from_free_text:
            call.arguments = {"input": given}
        elif isinstance(given, str) and not self._copied and (opens_oddly(given) or "}{" in given):
            call.arguments = plain_arguments(given)
        if kind is _CUSTOM:
            call.arguments = self._unwrapped(call)
            return True
        if cut_off and isinstance(call.arguments, str) and not call.arguments.strip():
            if as_objects:  # `{}` would be a call that the model never made
                report_invalid(call, job)
            return not as_objects
        if rewrite is not None and rewrite.own_names:
            rename_arguments(call, rewrite.own_names, job)
        fitted = as_object(call, job) if as_objects or kind is not FUNCTION else as_text(call.arguments, job.values)
        if fitted is not None:
            call.arguments = fitted
        return fitted is not None

    def _unwrapped(self, call: Call) -> str:
        """The free text of a custom tool that the upstream knew as a function with one string argument."""
        given, job = call.arguments, self._job
        wrapper = (parse_object(given, call.at, job.values) if isinstance(given, str) else given) or {}
        if isinstance(text := wrapper.get("input"), str):
            if len(wrapper) > 1:
                job.report("tool_arguments_invalid", call.at, "a custom tool's call has arguments beside its input")
            return text
        if len(wrapper) == 1 and isinstance(text := next(iter(wrapper.values())), str):
            return text  # models name the lone argument after what it holds, such as `patch`
        report_invalid(call, job)
        return given if isinstance(given, str) else job.values.dumps(given)


def _kind(key: ToolKey | None) -> ToolKind:
    return FUNCTION if key is None else key.kind
