"""Tools that are loaded, added or removed within the conversation.

Other formats have one list of tools. Additions go to its end, and deferred tools are in it from the start, since any
change to the list costs the whole cached prompt.
"""

from typing import Final

from ...core import fields
from ...core.paths import At, Json
from ...ir.parts import ToolKey
from ...ir.reading import Reading, Shape
from ...ir.request import Request
from ..common.marks import MARK_KEYS, read_mark
from .tools_reader import read_tool

Change = tuple[Json, At]  # a `tool_addition` or `tool_removal` block, and its place
_CHANGE: Final = Shape({"type", "tool", *MARK_KEYS})


class ToolChanges:
    def __init__(self, request: Request, reading: Reading) -> None:
        self.request = request
        self.reading = reading
        self.known = {tool.name: tool for tool in request.tools}
        self.loaded = set(reading.loaded_tools)
        self.removed: dict[str, At] = {}  # by name, with the place that says so

    def apply(self, changes: list[Change]) -> None:
        request = self.request
        for block, at in changes:
            self._change(block, at)
        for at in self.removed.values():
            self.reading.report("tool_withdrawn", at, "a removed tool is left out for the whole conversation")
        request.tools = [tool for name, tool in self.known.items() if name not in self.removed]
        if unloaded := [tool for tool in request.tools if tool.deferred and tool.name not in self.loaded]:
            self.reading.set_aside_key("defer_loading", unloaded[0].at)
        request.hosted = [tool for tool in request.hosted if not (tool.key and tool.key.name in self.removed)]

    def _change(self, block: Json, at: At) -> None:
        self.reading.set_aside(block, _CHANGE, at)
        read_mark(block, at, self.reading)  # the IR has no place for it, so it is reported as unwritten
        change, at = fields.required_mapping(block, "tool", at), (at, "tool")
        kind, adds = change.get("type"), block["type"] == "tool_addition"
        if kind == "tool_definition" and adds:
            name = self._define(fields.required_mapping(change, "definition", at), (at, "definition"))
        elif kind == "tool_reference":
            name = fields.string(change, "name", at)
        else:
            self.reading.set_aside_type(kind, at, "hosted_tool_omitted")
            self.request.mcp_servers = ()  # it changes which of their tools the model may call
            return
        if adds:
            self.removed.pop(name, None)
            self.loaded.add(name)
        else:
            self.removed[name] = at

    def _define(self, definition: Json, at: At) -> str:
        """A definition replaces any earlier one of its name."""
        request, name = self.request, fields.string(definition, "name", at)
        request.hosted = [tool for tool in request.hosted if tool.key != ToolKey(name)]
        if definition.get("type") == "mcp_toolset":
            request.mcp_servers = ()  # as above; reading it reports the loss
        tool = read_tool(definition, at, len(self.known), request, self.reading)
        if tool is not None:
            self.known[name] = tool
        return name
