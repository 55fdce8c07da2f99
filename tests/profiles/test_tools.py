"""Tools, the choice among them, and earlier calls."""

import json

import pytest

from connect_llm import Connect, ConversionContext, Options, ProviderProfile
from tests.kit.requests import USER

from .builders import (
    CHAT_PROFILES,
    CHOOSE_G,
    DROPPED,
    NARROWED,
    TOOLS,
    convert,
    fit,
    send,
    step,
    tool,
)

ALLOW_TWO = {
    "type": "allowed_tools",
    "allowed_tools": {"mode": "required", "tools": [{"type": "function", "function": {"name": name}} for name in "fg"]},
}


def answer_to(profile, source, request, arguments):
    """The upstream calls the first tool that it was sent. Returns that tool's name, the response and the stream."""
    connect, context = Connect(), ConversionContext(Options(provider_profile=ProviderProfile.named(profile)))
    name = connect.convert_request(source, "openai", request, context).value["tools"][0]["function"]["name"]
    call = {"index": 0, "id": "c", "type": "function", "function": {"name": name, "arguments": arguments}}
    choice, turn = {"index": 0, "finish_reason": "tool_calls"}, {"role": "assistant", "tool_calls": [call]}
    response = connect.convert_response("openai", source, {"id": "r", "choices": [choice | {"message": turn}]}, context)
    stream = connect.new_response_stream("openai", source, context=context)
    events = stream.accept({"id": "r", "choices": [choice | {"delta": turn}]}) + stream.finish()
    return name, response.value, [event.value for event in events]


@pytest.mark.parametrize(
    "name", ["deepseek", "groq", "kimi", "llama.cpp", "mistral", "openrouter", "qwen", "vllm", "xai"]
)
def test_a_list_of_allowed_tools_becomes_a_shorter_list_of_tools(name):
    request, codes = send(name, "kimi-k3", tools=[*TOOLS, tool("h")], tool_choice=ALLOW_TWO)
    assert (request["tools"], request["tool_choice"], NARROWED in codes) == (TOOLS, "required", True)


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("glm", "glm-5"),
        ("kimi", "kimi-k2.7-code"),
        ("minimax", "m"),
        ("ollama", "m"),
        ("openrouter", "anthropic/claude-fable-5.1"),
    ],
)
def test_a_call_that_cannot_be_forced_is_asked_for(name, model):
    request, codes = send(name, model, **CHOOSE_G)
    assert (request["tools"], request["tool_choice"], codes) == (TOOLS[1:], "auto", {NARROWED, "tool_choice_omitted"})
    assert "calling one of your tools" in request["messages"][0]["content"]


def test_required_becomes_a_name_where_only_that_is_taken():
    request, _ = send("kimi", "kimi-k2.6", tools=TOOLS[1:], tool_choice="required")
    assert request["tool_choice"] == CHOOSE_G["tool_choice"]


def test_a_server_that_ignores_none_gets_no_tools():
    assert send("ollama", tools=TOOLS, tool_choice="none") == ({"model": "m", "messages": [USER]}, {NARROWED})


@pytest.mark.parametrize("name", CHAT_PROFILES)
def test_an_empty_list_of_tools_goes_with_its_settings(name):
    request, codes = send(name, tools=[], tool_choice="auto", parallel_tool_calls=False)
    assert (request.keys() & {"tools", "tool_choice", "parallel_tool_calls"}, codes) == (set(), set())


@pytest.mark.parametrize("name", ["azure", "deepseek", "groq", "kimi", "xai"])
@pytest.mark.parametrize("source", ["openai", "claude"])
def test_tools_past_the_limit_go_but_not_the_chosen_one(name, source):
    tools = [tool(f"t{number}") for number in range(130)]
    given = {"tools": tools, "tool_choice": {"type": "function", "function": {"name": "t129"}}}
    given = Connect().convert_request("openai", source, {"model": "m", "max_tokens": 9, "messages": [USER]} | given)
    request, codes = convert(name, given.value, source)
    assert (len(request["tools"]), tools[129] in request["tools"], "tools_omitted" in codes) == (128, True, True)


@pytest.mark.parametrize(
    ("profile", "model", "name"),
    [
        ("kimi", "m", "3d_view"),
        ("kimi", "m", "_view"),
        ("qwen", "m", "search"),
        ("gemini-openai", "gemini-3.5-flash", "3d"),
    ],
)
@pytest.mark.parametrize("source", ["openai", "claude"])
def test_a_refused_name_gets_an_alias_that_the_client_never_sees(profile, model, name, source):
    given = {"model": model, "max_tokens": 9, "messages": [USER], "tools": [tool(name)]}
    alias, *answers = answer_to(profile, source, Connect().convert_request("openai", source, given).value, "{}")
    assert alias != name
    assert alias[0].isalpha() or profile == "gemini-openai"
    for answer in map(json.dumps, answers):
        assert f'"name": "{name}"' in answer
        assert alias not in answer


def test_a_chat_clients_custom_tool_works_on_a_server_that_has_only_functions():
    given = {"model": "m", "messages": [USER], "tools": [{"type": "custom", "custom": {"name": "patch"}}]}
    _, response, _ = answer_to("groq", "openai", given, '{"input": "diff"}')
    assert response["choices"][0]["message"]["tool_calls"][0]["custom"] == {"name": "patch", "input": "diff"}


def test_legacy_functions_become_tools():
    request, codes = send("mistral", functions=[TOOLS[0]["function"]])
    assert (request["tools"], "functions" in request, codes) == (TOOLS[:1], False, {DROPPED})


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ('{"a": "cut', {"invalid_json": '{"a": "cut'}),
        ("[1]", {"invalid_json": "[1]"}),
        ("", {}),
        ('{"a": 1}', {"a": 1}),
    ],
)
def test_earlier_arguments_are_an_object_for_a_server_that_parses_them(given, sent):
    history = step("c")
    history[0]["tool_calls"][0]["function"]["arguments"] = given
    messages, codes = fit("vllm", history)
    assert json.loads(messages[0]["tool_calls"][0]["function"]["arguments"]) == sent
    assert codes == ({"tool_arguments_invalid"} if "invalid_json" in sent else set())


def test_kimi_gets_no_type_beside_a_reference():
    given = tool("f", when={"$ref": "#/$defs/moment", "type": "string"})
    given["function"]["parameters"]["$defs"] = {"moment": {"type": "string"}}
    when = send("kimi", tools=[given])[0]["tools"][0]["function"]["parameters"]["properties"]["when"]
    assert when in ({"$ref": "#/$defs/moment"}, {"type": "string"})


def test_a_responses_choice_stays_when_the_tools_are_declared_in_items():
    declared = {"type": "additional_tools", "role": "developer", "tools": [{"type": "custom", "name": "patch"}]}
    given = {"model": "gpt-5.5", "input": [declared, USER], "tool_choice": "required"}
    assert convert("azure", given, "responses", "responses") == (given, set())


@pytest.mark.parametrize("choice", ["required", CHOOSE_G["tool_choice"]])
def test_a_forced_choice_beside_only_legacy_functions_is_left_to_a_server_that_thinks(choice):
    request, _ = send("qwen", "qwq", functions=[TOOLS[1]["function"]], tool_choice=choice)
    assert (request["tool_choice"], "tools" in request) == (choice, False)
