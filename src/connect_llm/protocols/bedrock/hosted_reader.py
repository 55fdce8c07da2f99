"""The work of Nova's system tools, which Bedrock runs itself: a `toolUse` and a `toolResult` within the answer."""

from typing import Final

from ...core import fields
from ...core.paths import At, Json
from ...ir.parts import Hosted, HostedCall, HostedResult, Native
from ...ir.reading import Reading
from .wire import HOSTED_TOOLS

_INPUT_KEYS: Final = {Hosted.WEB_SEARCH: "query", Hosted.CODE: "snippet"}
_OMITTED: Final = "hosted_tool_artifact_omitted"


def read_hosted_call(block: Json, block_at: At, reading: Reading) -> HostedCall | Native:
    use, at = fields.mapping(block, "toolUse", block_at), (block_at, "toolUse")
    tool = HOSTED_TOOLS.get(fields.string(use, "name", at))
    if tool is None:
        return reading.native("toolUse", block, block_at, _OMITTED)
    given = fields.string(fields.mapping(use, "input", at), _INPUT_KEYS[tool], (at, "input"))
    return HostedCall(tool, fields.string(use, "toolUseId", at), [given] if given else [], block_at)


def read_hosted_result(block: Json, block_at: At, reading: Reading) -> HostedResult | Native:
    """A search shows nothing of what it found: its pages come only as citations."""
    given, at = fields.mapping(block, "toolResult", block_at), (block_at, "toolResult")
    tool = HOSTED_TOOLS.get(fields.string(given, "type", at).removesuffix("_result"))
    if tool is None:
        return reading.native("toolResult", block, block_at, _OMITTED)
    result = HostedResult(tool, fields.string(given, "toolUseId", at), block_at)
    printed = []
    for item, item_at in fields.mappings(given, "content", at) if tool is Hosted.CODE else ():
        run = fields.mapping(item, "json", item_at)
        printed += [fields.string(item, "text", item_at), fields.string(run, "stdOut", (item_at, "json"))]
        if run.get("isError"):
            result.error = fields.string(run, "stdErr", (item_at, "json")) or "error"
    result.output = "".join(printed)
    if given.get("status") == "error":
        result.error = result.error or "error"
    return result
