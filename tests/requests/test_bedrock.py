"""What is particular to Converse's requests, and to each maker's models behind it."""

import json
from base64 import b64decode

import pytest

from connect_llm import Connect, ConversionContext, ConversionError, Options, Reasoning
from tests.kit import BEDROCK, CHAT, CLAUDE, RESPONSES
from tests.kit.parts import data_url
from tests.kit.requests import (
    PDF,
    PNG,
    SCHEMA,
    assistant,
    calls,
    configured,
    convert,
    exchange,
    image,
    request,
    results,
    roles,
    text,
    tool_names,
    tools,
    user,
)
from tests.kit.running import codes

SONNET, HAIKU = "us.anthropic.claude-sonnet-4-6", "us.anthropic.claude-haiku-4-5-20251001-v1:0"
OPUS, NOVA, OLD_NOVA = "global.anthropic.claude-opus-4-8", "us.amazon.nova-2-lite-v1:0", "amazon.nova-pro-v1:0"
LLAMA, PIXTRAL = "us.meta.llama3-3-70b-instruct-v1:0", "us.mistral.pixtral-large-2502-v1:0"
GPT_OSS, QWEN = "openai.gpt-oss-120b-1:0", "qwen.qwen3-32b-v1:0"
ARN = "arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/abc123"
OWN, POINT, MARK = "additionalModelRequestFields", {"cachePoint": {"type": "default"}}, {"type": "ephemeral"}
SIGNED = {"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": "c2ln"}}}


def pdf(name=None):
    return {"type": "file", "file": {"filename": name, "file_data": data_url("application/pdf", PDF)}}


def blocks(value, kind):
    return [block[kind] for message in value["messages"] for block in message["content"] if kind in block]


@pytest.mark.parametrize(
    ("model", "controls"),
    [
        (SONNET, {"thinking": {"type": "adaptive"}, "output_config": {"effort": "low"}}),
        (HAIKU, {"thinking": {"type": "enabled", "budget_tokens": 1024}}),
        (NOVA, {"reasoningConfig": {"type": "enabled", "maxReasoningEffort": "low"}}),
        (GPT_OSS, {"reasoning_effort": "low"}),
        (QWEN, {"reasoning_config": "low"}),
        ("us.openai.gpt-5.6-sol", {"reasoning": {"effort": "low"}}),
    ],
)
def test_each_maker_gets_reasoning_in_its_own_spelling_which_is_also_read(model, controls):
    assert convert(CHAT, BEDROCK, request(CHAT, reasoning_effort="low"), model).value[OWN] == controls
    assert convert(BEDROCK, CHAT, request(BEDROCK, **{OWN: controls}), "gpt-5.2").value["reasoning_effort"] == "low"


@pytest.mark.parametrize("model", [OLD_NOVA, LLAMA, ARN])
def test_a_model_with_no_known_control_gets_none(model):
    result = convert(CHAT, BEDROCK, request(CHAT, reasoning_effort="low"), model)
    assert (OWN in result.value, codes(result)) == (False, ["unsupported_request_field"])


def test_model_family_names_the_model_behind_an_arn():
    value = convert(CHAT, BEDROCK, request(CHAT, reasoning_effort="low"), ARN, model_family="claude-sonnet-4-6").value
    assert value[OWN]["thinking"] == {"type": "adaptive"}


def test_rules_for_converse_hold_in_no_other_format():
    rules_for = Options().rules_for
    assert (rules_for(LLAMA, BEDROCK).output_limit, rules_for(LLAMA, CHAT).output_limit) == (4096, None)


