"""JSON output that the target lacks: what stands in for it, and how the client still gets just its JSON."""

import json
import random

import pytest

from connect_llm import ConversionError, ProviderProfile, Reasoning
from tests.kit import CHAT, CLAUDE, GEMINI, RESPONSES
from tests.kit.answers import calls_of, parts_of, reason_of, response, text_of
from tests.kit.parts import Call, Text, Thought
from tests.kit.requests import assistant, configured, context_for, declared, request, roles, tool_names, tools, user
from tests.kit.running import codes, connect, streamed, whole

STRING = {"type": "string"}
LIST = {"type": "array", "items": STRING}
PRICES = {"type": "object", "properties": {"prices": {"type": "object", "additionalProperties": {"type": "number"}}}}
JSON_MODE = {"type": "json_object"}
SKY = Call("call_1", "sky", {"town": "Oslo"})


def record(required, **properties):
    return {"type": "object", "properties": properties, "required": required}


def to_schema(client, schema, **fields):
    spec = {"name": "answer", "schema": schema, "strict": True}
    own = {
        CHAT: {"response_format": {"type": "json_schema", "json_schema": spec}},
        RESPONSES: {"text": {"format": {"type": "json_schema", **spec}}},
        CLAUDE: {"output_config": {"format": {"type": "json_schema", "schema": schema}}},
        GEMINI: {"generationConfig": {"responseMimeType": "application/json", "responseJsonSchema": schema}},
    }
    return request(client, **own[client], **fields)


class Asked:
    def __init__(self, client, upstream, payload, model=None, profile=None):
        options = {"provider_profile": ProviderProfile.named(profile)} if profile else {}
        self.client, self.upstream, self.context = client, upstream, context_for(upstream, model, options=options)
        result = connect.convert_request(client, upstream, payload, self.context)
        self.body, self.codes = result.value, codes(result)

    def answers(self, *parts):
        return [run(self.upstream, self.client, *parts, context=self.context) for run in (whole, streamed)]

    def text_after(self, *parts):
        """What the client reads, which is the same whole, streamed, and with the text a character at a time."""
        pieces = [one for part in parts for one in (map(Text, part.text) if isinstance(part, Text) else [part])]
        answers = [answer.value for answer in (*self.answers(*parts), *self.answers(*pieces))]
        assert {reason_of(self.client, one) for one in answers} == {reason_of(self.client, response(self.client))}
        assert not any(calls_of(self.client, one) for one in answers)
        (text,) = {text_of(self.client, one) for one in answers}
        return text

    @property
    def spec(self):
        return self.body["response_format"]["json_schema"] if self.upstream == CHAT else self.body["text"]["format"]


@pytest.mark.parametrize("upstream", [CHAT, RESPONSES])
@pytest.mark.parametrize(
    ("schema", "value"),
    [
        (LIST, '["a]", "\\"}\\\\"]'),
        (STRING, '"é \\" }"'),
        ({"type": "number"}, "-1.50"),
        ({"enum": [True, None]}, "null"),
        ({"anyOf": [record(["value"], value=STRING), record(["b"], b=STRING)]}, '{"value": "x"}'),
    ],
)
def test_a_root_that_openai_refuses_is_wrapped_and_unwrapped(upstream, schema, value):
    asked = Asked(GEMINI, upstream, to_schema(GEMINI, schema))
    assert (asked.spec["strict"], [*asked.spec["schema"]["properties"]]) == (True, ["value"])
    assert asked.codes == ["response_format_approximated"]
    assert asked.text_after(Text(f'{{ "value" : {value}\n}}')) == value


def test_a_model_that_leaves_the_wrapper_out_is_understood():
    assert Asked(GEMINI, CHAT, to_schema(GEMINI, LIST)).text_after(Text('["a"]')) == '["a"]'


def test_a_wrapped_root_still_refers_to_itself():
    schema = Asked(GEMINI, CHAT, to_schema(GEMINI, {"type": "array", "items": {"$ref": "#"}})).spec["schema"]
    itself = schema["properties"]["value"]
    assert schema["$defs"][itself["$ref"].rpartition("/")[2]] == {"type": "array", "items": itself}


@pytest.mark.parametrize(("upstream", "said"), [(CHAT, '{"value":"ré d"}'), (CLAUDE, '"r\\u00e9 d"')])
def test_a_gemini_enum_arrives_as_bare_text(upstream, said):
    payload = configured(GEMINI, responseMimeType="text/x.enum", responseSchema={"type": "STRING", "enum": ["ré d"]})
    asked = Asked(GEMINI, upstream, payload)
    assert "enum" in json.dumps(asked.body)
    assert asked.text_after(Text(said)) == "ré d"


