"""Write one conversation in any format, convert it, and read back what the model would see."""

import base64
import copy
import itertools
import json

from connect_llm import Connect, ConversionContext, Options, Severity

CHAT, RESPONSES, CLAUDE, GEMINI = FORMATS = ("openai", "openai_responses", "claude", "gemini")
PAIRS = list(itertools.permutations(FORMATS, 2))
MODELS = {CHAT: "gpt-4.1", RESPONSES: "gpt-4.1", CLAUDE: "claude-sonnet-4-5", GEMINI: "gemini-2.5-flash"}
HISTORY = {CHAT: "messages", RESPONSES: "input", CLAUDE: "messages", GEMINI: "contents"}
LIMITS = {
    CHAT: "max_completion_tokens",
    RESPONSES: "max_output_tokens",
    CLAUDE: "max_tokens",
    GEMINI: "maxOutputTokens",
}
LIMIT = 4000
SCHEMA = {
    "type": "object",
    "properties": {"town": {"type": "string"}},
    "required": ["town"],
    "additionalProperties": False,
}


def others(*formats):
    return [name for name in FORMATS if name not in formats]


def b64(data):
    return base64.b64encode(data).decode()


def data_url(mime_type, data):
    return f"data:{mime_type};base64,{data}"


PNG, PDF = b64(b"\x89PNG\r\n\x1a\n"), b64(b"%PDF-1.7")


# Each turn builder returns a list, because one turn is several entries in some formats.


def user(form, *parts):
    parts = [text(form, part) if isinstance(part, str) else part for part in parts]
    return [{"role": "user", "parts" if form == GEMINI else "content": parts}]


def assistant(form, *parts):
    parts = [text(form, part, "output_text") if isinstance(part, str) else part for part in parts]
    return [{"role": "model", "parts": parts} if form == GEMINI else {"role": "assistant", "content": parts}]


def text(form, words, responses_type="input_text"):
    if form == GEMINI:
        return {"text": words}
    return {"type": responses_type if form == RESPONSES else "text", "text": words}


def image(form, data=PNG):
    return {
        CHAT: {"type": "image_url", "image_url": {"url": data_url("image/png", data)}},
        RESPONSES: {"type": "input_image", "image_url": data_url("image/png", data), "detail": "auto"},
        CLAUDE: {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}},
        GEMINI: {"inlineData": {"mimeType": "image/png", "data": data}},
    }[form]


def calls(form, *ids, name="sky", arguments=None):
    """Parallel calls; by default each asks about a town named after its id."""

    def one(call_id):
        args = {"town": call_id} if arguments is None else arguments
        encoded = args if isinstance(args, str) else json.dumps(args)
        return {
            CHAT: {"id": call_id, "type": "function", "function": {"name": name, "arguments": encoded}},
            RESPONSES: {"type": "function_call", "call_id": call_id, "name": name, "arguments": encoded},
            CLAUDE: {"type": "tool_use", "id": call_id, "name": name, "input": args},
            GEMINI: {"functionCall": {"id": call_id, "name": name, "args": args}},
        }[form]

    made = [one(call_id) for call_id in ids]
    if form == CHAT:
        return [{"role": "assistant", "content": None, "tool_calls": made}]
    return made if form == RESPONSES else assistant(form, *made)


def results(form, *ids, name="sky", output=None):
    def one(call_id):
        said = f"sky of {call_id}" if output is None else output
        return {
            CHAT: {"role": "tool", "tool_call_id": call_id, "content": said},
            RESPONSES: {"type": "function_call_output", "call_id": call_id, "output": said},
            CLAUDE: {"type": "tool_result", "tool_use_id": call_id, "content": said},
            GEMINI: {"functionResponse": {"id": call_id, "name": name, "response": {"output": said}}},
        }[form]

    made = [one(call_id) for call_id in ids]
    return made if form in (CHAT, RESPONSES) else user(form, *made)


def exchange(form, *ids, name="sky"):
    return user(form, "Look up.") + calls(form, *ids, name=name) + results(form, *ids, name=name)


def tools(form, *names, schema=SCHEMA, **fields):
    key = {CLAUDE: "input_schema", GEMINI: "parametersJsonSchema"}.get(form, "parameters")
    made = [{"name": name, "description": "Reads the sky.", key: schema, **fields} for name in names or ["sky"]]
    return {
        CHAT: [{"type": "function", "function": one} for one in made],
        RESPONSES: [{"type": "function", "strict": False, **one} for one in made],
        CLAUDE: made,
        GEMINI: [{"functionDeclarations": made}],
    }[form]