@pytest.mark.parametrize("model", [HAIKU, SONNET, OPUS])
@pytest.mark.parametrize(
    "fields", [{}, {"reasoning_effort": "high"}, {"reasoning_effort": "high", "tool_choice": "required"}]
)
def test_claude_gets_what_it_would_in_its_own_format(model, fields):
    given = request(CHAT, tools=tools(CHAT), temperature=0.5, top_p=0.9, max_tokens=900_000, **fields)
    own, converse = (convert(CHAT, target, given, model) for target in (CLAUDE, BEDROCK))
    config = {"maxTokens": "max_tokens", "temperature": "temperature", "topP": "top_p"}
    assert converse.value["inferenceConfig"] == {
        key: own.value[name] for key, name in config.items() if name in own.value
    }
    assert converse.value.get(OWN, {}) == {
        key: own.value[key] for key in ("thinking", "output_config") if key in own.value
    }
    assert codes(converse) == codes(own)


def test_manual_thinking_is_off_in_a_turn_that_has_no_signed_thinking():
    result = convert(
        CHAT, BEDROCK, request(CHAT, exchange(CHAT, "a"), tools=tools(CHAT), reasoning_effort="low"), HAIKU
    )
    assert (OWN in result.value, codes(result)) == (False, ["claude_thinking_removed"])


def test_novas_highest_effort_excludes_a_limit_and_sampling():
    limited = convert(CHAT, BEDROCK, request(CHAT, reasoning_effort="high", max_tokens=500), NOVA).value
    sampled = convert(CHAT, BEDROCK, request(CHAT, reasoning_effort="high", temperature=0.2, top_k=5), NOVA).value
    assert limited[OWN]["reasoningConfig"]["maxReasoningEffort"] == "medium"
    assert sampled == request(BEDROCK, **{OWN: {"reasoningConfig": {"type": "enabled", "maxReasoningEffort": "high"}}})


@pytest.mark.parametrize(
    ("model", "own"), [(HAIKU, {"top_k": 5}), (NOVA, {"inferenceConfig": {"topK": 5}}), (LLAMA, None)]
)
def test_top_k_goes_where_the_maker_takes_it(model, own):
    assert convert(CHAT, BEDROCK, request(CHAT, top_k=5), model).value.get(OWN) == own


def marked_everywhere(ttl):
    mark = {"cache_control": MARK | {"ttl": ttl}}
    turns = [user(CLAUDE, text(CLAUDE, word) | mark) + assistant(CLAUDE, "Yes.") for word in "ab"]
    system = [text(CLAUDE, "Be brief.") | mark]
    return request(CLAUDE, *turns, user(CLAUDE, "c"), system=system, tools=tools(CLAUDE, **mark))


@pytest.mark.parametrize(
    ("model", "points", "lifetimes"),
    [(SONNET, 4, 4), (NOVA, 3, 0), ("anthropic.claude-3-7-sonnet", 4, 0), (LLAMA, 0, 0)],
)
def test_cache_points_go_only_where_the_model_takes_them(model, points, lifetimes):
    result = convert(CLAUDE, BEDROCK, marked_everywhere("1h"), model)
    assert (result.json().count("cachePoint"), result.json().count("1h")) == (points, lifetimes)
    assert bool(result.diagnostics) == (model != SONNET)


def test_of_too_many_cache_points_the_last_four_stay():
    given = marked_everywhere("5m") | {"cache_control": MARK}
    value = convert(CLAUDE, BEDROCK, given, SONNET).value
    assert (len(value["toolConfig"]["tools"]), len(value["system"]), len(blocks(value, "cachePoint"))) == (1, 2, 3)


def test_a_cache_point_marks_what_stands_before_it():
    answered = results(BEDROCK, "a")
    answered[0]["content"] += [POINT, {"text": "Well?"}]
    given = request(BEDROCK, user(BEDROCK, "Go.", POINT), calls(BEDROCK, "a"), answered)
    first, _, last = convert(BEDROCK, CLAUDE, given).value["messages"]
    assert [block.get("cache_control") for block in first["content"] + last["content"]] == [MARK, MARK, None]


