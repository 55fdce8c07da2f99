"""Writing a request. It holds the whole conversation, so the upstream is told to store nothing."""

from typing import Final

from ...core.conversion import Conversion
from ...core.paths import Json
from ...ir.files import name_of
from ...ir.parts import Call, File, FileKind, Inline, Link, Part, Refusal, Text, Thought, Upload
from ...ir.request import FittedRequest, Message, Mode, OutputFormat, Round, Tool, ToolChoice, Turn
from ...ir.roles import ASSISTANT, SYSTEM, USER
from ..common.settings import setting_outlets, write_settings
from ..openai_common import request_writer as common
from ..openai_common.breakpoints import move_mark_inside, takes_breakpoint, write_breakpoint
from ..openai_common.wire import SETTING_KEYS
from .content_writer import write_call, write_message, write_output_text, write_refusal, write_thought
from .hosted_tools import TYPES, write_hosted_tools, write_mcp_server
from .wire import AUDIO_TYPES, INCLUDE_LOGPROBS

OUTLETS: Final = setting_outlets(
    SETTING_KEYS | {"include": "logprobs", "verbosity": "verbosity", "top_k": "top_k"},
    **common.SETTING_FITS,
    logprobs=lambda value, at, request, job: [INCLUDE_LOGPROBS],
)
_ROLES: Final = {SYSTEM: "system", USER: "user"}
_CACHE_LIFETIMES: Final = ("30m", "12h")


def write_request(request: FittedRequest, job: Conversion) -> Json:
    body: Json = {"model": request.model}
    if request.output is not None:
        common.ensure_json_word(request, job)
    turns = request.turns
    if request.system:
        if (instructions := _instructions(request, job)) is None:
            turns = [*request.system, *turns]
        else:
            body["instructions"] = instructions
    body["input"] = _write_input(turns, request, job)
    if request.tools or request.hosted:
        body["tools"] = [_write_tool(tool) for tool in request.tools]
        if request.choice is not None:
            is_only_tool = request.choice.named and not request.tools and len(request.hosted) == 1
            body["tool_choice"] = "required" if is_only_tool else _write_choice(request.choice)
    if request.output is not None:
        body["text"] = {"format": _write_output(request.output)}
    body["store"] = False
    if request.limit is not None:
        body["max_output_tokens"] = request.limit
    if request.settings:
        write_settings(request, OUTLETS, body, job)
        if "verbosity" in body:
            body.setdefault("text", {})["verbosity"] = body.pop("verbosity")
    if request.hosted:
        write_hosted_tools(request, body, job)
    if request.mcp_servers:
        body.setdefault("tools", []).extend(map(write_mcp_server, request.mcp_servers))
    if request.stream:
        body["stream"] = True
    return body


def _instructions(request: FittedRequest, job: Conversion) -> str | None:
    """The system text, or None if it must go in `input`.

    Instructions cannot hold a cache mark, JSON mode does not look for its word in them, and some models never cache
    them.
    """
    if request.output and request.output.schema is None and not common.says_json(request.turns):
        return None
    texts = []
    for message in request.system:
        for part in message.parts:
            if type(part) is Text:
                if part.cache is not None and takes_breakpoint(part.cache, request.rules, job):
                    return None
                texts.append(part.text)
    return "\n".join(texts) if request.rules.caches_instructions else None


def _write_input(turns: list[Turn], request: FittedRequest, job: Conversion) -> list[Json]:
    items: list[Json] = []
    for turn in turns:
        if type(turn) is Round:
            _add_assistant_items(turn.message, items)
            for index, call in enumerate(turn.calls):
                result = turn.results[index]
                kind = "function_call_output" if call.key is None else "custom_tool_call_output"
                if result.cache is not None:
                    move_mark_inside(result, request.rules, job)
                content = result.content
                output = content if isinstance(content, str) else _write_content(content, request, job)
                items.append({"type": kind, "call_id": call.id, "output": output})
        elif type(turn) is Message and turn.role is ASSISTANT:
            _add_assistant_items(turn, items)
        elif type(turn) is Message:
            said = _write_content(turn.parts, request, job)
            items.append({"type": "message", "role": _ROLES[turn.role], "content": said})
    return items


def _add_assistant_items(message: Message, items: list[Json]) -> None:
    """Some servers allow nothing between calls and their outputs, so text after a call moves ahead of the calls.

    Reasoning stays just before the item that followed it, as OpenAI demands.
    """
    content: list[Json] | None = None  # of the message that takes further text
    thoughts: list[Json] = []  # that wait for the next item
    calls: list[Json] = []
    for part in message.parts:
        if type(part) is Call:
            if thoughts:
                calls += thoughts
                thoughts = []
            calls.append(write_call(part))
        elif type(part) is Text or type(part) is Refusal:
            phase = part.state if type(part) is Text else None
            if content is None or phase is not None:
                items += thoughts
                thoughts, content = [], []
                items.append(write_message(content, phase))
            content.append(write_output_text(part.text) if type(part) is Text else write_refusal(part.text))
        elif type(part) is Thought:
            thoughts.append(write_thought(part, part.summary))
            content = None
    items += calls


def _write_content(parts: list[Part], request: FittedRequest, job: Conversion) -> list[Json]:
    content: list[Json] = []
    for part in parts:
        if type(part) is Text or type(part) is File:
            content.append({"type": "input_text", "text": part.text} if isinstance(part, Text) else _write_file(part))
            if part.cache is not None and takes_breakpoint(part.cache, request.rules, job):
                write_breakpoint(part.cache, content[-1], _CACHE_LIFETIMES, job)
    return content


def _write_file(file: File) -> Json:
    source = file.source
    if file.kind is FileKind.IMAGE:
        place = {"file_id": source.id} if isinstance(source, Upload) else {"image_url": file.as_url()}
        return {"type": "input_image", **place, "detail": file.detail or "auto"}
    if file.kind is FileKind.AUDIO and isinstance(source, Inline):
        return {"type": "input_audio", "audio_url": f"data:{AUDIO_TYPES[file.mime]};base64,{source.base64}"}
    if isinstance(source, Upload):
        return {"type": "input_file", "file_id": source.id}
    if isinstance(source, Link):
        return {"type": "input_file", "file_url": source.url}
    return {"type": "input_file", "filename": name_of(file), "file_data": file.as_url()}


def _write_tool(tool: Tool) -> Json:
    written: Json = {"type": "function" if tool.key is None else "custom", "name": tool.name}
    if tool.description:
        written["description"] = tool.description
    if tool.key is None:
        written["parameters"], written["strict"] = tool.schema, tool.strict  # if left out, `strict` would be true
    elif tool.grammar:
        written["format"] = {"type": "grammar", "syntax": tool.grammar.syntax, "definition": tool.grammar.definition}
    return written


def _write_choice(choice: ToolChoice) -> str | Json:
    tools = [{"type": key.kind.value, "name": key.name} for key in choice.allowed]
    tools += [{"type": TYPES[tool.kind]} for tool in choice.hosted]
    mode = common.MODE_WORDS[choice.mode]
    if not tools or choice.mode is Mode.NONE:
        return mode
    if choice.named and not choice.hosted:  # the SDK's ToolChoiceTypes names only the preview of the search
        return tools[0]
    return {"type": "allowed_tools", "mode": mode, "tools": tools}


def _write_output(output: OutputFormat) -> Json:
    return {"type": "json_object"} if output.schema is None else {"type": "json_schema", **common.output_spec(output)}
