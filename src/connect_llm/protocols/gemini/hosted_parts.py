"""The parts of hosted tools: code and its result, and the calls that `includeServerSideToolInvocations` shows."""

from typing import Final

from ...core import fields
from ...core.conversion import Conversion
from ...core.paths import At, Json
from ...ir.hosted_work import is_ours
from ...ir.parts import Hosted, HostedCall, HostedResult, Native
from ...ir.reading import Reading
from ..common.copied import quiet_reading, retold
from .spelling import Keys, spellings

HOSTED_KEYS: Final = ("executableCode", "codeExecutionResult", "toolCall", "toolResponse")
CODE_KEYS: Final = spellings("executableCode", "codeExecutionResult")
_PART: Final = Keys(*HOSTED_KEYS)
_WORK: Final = Keys("id", "code", "language", "outcome", "output", "toolType", "toolName", "args", "response")
_TOOLS: Final = {"GOOGLE_SEARCH_WEB": Hosted.WEB_SEARCH, "URL_CONTEXT": Hosted.WEB_FETCH}


def read_hosted(item: Json, part_at: At, reading: Reading) -> HostedCall | HostedResult | Native | None:
    for key in HOSTED_KEYS:
        if item.get(key) is not None:
            return _read_work(key, item, part_at, reading)
    return None


def _read_work(key: str, item: Json, part_at: At, reading: Reading) -> HostedCall | HostedResult | Native:
    native, at = reading.native(key, item, part_at, "hosted_tool_artifact_omitted"), (part_at, key)
    work = _WORK.read(item[key], at, reading)
    id = fields.string(work, "id", at)
    tool = Hosted.CODE if key in CODE_KEYS else _TOOLS.get(fields.string(work, "toolType", at))
    if tool is None:
        return native
    if key == "executableCode":
        return HostedCall(tool, id, [fields.string(work, "code", at)], part_at, native=native)
    if key == "toolCall":
        asked = "queries" if tool is Hosted.WEB_SEARCH else "urls"
        inputs = fields.strings(fields.mapping(work, "args", at), asked, (at, "args"))
        return HostedCall(tool, id, inputs, part_at, native=native)
    result = HostedResult(tool, id, part_at, output=fields.string(work, "output", at), native=native)
    if work.get("outcome") in ("OUTCOME_FAILED", "OUTCOME_DEADLINE_EXCEEDED"):  # then the output says why
        result.output, result.error = "", result.output or work["outcome"]
    if work.get("response"):
        reading.set_aside_key("response", at, "grounding_metadata_omitted")
    return result


def write_code(part: HostedCall | HostedResult) -> Json:
    if isinstance(part, HostedCall):
        language = "PYTHON" if part.language == "python" else "LANGUAGE_UNSPECIFIED"
        return {"executableCode": {"id": part.id, "language": language, "code": "\n".join(part.inputs)}}
    outcome = "OUTCOME_FAILED" if part.error else "OUTCOME_OK"
    return {"codeExecutionResult": {"id": part.id, "outcome": outcome, "output": part.output + part.error}}


def disown(item: Json, at: At, job: Conversion) -> None:
    """Change code that another provider ran into text, in place."""
    for key in CODE_KEYS.intersection(item):
        if isinstance(item[key], dict) and is_ours(item[key].get("id")):
            part = read_hosted(_PART.camel({key: item.pop(key)}), at, quiet_reading(job))
            if isinstance(part, (HostedCall, HostedResult)):
                item["text"] = retold([part], at, job)
