"""Run as a module: converts one explosive input under caps, and prints each route's refusal or output size."""

import json
import resource
import sys
from itertools import product

from connect_llm import ConversionError

from .exchange import CONNECT, context_for
from .formats import FORMATS, chat, claude, gemini, responses
from .formats.parts import Call

LEVELS = 60


def with_arguments(format, arguments):
    return format.request(format.say("Hello.") + format.turn([Call("weather", arguments, "call_1")]))


def with_schema(format, schema):
    tool = {
        chat: {"type": "function", "function": {"name": "weather", "parameters": schema}},
        responses: {"type": "function", "name": "weather", "parameters": schema},
        claude: {"name": "weather", "input_schema": schema},
        gemini: {"functionDeclarations": [{"name": "weather", "parameters": schema}]},
    }[format]
    return format.request(format.say("Hello.")) | {"tools": [tool]}


def shared_arguments():
    value = {}
    for _ in range(LEVELS):
        value = {"left": value, "right": value}
    return [(claude, with_arguments(claude, value))]


def shared_schema():
    schema = {"type": "string"}
    for _ in range(LEVELS):
        schema = {"type": "object", "properties": {"left": schema, "right": schema}}
    return [(format, with_schema(format, schema)) for format in (chat, gemini)]


def multiplying_references():
    def branches(level):
        return [{"$ref": f"#/$defs/d{level}"}, {"$ref": f"#/$defs/d{level}"}]

    requests = []
    for keyword in ("allOf", "anyOf"):
        definitions = {f"d{level}": {keyword: branches(level + 1)} for level in range(LEVELS)}
        definitions[f"d{LEVELS}"] = {"type": "object", "properties": {"city": {"type": "string"}}}
        requests += [(format, with_schema(format, {keyword: branches(0), "$defs": definitions})) for format in FORMATS]
    return requests


def brackets():
    return [(format, '{"messages":' + "[" * 5_000_000) for format in FORMATS]


def outcome(source, target, request):
    try:
        return len(CONNECT.convert_request(source.NAME, target.NAME, request, context_for(target)).json())
    except ConversionError as error:
        return str(error)


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
    routes = enumerate(product(globals()[sys.argv[1]](), FORMATS))
    print(json.dumps({f"{n}: {s.NAME} to {t.NAME}": outcome(s, t, request) for n, ((s, request), t) in routes}))