def test_automatic_caching_reaches_claude_behind_converse():
    given = request(CLAUDE, system="Be brief.")
    value = convert(CLAUDE, BEDROCK, given, SONNET, options={"claude_auto_cache": True}).value
    assert value["system"][-1] == value["messages"][-1]["content"][-1] == POINT


def test_the_choice_none_sends_no_tools():
    result = convert(CHAT, BEDROCK, request(CHAT, tools=tools(CHAT), tool_choice="none"), NOVA)
    assert ("toolConfig" in result.value, codes(result)) == (False, [])


@pytest.mark.parametrize(
    ("model", "fields", "names", "own"),
    [
        (NOVA, {}, ["no_tools_available"], None),
        (NOVA, {"tools": tools(CHAT), "tool_choice": "none"}, ["no_tools_available"], None),
        (SONNET, {"tools": tools(CHAT), "tool_choice": "none"}, ["sky"], {"tool_choice": {"type": "none"}}),
    ],
)
def test_a_history_with_calls_always_has_a_tool_declared(model, fields, names, own):
    result = convert(CHAT, BEDROCK, request(CHAT, exchange(CHAT, "a"), **fields), model)
    assert (tool_names(BEDROCK, result.value), result.value.get(OWN), len(result.diagnostics)) == (names, own, 1)


def test_documents_get_legal_unique_names_and_text_beside_them():
    names = ["report.pdf", "report.pdf", "report (2)", "a_b  ü.txt", None, None]
    result = convert(CHAT, BEDROCK, request(CHAT, user(CHAT, *map(pdf, names))), SONNET)
    written = [document["name"] for document in blocks(result.value, "document")]
    assert written == ["report", "report (2)", "report (2) (2)", "a b txt", "document", "document (2)"]
    assert [["text" in block for block in message["content"]] for message in result.value["messages"]] == [
        [False] * 5 + [True],
        [True],
        [False, True],
    ]
    assert sorted(codes(result)) == ["assistant_turn_added", "parameter_adjusted", "text_added"]


@pytest.mark.parametrize(
    ("model", "part", "parted"),
    [(LLAMA, "Well?", True), (SONNET, "Well?", False), (SONNET, pdf(), True), (NOVA, pdf(), False)],
)
def test_what_a_model_refuses_beside_results_gets_a_turn_of_its_own(model, part, parted):
    value = convert(CHAT, BEDROCK, request(CHAT, exchange(CHAT, "a"), user(CHAT, part), tools=tools(CHAT)), model).value
    assert roles(BEDROCK, value) == ["user", "assistant", "user"] + ["assistant", "user"] * parted


@pytest.mark.parametrize(("model", "moved"), [(NOVA, 0), (PIXTRAL, 1)])
def test_an_image_leaves_a_result_that_cannot_hold_it(model, moved):
    turns = user(CLAUDE, "Look."), calls(CLAUDE, "a"), results(CLAUDE, "a", output=[image(CLAUDE)])
    assert len(blocks(convert(CLAUDE, BEDROCK, request(CLAUDE, *turns), model).value, "image")) == moved


def test_an_output_schema_is_json_text_both_ways():
    format = {"type": "json_schema", "json_schema": {"name": "sky", "schema": SCHEMA, "strict": True}}
    value = convert(CHAT, BEDROCK, request(CHAT, response_format=format), SONNET).value
    assert json.loads(value["outputConfig"]["textFormat"]["structure"]["jsonSchema"]["schema"]) == SCHEMA
    assert convert(BEDROCK, CHAT, value).value["response_format"] == format
    assert "outputConfig" not in convert(CHAT, BEDROCK, request(CHAT, response_format=format), NOVA).value


@pytest.mark.parametrize(
    ("model", "offered"), [(NOVA, [{"systemTool": {"name": "nova_grounding"}}]), (SONNET, None), (ARN, None)]
)
def test_only_nova_has_hosted_search(model, offered):
    value = convert(RESPONSES, BEDROCK, request(RESPONSES, tools=[{"type": "web_search"}]), model).value
    assert value.get("toolConfig", {}).get("tools") == offered


