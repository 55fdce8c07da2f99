"""The items of web search and the code interpreter. Each holds both a call and its result.

See `ResponseFunctionWebSearch` and `ResponseCodeInterpreterToolCall` in the openai SDK.
"""

from typing import Final

from ...calls.arguments import parse_object
from ...core import fields
from ...core.conversion import Conversion
from ...core.counts import USES_KEY
from ...core.paths import ROOT, At, Json
from ...ir.files import file_from_url
from ...ir.hosted_work import OUR_MARK
from ...ir.parts import File, FileKind, Hosted, HostedCall, HostedResult, WebPage
from ...ir.reading import Reading, Shape
from ..common.copied import quiet_reading, retold
from ..openai_common.sources import read_pages

_OMITTED: Final = "hosted_tool_artifact_omitted"
_CODE: Final = "code_interpreter_call"
HOSTED_TYPES: Final = (_CODE, "web_search_call", "x_search_call")  # the last is xAI's
_ITEM: Final = Shape(
    ("type", "id", "status", "action", "results", "code", "outputs", "container_id", "name", "call_id", "arguments")
)


def read_hosted_item(item: Json, at: At, reading: Reading) -> list[HostedCall | HostedResult]:
    """Empty for an item of any other type."""
    if item.get("type") not in HOSTED_TYPES:
        return []
    reading.set_aside(item, _ITEM, at)
    id = fields.string(item, "id", at)
    call, result = HostedCall(Hosted.CODE, id, [], at), HostedResult(Hosted.CODE, id, at)
    arguments = item.get("arguments")  # xAI has what the model asked for here, as JSON text
    asked = (parse_object(arguments, at, reading.values) if isinstance(arguments, str) else None) or {}
    if item["type"] == _CODE:
        call.inputs = [fields.string(item, "code", at) or fields.string(asked, "code", (at, "arguments"))]
        result.output = _read_logs(item, at, reading)
    else:
        _read_action(fields.mapping(item, "action", at) or asked, call, result, (at, "action"))
        pages = {page.url: page for page in (*result.pages, *read_pages(item, "results", at))}
        result.pages = list(pages.values())
    if item.get("status") == "failed":
        result.error = "failed"
    call.native = reading.native(item["type"], item, at, _OMITTED)
    return [call, result]


def _read_logs(item: Json, at: At, reading: Reading) -> str:
    logs = []
    for output, where in fields.mappings(item, "outputs", at):
        if output.get("type") == "logs":
            logs.append(fields.string(output, "logs", where))
        elif not _is_shown_image(output, reading):
            reading.set_aside_type(output.get("type"), where, _OMITTED)
    return "\n".join(logs)


def read_drawn_images(item: Json, at: At, reading: Reading) -> list[File]:
    """What hosted code drew, such as a chart. It follows the result as a file, as it does in Gemini's answers."""
    outputs = fields.mappings(item, "outputs", at)
    return [
        file_from_url(FileKind.IMAGE, each["url"], where) for each, where in outputs if _is_shown_image(each, reading)
    ]


def _is_shown_image(output: Json, reading: Reading) -> bool:
    url = output.get("url")
    return reading.is_answer and output.get("type") == "image" and isinstance(url, str) and url.startswith("data:")


def _read_action(action: Json, call: HostedCall, result: HostedResult, at: At) -> None:
    """To open a page and to look within one are both a fetch."""
    if url := fields.string(action, "url", at):
        call.tool = result.tool = Hosted.WEB_FETCH
        call.inputs, result.pages = [url], [WebPage(url)]
    else:
        call.tool = result.tool = Hosted.WEB_SEARCH
        query = fields.string(action, "query", at)
        call.inputs = fields.strings(action, "queries", at) or ([query] if query else [])
        result.pages = read_pages(action, "sources", at)


def write_hosted_item(first: HostedCall | HostedResult, result: HostedResult | None) -> Json:
    """`first` is the call, or a result whose call was in an earlier answer."""
    inputs = first.inputs if isinstance(first, HostedCall) else []
    status = "incomplete" if result is None else "failed" if result.error else "completed"
    if first.tool is Hosted.CODE:
        printed = () if result is None else filter(None, (result.output, result.error))
        outputs = [{"type": "logs", "logs": logs} for logs in printed]
        code = {"code": "\n".join(inputs), "container_id": f"cntr_{OUR_MARK}", "outputs": outputs}
        return {"type": _CODE, "id": f"ci_{first.id}", "status": status, **code}
    urls = [] if result is None else [page.url for page in result.pages]
    action: Json
    if first.tool is Hosted.WEB_FETCH:
        action = {"type": "open_page", "url": next(iter(inputs or urls), None)}
    else:
        sources = [{"type": "url", "url": url} for url in urls]
        action = {"type": "search", "query": next(iter(inputs), ""), "queries": inputs.copy(), "sources": sources}
    return {"type": "web_search_call", "id": f"ws_{first.id}", "status": status, "action": action}


def disown(item: Json, at: At, job: Conversion) -> None:
    """Change an item that we made up into a message, in place. OpenAI would look its id up, and refuse the request."""
    if work := read_hosted_item(item, at, quiet_reading(job)):
        item.clear()
        item.update(type="message", role="assistant", content=retold(work, at, job))


def find_usage(response: Json) -> Json:
    """OpenAI's usage has no count of hosted tools, so we count their items. It bills searches, but not opened pages."""
    usage = fields.mapping(response, "usage", ROOT)
    if not usage or "server_side_tool_usage_details" in usage:  # xAI's own counts
        return usage
    counts: dict[str, int] = {}
    output = response.get("output")
    for item in output if isinstance(output, list) else ():
        if isinstance(item, dict) and item.get("type") in HOSTED_TYPES:
            action = item.get("action")
            opens = isinstance(action, dict) and action.get("type", "search") != "search"
            name = "code_runs" if item["type"] == _CODE else "web_fetches" if opens else "web_searches"
            counts[name] = counts.get(name, 0) + 1
    return usage | {USES_KEY: counts} if counts else usage
