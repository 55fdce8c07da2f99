"""References lead where they did, and nothing that expands a schema outgrows it."""

import json

import pytest

from tests.kit import CHAT, CLAUDE, GEMINI

from .builders import INTEGER, STRING, as_output, as_tool, defining, record, ref
from .checkers import follow

TOWN = {**STRING, "description": "A town."}
TARGETS = pytest.mark.parametrize("target", [CHAT, CLAUDE, GEMINI])


@TARGETS
@pytest.mark.parametrize("send", [as_tool, as_output])
@pytest.mark.parametrize(
    ("reference", "other", "beside"),
    [
        ("#/properties/b", TOWN, {}),
        ("#/properties/b/oneOf/1", {"oneOf": [INTEGER, TOWN]}, {}),
        ("#/properties/b/items/0", {"type": "array", "items": [TOWN]}, {}),
        ("#/properties/b/$defs/t", defining(STRING, t=TOWN), {}),
        ("#/definitions/a~1b", STRING, {"definitions": {"a/b": TOWN}}),
        ("#/components/schemas/town", STRING, {"components": {"schemas": {"town": TOWN}}}),
        ("#town", {**TOWN, "$anchor": "town"}, {}),
    ],
)
def test_a_reference_still_leads_to_its_schema(target, send, reference, other, beside):
    sent = send(target, {**record(a={"$ref": reference}, b=other), **beside})
    assert follow(sent.schema, sent.a["$ref"]) == TOWN


@TARGETS
@pytest.mark.parametrize("reference", ["#/$defs/town", "#/properties/b"])
def test_a_nullable_reference_still_leads_to_its_schema(target, reference):
    schema = defining(record(a={"$ref": reference, "nullable": True}, b=TOWN), town=TOWN)
    sent = as_tool(target, schema, strict=True)
    kept, null = sent.a["anyOf"]
    assert kept["$ref"].startswith("#/$defs/") and follow(sent.schema, kept["$ref"]) == TOWN
    assert null == {"type": "null"}


@pytest.mark.parametrize("target", [CHAT, CLAUDE])
def test_a_tool_that_needs_no_change_keeps_its_inner_references(target):
    schema = record(a=TOWN, b={"$ref": "#/properties/a"})
    assert as_tool(target, schema).schema == schema


def test_a_reference_into_a_merged_root_still_leads_to_its_schema():
    sent = as_tool(CLAUDE, {"anyOf": [record(b=TOWN), record(a={"$ref": "#/anyOf/0/properties/b"})]})
    assert follow(sent.schema, sent.a["$ref"]) == TOWN


def test_a_reference_to_nothing_is_removed():
    sent = as_tool(CLAUDE, record(a={**ref("lost"), "title": "A"}))
    assert (sent.a, sent.codes) == ({"title": "A"}, ["schema_keyword_approximated"])


@pytest.mark.parametrize(
    ("beside", "expected"),
    [
        (STRING, ref("town")),
        ({"title": "A"}, {"title": "A", "anyOf": [ref("town")]}),
        ({"maxLength": 9}, {**TOWN, "maxLength": 9}),
    ],
)
def test_a_reference_stands_alone_for_openais_strict_mode(beside, expected):
    sent = as_output(CHAT, defining(record(a={**ref("town"), **beside}), town=TOWN))
    assert (sent.a, sent.strict, sent.codes) == (expected, True, [])


def test_what_openai_refuses_at_a_root_becomes_advice():
    sent = as_tool(CHAT, {**record(a=STRING), "not": {"required": ["b"]}})
    assert sent.schema == {**record(a=STRING), "description": '(not: {"required":["b"]})'}
    assert sent.codes == ["schema_keyword_approximated"]


def wrapped(wrap, times=18):
    schema = TOWN
    for _ in range(times):
        schema = wrap(schema)
    return record(a=schema)


def doubling():
    steps = {f"d{n}": record(x={**ref(f"d{n + 1}"), "minProperties": 1}) for n in range(30)}
    for step in steps.values():
        step["properties"]["y"] = step["properties"]["x"]
    return defining(record(a=ref("d0")), **steps, d30=record(x=STRING))


BIG = record(p={**STRING, "description": "x" * 20_000})
EXPANDING = {
    "nested not": wrapped(lambda inner: {**STRING, "not": inner}),
    "nested tuples": wrapped(lambda inner: {"type": "array", "prefixItems": [inner, INTEGER]}),
    "nested unions": wrapped(lambda inner: {**record(k=inner), "anyOf": [record(x=STRING), record(y=STRING)]}),
    "doubling definitions": doubling(),
    "root branches": defining({"anyOf": [{"anyOf": [ref("b"), record(p={"const": n})]} for n in range(99)]}, b=BIG),
}


@TARGETS
@pytest.mark.parametrize("send", [as_tool, as_output])
@pytest.mark.parametrize("schema", EXPANDING.values(), ids=EXPANDING)
def test_the_output_stays_in_proportion(target, send, schema):
    assert len(json.dumps(send(target, schema, strict=True).body)) < 15 * len(json.dumps(schema))