@pytest.mark.parametrize(("model", "tier"), [(QWEN, {"type": "flex"}), (LLAMA, None), (SONNET, None)])
def test_a_tier_goes_only_to_a_model_that_has_tiers(model, tier):
    assert convert(CHAT, BEDROCK, request(CHAT, service_tier="flex"), model).value.get("serviceTier") == tier


@pytest.mark.parametrize("target", [BEDROCK, CLAUDE])
def test_boto3s_arguments_convert_as_the_wires_json_does(target):
    wire, arguments = (
        request(BEDROCK, user(BEDROCK, image(BEDROCK, data)), model=SONNET) for data in (PNG, b64decode(PNG))
    )
    converted = [Connect().convert_request(BEDROCK, target, given).json() for given in (wire, arguments)]
    assert converted[0] == converted[1]
    assert PNG in converted[0] and SONNET in converted[0]


def test_bytes_are_still_no_json_in_another_format():
    with pytest.raises(ConversionError, match="found bytes"):
        convert(CHAT, CHAT, request(CHAT, extra=b"x"))


def test_a_guardrail_is_an_error_elsewhere_and_guarded_text_still_crosses():
    given = request(
        BEDROCK, user(BEDROCK, {"guardContent": {"text": {"text": "Hi"}}}), guardrailConfig={"trace": "enabled"}
    )
    result = convert(BEDROCK, CHAT, given)
    assert (result.value["messages"][0]["content"], set(codes(result))) == ("Hi", {"guardrail_omitted"})


def test_a_stored_prompt_is_refused_elsewhere():
    with pytest.raises(ConversionError, match="promptVariables"):
        convert(BEDROCK, CHAT, {"promptVariables": {"town": {"text": "Oslo"}}})


def written_for_claude():
    answered = user(BEDROCK, {"toolResult": {"toolUseId": "a", "content": [image(BEDROCK)]}})
    turns = user(BEDROCK, "Go.", POINT), assistant(BEDROCK, SIGNED, *calls(BEDROCK, "a")[0]["content"]), answered
    own = {"thinking": {"type": "enabled", "budget_tokens": 2000}, "top_k": 5}
    fields = {
        "tools": tools(BEDROCK),
        "inferenceConfig": {"maxTokens": 30_000},
        "guardrailConfig": {"trace": "enabled"},
    }
    return request(BEDROCK, *turns, model=HAIKU, **fields, **{OWN: own})


def test_a_copy_for_another_makers_model_loses_only_what_that_refuses():
    result = convert(BEDROCK, BEDROCK, written_for_claude(), QWEN)
    assert (result.value[OWN], result.value["inferenceConfig"]) == ({"reasoning_config": "medium"}, {"maxTokens": 8000})
    assert not any(word in result.json() for word in ("cachePoint", "signature", PNG))
    assert "guardrailConfig" in result.value


def test_a_copy_loses_a_list_that_held_only_a_cache_point():
    point = {"cachePoint": {"type": "default"}}
    given = request(BEDROCK, system=[point], toolConfig={"tools": [point]})
    assert not {"system", "toolConfig"} & set(convert(BEDROCK, BEDROCK, given, QWEN).value)


def test_a_copy_for_an_unknown_model_is_left_alone():
    assert convert(BEDROCK, BEDROCK, written_for_claude(), ARN).value == written_for_claude() | {"modelId": ARN}


def test_a_cap_and_a_preset_apply_to_a_copy():
    context = ConversionContext(max_output_tokens=3000, reasoning=Reasoning.Intent(budget=8000))
    value = Connect().convert_request(BEDROCK, BEDROCK, configured(BEDROCK) | {"modelId": HAIKU}, context).value
    assert (value["inferenceConfig"], value[OWN]["thinking"]["budget_tokens"]) == ({"maxTokens": 3000}, 1800)
