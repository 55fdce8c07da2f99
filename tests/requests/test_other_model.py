"""A same-format request is fitted to the model that the host chose, and is otherwise an equal copy."""

import pytest

from connect_llm import Reasoning
from tests.kit import CHAT, CLAUDE, CORE, GEMINI, RESPONSES
from tests.kit.requests import SCHEMA, assistant, convert, exchange, image, request, text, tools, transcript, user
from tests.kit.running import codes

MODELS = {CHAT: "gpt-5", RESPONSES: "gpt-5", CLAUDE: "claude-opus-4-7", GEMINI: "gemini-3.5-flash"}
GONE = object()
FORCED = {"type": "function", "function": {"name": "sky"}}
AUDIO = {"type": "input_audio", "input_audio": {"format": "wav", "data": "AAAA"}}


def sent(form, model, *turns, **fields):
    given = request(form, *turns, vendor={"a": 1}, **fields)
    result = convert(form, form, given, model, origin_model="fast")
    assert result.value["vendor"] == {"a": 1}
    return given, result


def config(**fields):
    return {"generationConfig": fields}


def calling(mode, **more):
    return {"toolConfig": {"functionCallingConfig": {"mode": mode}, **more}}


@pytest.mark.parametrize(
    ("form", "model", "fields", "changes"),
    [
        (CHAT, "gpt-5", {"max_tokens": 99}, {"max_tokens": GONE, "max_completion_tokens": 99}),
        (CHAT, "gpt-4o", {"max_tokens": 99_999}, {"max_tokens": 16_384}),
        (CHAT, "gpt-5", {"temperature": 0.2, "stop": ["x"]}, {"temperature": GONE, "stop": GONE}),
        (CHAT, "gpt-5", {"logit_bias": {"5": 1}}, {"logit_bias": GONE}),
        (CHAT, "gpt-5.1", {"reasoning_effort": "xhigh"}, {"reasoning_effort": "high"}),
        (
            CHAT,
            "gpt-4.1",
            {"reasoning_effort": "low", "verbosity": "low"},
            {"reasoning_effort": GONE, "verbosity": GONE},
        ),
        (CHAT, "gemini-3.5-flash", {"n": 2, "presence_penalty": 1}, {"n": GONE, "presence_penalty": GONE}),
        (CHAT, "claude-opus-5-5", {"tools": tools(CHAT), "tool_choice": FORCED}, {"tool_choice": "auto"}),
        (RESPONSES, "gpt-4o", {"max_output_tokens": 99_999}, {"max_output_tokens": 16_384}),
        (
            RESPONSES,
            "gpt-4.1",
            {"reasoning": {"effort": "low"}, "include": ["reasoning.encrypted_content"], "text": {"verbosity": "low"}},
            {"reasoning": GONE, "include": [], "text": {}},
        ),
        (
            RESPONSES,
            "o3",
            {"reasoning": {"effort": "none", "summary": "detailed"}, "top_p": 0.5},
            {"reasoning": {"effort": "low", "summary": "detailed"}, "top_p": GONE},
        ),
        (CLAUDE, "claude-opus-4-7", {"temperature": 0.2, "top_k": 4}, {"temperature": GONE, "top_k": GONE}),
        (
            CLAUDE,
            "claude-opus-4-7",
            {"max_tokens": 9000, "thinking": {"type": "enabled", "budget_tokens": 2000, "display": "omitted"}},
            {"thinking": {"type": "adaptive", "display": "omitted"}, "output_config": {"effort": "medium"}},
        ),
        (
            CLAUDE,
            "claude-haiku-4-5",
            {"max_tokens": 128_000, "thinking": {"type": "adaptive"}, "output_config": {"effort": "medium"}},
            {"max_tokens": 64_000, "thinking": {"type": "enabled", "budget_tokens": 8192}, "output_config": GONE},
        ),
        (
            CLAUDE,
            "claude-3-5-haiku",
            {"thinking": {"type": "adaptive"}, "context_management": {"edits": [{"type": "clear_thinking_20251015"}]}},
            {"thinking": GONE, "context_management": {"edits": []}},
        ),
        (
            CLAUDE,
            "claude-opus-5-5",
            {"tools": tools(CLAUDE), "tool_choice": {"type": "tool", "name": "sky"}},
            {
                "tool_choice": {"type": "auto"},
                "system": [text(CLAUDE, "Answer the last message by calling the tool sky.")],
            },
        ),
        (CLAUDE, "claude-sonnet-4", {"tools": tools(CLAUDE, strict=True)}, {"tools": tools(CLAUDE)}),
        (GEMINI, "gemini-3.5-flash", config(presence_penalty=1, candidateCount=2, own=1), config(own=1)),
        (GEMINI, "gemini-2.0-flash", config(maxOutputTokens=99_999), config(maxOutputTokens=8192)),
        (
            GEMINI,
            "gemini-2.5-pro",
            config(thinkingConfig={"thinkingLevel": "LOW"}),
            config(thinkingConfig={"thinkingBudget": 1024}),
        ),
        (GEMINI, "gemini-2.0-flash", {"tools": tools(GEMINI), **calling("VALIDATED")}, calling("AUTO")),
        (
            GEMINI,
            "gemini-3.5-flash",
            {"tools": [*tools(GEMINI), {"googleSearch": {}}], **calling("AUTO")},
            calling("VALIDATED", includeServerSideToolInvocations=True),
        ),
    ],
)
def test_only_what_the_model_refuses_changes(form, model, fields, changes):
    given, result = sent(form, model, **fields)
    expected = {key: value for key, value in (given | changes).items() if value is not GONE}
    assert result.value | {"model": ""} == expected | {"model": ""}
    assert codes(result)