def request(form, *turns, **fields):
    history = [entry for turn in turns or [user(form, "Hello.")] for entry in turn]
    required = {} if form == GEMINI else {"model": MODELS[form]}
    if form == CLAUDE:
        required["max_tokens"] = LIMIT
    return copy.deepcopy({**required, HISTORY[form]: history, **fields})


def configured(form, **fields):
    """A greeting with generation settings, which Gemini keeps one level down."""
    return request(form, generationConfig=fields) if form == GEMINI else request(form, **fields)


def settings(form, value):
    return value.get("generationConfig", {}) if form == GEMINI else value


def settings_path(form, field):
    return f"generationConfig.{field}" if form == GEMINI else field


def context_for(target, model=None, *, options=None, **attributes):
    options = Options(**{"claude_default_max_tokens": LIMIT, **(options or {})})
    context = ConversionContext(options, upstream_model=MODELS[target] if model is None else model)
    for name, value in attributes.items():
        setattr(context, name, value)
    return context


def convert(source, target, payload, model=None, *, resolver=None, **context):
    before = copy.deepcopy(payload)
    result = Connect(resolver).convert_request(source, target, payload, context_for(target, model, **context))
    assert payload == before
    return result


def warning(code, path):
    return (code, Severity.WARNING, path)


def error(code, path):
    return (code, Severity.ERROR, path)


def reported(holder):
    return sorted(((one.code, one.severity, one.path) for one in holder.diagnostics), key=lambda one: (one[0], one[2]))


def checked(source, target, payload, *expected, model=None, **context):
    """The converted body, once its diagnostics have proved to be exactly those expected."""
    result = convert(source, target, payload, model, **context)
    assert reported(result) == sorted(expected, key=lambda one: (one[0], one[2]))
    return result.value


def parts_of(entry):
    content = entry.get("content", entry.get("parts")) or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def words_of(content):
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def _seen(role, piece):
    kind = piece.get("type")
    if "functionCall" in piece:
        return ("call", piece["functionCall"].get("id"), piece["functionCall"]["name"], piece["functionCall"]["args"])
    if "functionResponse" in piece:
        (said,) = piece["functionResponse"]["response"].values()
        return ("result", piece["functionResponse"].get("id"), said)
    if kind == "tool_use":
        return ("call", piece["id"], piece["name"], piece["input"])
    if kind in ("function", "function_call"):
        function = piece.get("function", piece)
        return ("call", piece.get("call_id") or piece["id"], function["name"], json.loads(function["arguments"]))
    if kind == "tool_result":
        return ("result", piece["tool_use_id"], words_of(piece.get("content", "")))
    if kind == "function_call_output":
        return ("result", piece["call_id"], words_of(piece["output"]))
    return (role, piece["text"] if "text" in piece and not piece.get("thought") else piece)


def transcript(form, value):
    """The history as `(role, text or part)`, `("call", id, name, arguments)` and `("result", id, text)`."""
    seen = []
    for entry in value[HISTORY[form]]:
        role = {"model": "assistant"}.get(entry.get("role"), entry.get("role"))
        if role == "tool":
            seen.append(("result", entry["tool_call_id"], words_of(entry["content"])))
        elif role is None:
            seen.append(_seen("item", entry))
        else:
            seen += [_seen(role, piece) for piece in parts_of(entry) + entry.get("tool_calls", [])]
    return seen


def kinds(form, value):
    return [line[0] for line in transcript(form, value)]


def roles(form, value):
    return [entry.get("role") for entry in value[HISTORY[form]]]


def lines(form, value, kind):
    return [line[1:] for line in transcript(form, value) if line[0] == kind]


def declared(form, value):
    """The request's function declarations, in order."""
    found = value.get("tools", [])
    if form == GEMINI:
        return [one for tool in found for one in tool.get("functionDeclarations", [])]
    return [tool.get("function", tool) for tool in found]


def tool_names(form, value):
    return [one["name"] for one in declared(form, value)]


def schema_of(form, value):
    return declared(form, value)[0][{CLAUDE: "input_schema", GEMINI: "parametersJsonSchema"}.get(form, "parameters")]