@pytest.mark.parametrize(
    ("said", "given", "lost_words"),
    [
        ('{"a": "```"}', '{"a": "```"}', False),
        ('```json\n{"a": 1}\n```\n', '{"a": 1}', False),
        ("\n```\n[1, 2]\n```", "[1, 2]", False),
        ('Here it is:\n\n```JSON\n{"a": [1]}\n```\nEnjoy!', '{"a": [1]}', True),
        ('Sure: [{"a": 1}, {"a": 2}].', '[{"a": 1}, {"a": 2}]', True),
        ("[Sorry] I cannot {help} with that.", "[Sorry] I cannot {help} with that.", False),
        ('{"cut": "of', '{"cut": "of', False),
    ],
)
def test_json_mode_on_claude_gives_only_the_json(said, given, lost_words):
    asked = Asked(CHAT, CLAUDE, request(CHAT, response_format=JSON_MODE))
    assert ("JSON" in asked.body["system"][0]["text"], asked.codes) == (True, ["json_instruction_added"])
    assert asked.text_after(Thought("Hm."), Text(said)) == given
    assert {"text_beside_json_omitted" in codes(one) for one in asked.answers(Text(said))} == {lost_words}


def test_json_leaves_as_it_arrives_and_long_prose_is_not_held():
    asked = Asked(CLAUDE, CHAT, to_schema(CLAUDE, LIST))
    for pieces, expected in (['{"val', 'ue":["a', 'b"]', "}"], ['["a', 'b"]']), (["x" * 5000, "y"], ["x" * 5000, "y"]):
        sent = asked.answers(*map(Text, pieces))[1]
        assert [one["delta"]["text"] for one in sent.events if one["type"] == "content_block_delta"] == expected


def test_words_before_a_call_are_kept():
    asked = Asked(CHAT, CLAUDE, request(CHAT, response_format=JSON_MODE, tools=tools(CHAT)))
    for answer in asked.answers(Text("Let me look."), SKY):
        assert (text_of(CHAT, answer.value), len(calls_of(CHAT, answer.value))) == ("Let me look.", 1)


def test_a_last_assistant_turn_is_not_continued():
    payload = request(CHAT, user(CHAT, "Go."), assistant(CHAT, "{"), response_format=JSON_MODE)
    assert roles(CLAUDE, Asked(CHAT, CLAUDE, payload, "claude-haiku-4-5").body)[-1] == "user"


@pytest.mark.parametrize("client", [CHAT, RESPONSES, GEMINI])
def test_an_open_map_reaches_claude_as_a_forced_tool_and_returns_as_text(client):
    asked = Asked(client, CLAUDE, to_schema(client, PRICES))
    (tool,) = asked.body["tools"]
    assert (tool["input_schema"], asked.body["tool_choice"]) == (PRICES, {"type": "tool", "name": tool["name"]})
    call = Call("toolu_1", tool["name"], {"prices": {"tea": 2}})
    for answer in asked.answers(Text("Here you are."), call):
        assert (json.loads(text_of(client, answer.value)), calls_of(client, answer.value)) == (call.arguments, [])
        assert reason_of(client, answer.value) == reason_of(client, response(client))


@pytest.mark.parametrize(
    ("upstream", "model", "profile"), [(GEMINI, "gemini-2.5-flash", None), (CHAT, "mistral-large-latest", "mistral")]
)
def test_where_tools_exclude_a_schema_the_answer_is_one_more_tool(upstream, model, profile):
    asked = Asked(CLAUDE, upstream, to_schema(CLAUDE, LIST, tools=tools(CLAUDE, "sky", "json_answer")), model, profile)
    ours, *theirs = tool_names(upstream, asked.body)
    assert (theirs, asked.body.keys() & {"response_format"}) == (["sky", "json_answer"], set())
    assert asked.text_after(Call("c", ours, {"value": ["a"]})) == '["a"]'
    assert asked.text_after(Text('["a"]')) == '["a"]'
    assert f"by calling {ours}," in str(asked.body)
    assert asked.body.keys().isdisjoint({"tool_choice", "toolConfig"})
    for answer in asked.answers(Call("c", "json_answer", {})):
        assert ([one.name for one in parts_of(CLAUDE, answer.value)], answer.value["stop_reason"]) == (
            ["json_answer"],
            "tool_use",
        )


@pytest.mark.parametrize(("model", "fields"), [(None, {"reasoning_effort": "low"}), ("claude-opus-5-5", {})])
def test_a_claude_that_thinks_is_instructed_and_not_forced(model, fields):
    asked = Asked(CHAT, CLAUDE, to_schema(CHAT, PRICES, max_tokens=9000, **fields), model)
    assert ("tools" in asked.body, "thinking" in asked.body) == (False, bool(fields))
    assert json.loads(asked.body["system"][0]["text"].splitlines()[-1]) == PRICES
    assert asked.text_after(Thought("Hm."), Text('```json\n{"prices": {}}\n```')) == '{"prices": {}}'


