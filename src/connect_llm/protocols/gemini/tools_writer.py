"""Writing a request's tools and its tool choice."""

from typing import Final

from ...core.conversion import Conversion
from ...core.paths import ROOT, Json
from ...ir.request import FittedRequest, Mode, Tool, ToolChoice
from ..google_common import accepted
from .hosted_tools import write_hosted

_AUTO: Final = ToolChoice(Mode.AUTO, ROOT)


def write_tools(request: FittedRequest, body: Json, job: Conversion) -> None:
    choice = request.choice
    if request.tools:
        body["tools"] = [{"functionDeclarations": list(map(_write_function, request.tools))}]
        # A hosted tool beside functions is refused without this flag, and the flag is refused in the mode AUTO.
        needs_flag = bool(request.hosted) and request.rules.search_needs_flag
        validated = accepted.is_strict(request, job) or needs_flag
        if choice is not None or validated:
            body["toolConfig"] = {"functionCallingConfig": _write_choice(choice or _AUTO, validated)}
        if needs_flag:
            body["toolConfig"]["includeServerSideToolInvocations"] = True
    if request.hosted:
        body.setdefault("tools", []).extend(map(write_hosted, request.hosted))


def _write_function(tool: Tool) -> Json:
    written = {"name": tool.name, "description": tool.description, "parametersJsonSchema": tool.schema}
    if not tool.description:
        del written["description"]
    return written


def _write_choice(choice: ToolChoice, validated: bool) -> Json:
    """A list of names is taken only in the modes ANY and VALIDATED."""
    if choice.mode is Mode.NONE:
        return {"mode": "NONE"}
    mode = "ANY" if choice.mode is Mode.REQUIRED else "VALIDATED" if validated or choice.allowed else "AUTO"
    names = [key.name for key in choice.allowed]
    return {"mode": mode, "allowedFunctionNames": names} if names else {"mode": mode}