@pytest.mark.parametrize(
    ("form", "model", "fields"),
    [
        (CHAT, "gpt-5.1", {"reasoning_effort": "none", "temperature": 0.2}),
        (CHAT, "claude-opus-4-7", {"reasoning": {"max_tokens": 2000}}),
        (CHAT, "gpt-4.1", {"max_tokens": "many", "n": [], "tools": 4, "tool_choice": [], "reasoning_effort": 3}),
        (CHAT, "openai/gpt-5", {"tools": [{"type": "openrouter:web_search"}]}),
        (CHAT, "nobody-knows", {"max_tokens": 10**9, "temperature": 0.2}),
        (RESPONSES, "gpt-5", {"reasoning": {"effort": "low", "summary": "detailed"}, "previous_response_id": "r"}),
        (CLAUDE, "claude-opus-4-7", {"thinking": {"type": "adaptive"}}),
        (CLAUDE, "claude-opus-5", {"thinking": {"type": "disabled"}, "output_config": {"effort": "low"}}),
        (GEMINI, "gemini-3.5-flash", config(thinkingConfig={"thinkingBudget": 512})),
    ],
)
def test_what_it_takes_and_what_we_cannot_judge_stay(form, model, fields):
    given, result = sent(form, model, **fields)
    assert (result.value | {"model": ""}, codes(result)) == (given | {"model": ""}, [])


@pytest.mark.parametrize("asked", ["gpt-5", "gpt-5-2025-08-07"])
def test_the_clients_own_model_is_its_own_business(asked):
    result = convert(CHAT, CHAT, request(CHAT, max_tokens=9, temperature=0.2) | {"model": asked}, "gpt-5")
    assert (result.value["max_tokens"], result.value["temperature"], codes(result)) == (9, 0.2, [])


@pytest.mark.parametrize("form", CORE)
def test_a_prefill_is_followed_by_the_user(form):
    model = MODELS[GEMINI if form == GEMINI else CLAUDE]
    _, result = sent(form, model, user(form, "Hi."), assistant(form, "Well,"))
    assert (transcript(form, result.value)[-1], codes(result)) == (("user", "Continue."), ["user_turn_added"])


def test_a_late_system_message_becomes_the_users_and_its_tools_join_the_others():
    added = {"type": "tool_addition", "tool": {"type": "tool_definition", "definition": tools(CLAUDE)[0]}}
    late = {"role": "system", "content": [text(CLAUDE, "Be brief."), added], "output_config": {"effort": "low"}}
    _, result = sent(CLAUDE, "claude-sonnet-4-6", user(CLAUDE, "Hi."), [late])
    assert result.value["messages"][1] == {"role": "user", "content": [text(CLAUDE, "Be brief.")]}
    assert (result.value["tools"], codes(result)[0]) == (tools(CLAUDE), "system_message_as_user")


def test_a_tool_that_a_late_system_message_defines_again_is_sent_once():
    first, again, other = ({"name": name, "description": words} for name, words in ("a1", "a2", "b1"))
    blocks = [
        {"type": "tool_addition", "tool": {"type": "tool_definition", "definition": tool}}
        for tool in (first, again, other)
    ]
    late = [{"role": "system", "content": blocks[:1]}, {"role": "system", "content": blocks[1:]}]
    _, result = sent(CLAUDE, "claude-sonnet-4-6", user(CLAUDE, "Hi."), late)
    assert result.value["tools"] == [again, other]


@pytest.mark.parametrize(
    ("form", "model", "part"),
    [(CHAT, "gpt-5", AUDIO), (RESPONSES, "o3-mini", image(RESPONSES)), (GEMINI, "gemini-2.5-flash-tts", image(GEMINI))],
)
def test_media_that_it_cannot_read_leaves_a_note(form, model, part):
    _, result = sent(form, model, user(form, "Look.", part))
    assert ("left out" in result.json(), codes(result)) == (True, ["unsupported_media_type"])


def test_an_unsigned_call_gets_a_placeholder():
    _, result = sent(GEMINI, "gemini-3.5-flash", exchange(GEMINI, "a", "b"))
    signed = ["thoughtSignature" in part for part in result.value["contents"][1]["parts"]]
    assert (signed, codes(result)) == ([True, False], ["reasoning_state_missing"])


def test_a_preset_is_fitted_under_the_models_limit():
    given, preset = request(CLAUDE, max_tokens=128_000), Reasoning.Intent("enabled", budget=100_000)
    body = convert(CLAUDE, CLAUDE, given, "claude-haiku-4-5", reasoning=preset).value
    assert body["thinking"]["budget_tokens"] < body["max_tokens"] == 64_000


@pytest.mark.parametrize(
    ("form", "model", "fields", "refused"),
    [
        (CHAT, "gpt-5", {"web_search_options": {}, "stream": True}, "web_search_options"),
        (CHAT, "o1-mini", {"tools": tools(CHAT)}, "tools"),
        (RESPONSES, "gpt-4.1", {"tools": [{"type": "custom", "name": "run"}]}, "custom"),
        (CLAUDE, "claude-sonnet-4", {"output_config": {"format": {"type": "json_schema", "schema": SCHEMA}}}, "format"),
        (GEMINI, "gemini-2.5-flash", {"tools": [*tools(GEMINI), {"googleSearch": {}}]}, "googleSearch"),
        (GEMINI, "gemma-3-27b-it", {"systemInstruction": {"parts": [{"text": "Be brief."}]}}, "systemInstruction"),
    ],
)
def test_what_must_be_restated_is_converted_and_keeps_its_vendor_fields(form, model, fields, refused):
    _, result = sent(form, model, **fields)
    assert f'"{refused}"' not in result.json()
    assert not {"store", "stream_options"} & result.value.keys()