def test_an_empty_intent_in_the_context_does_not_cost_the_client_its_thinking():
    payload = to_schema(CHAT, PRICES, max_tokens=9000, reasoning_effort="low")
    result = connect.convert_request(CHAT, CLAUDE, payload, context_for(CLAUDE, reasoning=Reasoning.Intent()))
    assert result.value == Asked(CHAT, CLAUDE, payload).body


def test_a_context_whose_reasoning_is_no_intent_is_the_hosts_fault():
    with pytest.raises(ConversionError, match=r"context\.reasoning") as raised:
        connect.convert_request(CHAT, CLAUDE, to_schema(CHAT, PRICES), context_for(CLAUDE, reasoning="high"))
    assert raised.value.status == 500


def test_json_mode_stands_in_for_a_schema_with_the_root_wrapped():
    asked = Asked(GEMINI, CHAT, to_schema(GEMINI, LIST), "deepseek-v4-pro", "deepseek")
    assert (asked.body["response_format"], '"value"' in asked.body["messages"][0]["content"]) == (JSON_MODE, True)
    assert asked.text_after(Text('{"value": ["a"]}')) == '["a"]'


def test_a_copy_that_a_profile_instructs_loses_its_fence():
    asked = Asked(CHAT, CHAT, request(CHAT, response_format=JSON_MODE), "MiniMax-M3", "minimax")
    assert asked.text_after(Text('```json\n{"a": 1}\n```')) == '{"a": 1}'


NULLABLE = {"type": ["string", "null"]}
OPTIONAL = record(["kept"], a=STRING, ab=STRING, kept=NULLABLE, more={"type": "array", "items": {"$ref": "#"}})


def test_optional_properties_are_nullable_for_openai_and_their_nulls_go():
    asked, rng = Asked(CLAUDE, CHAT, to_schema(CLAUDE, OPTIONAL)), random.Random(1)
    assert (asked.spec["strict"], asked.spec["schema"]["required"]) == (True, ["a", "ab", "kept", "more"])

    def value(depth):
        members = [(key, rng.choice([None, None, ',"a":null', "\\", "{"])) for key in ("a", "ab", "kept")]
        members.append(("more", [value(depth - 1), value(depth - 1)] if depth and rng.random() < 0.7 else None))
        return dict(rng.sample(members, rng.randint(0, 4)))

    def without_nulls(members):
        return {key: one for key, one in members if one is not None or key == "kept"}

    for _ in range(25):
        said = json.dumps(value(2), indent=rng.choice([None, 1]))
        assert json.loads(asked.text_after(Text(said))) == json.loads(said, object_pairs_hook=without_nulls)


def test_a_key_whose_null_may_mean_either_leaves_the_schema_loose():
    schema = record(["inner"], a=STRING, inner=record(["a"], a=NULLABLE))
    asked = Asked(CLAUDE, CHAT, to_schema(CLAUDE, schema))
    assert (asked.spec["strict"], asked.spec["schema"], asked.codes) == (False, schema, ["strict_schema_approximated"])


def test_signed_thinking_before_an_edited_answer_returns_to_claude():
    payload = request(RESPONSES, text={"format": JSON_MODE}, reasoning={"effort": "low"}, max_output_tokens=9000)
    for answer in Asked(RESPONSES, CLAUDE, payload).answers(Thought("Hm.", "sig"), Text("```json\n{}\n```")):
        later = payload | {"input": [*payload["input"], *answer.value["output"], *user(RESPONSES, "More.")]}
        thinking, text = Asked(RESPONSES, CLAUDE, later).body["messages"][1]["content"]
        assert (thinking["signature"], text["text"]) == ("sig", "{}")


@pytest.mark.parametrize(
    ("choice", "words"),
    [("required", "one of your tools"), ({"type": "function", "function": {"name": "sky"}}, "the tool sky")],
)
def test_a_model_that_refuses_forcing_is_asked_for_the_call(choice, words):
    asked = Asked(CHAT, CLAUDE, request(CHAT, tools=tools(CHAT), tool_choice=choice), "claude-opus-5-5")
    assert (asked.body["tool_choice"], len(declared(CLAUDE, asked.body))) == ({"type": "auto"}, 1)
    assert words in asked.body["system"][-1]["text"]


def test_a_copy_for_such_a_model_is_asked_too():
    payload = request(CLAUDE, system="Be brief.", tools=tools(CLAUDE), tool_choice={"type": "tool", "name": "sky"})
    own, added = Asked(CLAUDE, CLAUDE, payload, "claude-opus-5-5").body["system"]
    assert (own["text"], "the tool sky" in added["text"]) == ("Be brief.", True)
