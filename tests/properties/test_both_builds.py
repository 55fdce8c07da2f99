"""Where compiled code could differ: it checks types as it runs, converts numbers, and has no stack limit."""

import json
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import reduce
from operator import getitem

import pytest

from connect_llm import ConversionContext, ConversionError, Options, ProviderProfile
from tests.kit import KITS, chat, claude, gemini, name_of, responses

from .exchange import CONNECT, context_for
from .test_bad_input import mutated, original

CALLS = {"request": CONNECT.convert_request, "response": CONNECT.convert_response, "stream": CONNECT.collect_stream}


def wrapped(times, wrap):
    return reduce(lambda value, _: wrap(value), range(times), {"type": "string"})


def chained(times, link):
    definitions = {f"d{number}": link(number, {"$ref": f"#/$defs/d{number + 1}"}) for number in range(times)}
    return {"$defs": definitions | {f"d{times}": {"type": "object", "properties": {"b": {"type": "string"}}}}}


def holding(schema):
    return {"type": "object", "properties": {"a": schema}, "required": ["a"]}


FIRST = {"$ref": "#/$defs/d0"}
SCHEMAS = {
    "items": lambda size: holding(wrapped(size, lambda inner: {"type": "array", "items": inner})),
    "properties": lambda size: wrapped(size // 2, holding),
    "unions": lambda size: holding(wrapped(size // 2, lambda inner: {"anyOf": [inner]})),
    "const": lambda size: holding({"const": wrapped(size, lambda inner: {"a": inner})}),
    "root_references": lambda size: FIRST | chained(size, lambda _, reference: reference),
    "extensions": lambda size: (
        holding(FIRST | {"minProperties": 0})
        | chained(size, lambda number, reference: reference | {"maxItems": number})
    ),
}


def in_a_small_stack(call):
    usual = threading.stack_size(2**20)
    try:
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(call).result()
    finally:
        threading.stack_size(usual)


def declaring(schema):
    function = {"name": "f", "parameters": schema, "strict": True}
    return chat.request(chat.say("Hello.")) | {"tools": [{"type": "function", "function": function}]}


@pytest.mark.parametrize("target", [responses, claude, gemini], ids=name_of)
@pytest.mark.parametrize("size", [390, 5000])
@pytest.mark.parametrize("kind", SCHEMAS)
def test_no_schema_overflows_the_stack_whatever_the_limit(kind, size, target):
    request, context = declaring(SCHEMAS[kind](size)), context_for(target, max_depth=10**6)
    try:
        result = in_a_small_stack(lambda: CONNECT.convert_request(chat.NAME, target.NAME, request, context))
    except ConversionError as error:
        assert "deeply" in str(error) and size > 400
    else:
        assert result.value["tools"] and (size < 400 or kind in ("extensions", "root_references"))


def test_usage_that_contains_itself_is_refused():
    usage = {"prompt_tokens": 1}
    usage["again"] = usage
    events = [{"choices": [], "usage": usage}, {"choices": [], "usage": {"prompt_tokens": 0.5} | {"again": usage}}]
    with pytest.raises(ConversionError, match="usage"):
        in_a_small_stack(lambda: CONNECT.collect_stream(chat.NAME, claude.NAME, events))


def test_usage_that_contains_itself_is_refused_in_a_run_that_began_as_text():
    def chunk(usage):
        return {"candidates": [{"content": {"parts": [{"text": "a"}]}}], "usageMetadata": usage}

    state, usage = CONNECT.new_response_stream(gemini.NAME, chat.NAME), {"promptTokenCount": 1}
    for _ in range(4):
        state.accept(json.dumps(chunk(usage)))
    usage["again"] = usage
    with pytest.raises(ConversionError, match="contains itself"):
        state.accept(chunk(usage))


@pytest.mark.parametrize("source", KITS, ids=name_of)
@pytest.mark.parametrize("kind", CALLS)
def test_any_object_may_have_a_key_that_is_no_string(source, kind):
    payload, places = original(source, kind)
    converted = 0
    for number, place in enumerate(places):
        found, target = reduce(getitem, place, payload), KITS[number % len(KITS)]
        if isinstance(found, dict):
            changed, context = mutated(payload, place, found | {7: "seven"}), context_for(target)
            with suppress(ConversionError):
                converted += bool(CALLS[kind](source.NAME, target.NAME, changed, context).json())
    assert converted


@pytest.mark.parametrize("number", ["1", "0.50", "0.1234567890123456789012"])
def test_a_setting_keeps_its_spelling(number):
    text = json.dumps(chat.request(chat.say("Hello.")))[:-1] + f', "presence_penalty": {number}}}'
    result = CONNECT.convert_request(chat.NAME, gemini.NAME, text, ConversionContext(upstream_model="house-model"))
    assert f'"presencePenalty":{number}}}' in result.json()


@pytest.mark.parametrize(
    ("profile", "settings", "written"),
    [
        ("qwen", {"n": 9, "seed": -1, "top_p": 2}, '"n":4,"seed":0,"top_p":1'),
        ("qwen", {"seed": 2**63}, f'"seed":{2**63 - 1}'),
        ("kimi", {"temperature": 2, "n": 9}, '"temperature":1,"n":5'),
    ],
)
def test_a_whole_number_that_a_profile_brings_into_range_stays_whole(profile, settings, written):
    context = ConversionContext(Options(provider_profile=ProviderProfile.named(profile)))
    result = CONNECT.convert_request(chat.NAME, chat.NAME, chat.request(chat.say("Hello.")) | settings, context)
    assert result.json().endswith(f"{written}}}")


def test_a_pickled_context_still_knows_which_tags_the_prompt_asked_for():
    answer = chat.response([{"role": "assistant", "content": "<thinking>Hm.</thinking>Yes."}])

    def first_block(prompt):
        context = ConversionContext(Options(), upstream_model="house-model")
        CONNECT.convert_request(claude.NAME, chat.NAME, claude.request(claude.say(prompt)), context)
        copy = pickle.loads(pickle.dumps(context))
        return CONNECT.convert_response(chat.NAME, claude.NAME, answer, copy).value["content"][0]["type"]

    assert (first_block("Is it?"), first_block("Answer in <thinking> tags.")) == ("thinking", "text")
