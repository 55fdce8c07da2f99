"""Custom profiles, dialects declared as data, and the built-in ones."""

import copy
import json
import pickle
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from connect_llm import Connect, ConversionContext, ConversionError, LossPolicy, Options, ProviderProfile, Reasoning

CHAT_PROFILES = [name for name in ProviderProfile.names() if name != "gemini-no-call-ids"]
USER = {"role": "user", "content": "Hi"}
TOOLS = [{"type": "function", "function": {"name": name, "parameters": {"type": "object"}}} for name in "fg"]
CHOOSE_G = {"tools": TOOLS, "tool_choice": {"type": "function", "function": {"name": "g"}}}
PDF = {"type": "file", "file": {"filename": "a.pdf", "file_data": "data:application/pdf;base64,JVBERg=="}}
ON, OFF = {"thinking": {"type": "enabled"}}, {"thinking": {"type": "disabled"}}
MAPPED, DROPPED = "reasoning_effort_mapped", "unsupported_request_field"


def effort(value):
    return {"reasoning_effort": value}


def text(value):
    return {"type": "text", "text": value}


def say(role, content="Hi", **fields):
    return {"role": role, "content": content, **fields}


def step(*ids, **fields):
    calls = [{"id": id, "type": "function", "function": {"name": "f", "arguments": "{}"}} for id in ids]
    return [say("assistant", None, tool_calls=calls, **fields), *(say("tool", "ok", tool_call_id=id) for id in ids)]


HISTORY = [
    say("developer"),
    say("system", [text("Be brief.")]),
    say("user", [text("Read"), PDF]),
    *step("call_1", "abcDEF123", reasoning_content="Hmm"),
    say("system"),
    say("assistant", [text("a"), text("b")], refusal=None),
    USER,
    *step("call_2"),
    USER,
]
BUSY = {"messages": HISTORY, "stream": True, "max_completion_tokens": 9, "seed": 1, "n": 2, "temperature": 1.5}
BUSY |= CHOOSE_G | ON | {"top_p": 0.5, "reasoning": {"max_tokens": 2000, "exclude": True}, "enable_thinking": True}
BUSY |= {"response_format": {"type": "json_schema"}, "chat_template_kwargs": {"enable_thinking": False}}
MODELS = {"kimi": "kimi-k3", "qwen": "qwen3-32b", "glm": "glm-5.3", "groq": "openai/gpt-oss-20b", "xai": "grok-4.5"}


def convert(profile, request, source="openai", target="openai", **context):
    profile = ProviderProfile.named(profile) if isinstance(profile, str) else profile
    context = ConversionContext(Options(provider_profile=profile), **context)
    result = Connect().convert_request(source, target, request, context)
    return result.value, {diagnostic.code for diagnostic in result.diagnostics}


def fit(profile, messages, model="m"):
    request, codes = convert(profile, {"model": model, "messages": messages})
    return request["messages"], codes


def test_a_function_is_a_profile_and_its_diagnostics_count_for_the_policy():
    def no_seed(request, adaptation):
        adaptation.error("seed_refused", "seed", f"Dropped seed {request.pop('seed')}")

    request = {"model": "m", "messages": [USER]}
    assert convert(no_seed, request | {"seed": 1}) == (request, {"seed_refused"})
    context = ConversionContext(Options(provider_profile=no_seed, tool_loss_policy=LossPolicy.SAFE))
    with pytest.raises(ConversionError, match="seed_refused"):
        Connect().convert_request("openai", "openai", request | {"seed": 1}, context)


def test_a_subclass_can_render_reasoning_itself():
    class Think(ProviderProfile):
        renders_reasoning = True

        def adapt(self, request, adaptation):
            request["think"] = adaptation.reasoning.effort

    request, _ = convert(Think(), {"model": "m", "input": "Hi", "reasoning": {"effort": "low"}}, "responses")
    assert request == {"model": "m", "messages": [USER], "think": "low"}


def test_a_dialect_with_no_reasoning_rules_keeps_the_generic_controls():
    profile = ProviderProfile.compatible(token_field="max_new_tokens", drop=["user"], reasoning_field="")
    given = {"model": "m", "input": "Hi", "max_output_tokens": 20, "user": "u", "reasoning": {"effort": "low"}}
    sent = {"model": "m", "messages": [USER], "max_new_tokens": 20, "reasoning_effort": "low"}
    assert convert(profile, given, "responses") == (sent, {DROPPED})
    thought = say("assistant", reasoning_content="Hmm")
    assert fit(profile, [thought]) == ([say("assistant")], {"reasoning_history_not_replayable"})


@pytest.mark.parametrize(
    "rules",
    [{"like": "nobody"}, {"files": "pdf"}, {"drop": "user"}, {"efforts": ["huge"]}, {"id_pattern": "call_.*"}],
    ids=str,
)
def test_a_mistaken_declaration_is_refused(rules):
    with pytest.raises(ConversionError):
        ProviderProfile.compatible(**rules)


def test_an_unknown_name_lists_the_known_ones():
    assert ProviderProfile.named(" Groq") is ProviderProfile.named("groq")
    with pytest.raises(ConversionError, match=", ".join(ProviderProfile.names())):
        ProviderProfile.named("nobody")


SETTINGS = [
    ("openrouter", "m", effort("low"), {"reasoning": {"effort": "low"}}, set()),
    ("openrouter", "m", {"reasoning": {"max_tokens": 2000, "exclude": True}}, None, set()),
    ("openrouter", "m", {"reasoning": {"enabled": True}}, None, set()),
    ("openrouter", "m", {"reasoning": {"effort": "low", "max_tokens": 9}}, {"reasoning": {"max_tokens": 9}}, {MAPPED}),
    ("mistral", "m", {"max_completion_tokens": 9, "seed": 1}, {"max_tokens": 9, "random_seed": 1}, set()),
    ("mistral", "m", {"seed": 1, "random_seed": 2}, {"random_seed": 2}, {DROPPED}),
    ("mistral", "m", {"store": False, "stream_options": {"include_usage": True}}, {}, set()),
    ("mistral", "m", {"user": "u", "web_search_options": {}}, {}, {DROPPED, "hosted_tool_omitted"}),
    ("mistral", "mistral-small-latest", effort("minimal"), effort("high"), {MAPPED}),
    ("mistral", "codestral-latest", effort("high"), {}, {MAPPED}),
    ("mistral", "codestral-latest", effort("none"), {}, set()),
    ("kimi", "kimi-k2.6", effort("none"), OFF, set()),
    ("kimi", "kimi-k2.6", effort("high") | {"temperature": 0.2}, ON, {MAPPED, DROPPED}),
    ("kimi", "kimi-k2.6", CHOOSE_G, CHOOSE_G | OFF, {"provider_thinking_removed"}),
    ("kimi", "kimi-k2.7-code", CHOOSE_G, CHOOSE_G | {"tool_choice": "auto"}, {"tool_choice_omitted"}),
    ("kimi", "kimi-k3", CHOOSE_G, {"tools": TOOLS[1:], "tool_choice": "required"}, {"allowed_tool_names_approximated"}),
    ("kimi", "kimi-k3", OFF, effort("low"), {MAPPED, "provider_reasoning_dialect_removed"}),
    ("kimi", "moonshot-v1-8k", {"temperature": 1.5}, {"temperature": 1}, {"parameter_adjusted"}),
    ("qwen", "qwen-plus", effort("none"), {"enable_thinking": False}, set()),
    ("qwen", "qwen-plus", {"enable_thinking": True, "thinking_budget": 9}, None, set()),
    (
        "qwen",
        "qwen-plus",
        effort("none") | {"enable_thinking": True},
        {"enable_thinking": False},
        {"reasoning_overridden"},
    ),
    ("qwen", "qwen3-32b", {}, {"enable_thinking": False}, {"provider_thinking_removed"}),
    ("qwen", "qwen3-32b", {"stream": True}, None, set()),
    ("glm", "glm-4.7", effort("none"), OFF, set()),
    ("glm", "glm-5.2", effort("medium"), ON | effort("medium"), set()),
    ("glm", "glm-5.3", OFF, ON | effort("low"), {MAPPED}),
    ("glm", "glm-5.3", {"stream": True, "tools": TOOLS}, {"stream": True, "tools": TOOLS, "tool_stream": True}, set()),
    ("glm", "glm-5.3", {"stream": True, "tools": TOOLS, "tool_stream": False}, None, set()),
    ("glm", "glm-4.7-flash", {"stream": True, "tools": TOOLS}, None, set()),
    (
        "glm",
        "glm-5",
        {"response_format": {"type": "json_schema"}},
        {"response_format": {"type": "json_object"}},
        {"response_format_omitted"},
    ),
    ("xai", "grok-4.3", effort("none") | {"stop": ["x"]}, effort("none"), {"stop_sequences_omitted"}),
    ("xai", "grok-4.5", effort("none"), effort("low"), {MAPPED}),
    ("xai", "grok-4.20-reasoning", effort("high"), {}, {MAPPED}),
    ("xai", "grok-4.20-non-reasoning", {"stop": ["x"]}, None, set()),
    ("groq", "m", {"n": 2, "prompt_cache_key": "k"}, {}, {"multiple_choices_omitted", "prompt_cache_control_omitted"}),
    ("groq", "openai/gpt-oss-20b", effort("max"), effort("high"), {MAPPED}),
    ("groq", "qwen/qwen3-32b", effort("none"), None, set()),
    ("vllm", "m", effort("none"), effort("none") | {"chat_template_kwargs": {"enable_thinking": False}}, set()),
    ("ollama", "m", effort("xhigh") | {"max_completion_tokens": 9}, effort("high") | {"max_tokens": 9}, {MAPPED}),
    ("ollama", "m", CHOOSE_G, None, {"tool_choice_omitted"}),
    ("gemini-openai", "gemini-3.5-flash", effort("none") | {"seed": 1}, effort("minimal"), {MAPPED, DROPPED}),
    ("gemini-openai", "gemini-2.5-flash", effort("none"), None, set()),
]


@pytest.mark.parametrize(("name", "model", "given", "sent", "codes"), SETTINGS)
def test_settings_take_the_providers_form(name, model, given, sent, codes):
    base = {"model": model, "messages": [USER]}
    assert convert(name, base | given) == (base | (given if sent is None else sent), codes)


@pytest.mark.parametrize(
    ("name", "sent", "codes"),
    [
        ("openrouter", {"reasoning": {"max_tokens": 2000, "exclude": True}}, set()),
        ("qwen", {"enable_thinking": True, "thinking_budget": 2000}, {"reasoning_visibility_unsupported"}),
        ("groq", effort("medium") | {"include_reasoning": False}, {"reasoning_budget_approximated"}),
    ],
)
def test_a_budget_stays_exact_where_the_provider_has_a_field_for_it(name, sent, codes):
    base = {"model": "gpt-oss", "messages": [USER]}
    assert convert(name, base, reasoning=Reasoning.Intent(budget=2000, include_thoughts=False)) == (base | sent, codes)


def test_an_alias_takes_the_rules_of_its_model_family():
    request, _ = convert("kimi", {"model": "fast", "messages": [USER]} | effort("medium"), model_family="kimi-k3")
    assert request["reasoning_effort"] == "high"


def test_openrouter_keeps_a_claude_clients_cache_marks():
    marked = text("Hi") | {"cache_control": {"type": "ephemeral"}}
    request, codes = convert(
        "openrouter", {"model": "m", "max_tokens": 9, "messages": [say("user", [marked])]}, "claude"
    )
    assert (request["messages"], codes) == ([say("user", [marked])], set())


@pytest.mark.parametrize(
    ("name", "sent"),
    [
        *((name, {"reasoning": "Hmm"}) for name in ("openrouter", "groq", "vllm", "ollama")),
        *((name, {"reasoning_content": "Hmm"}) for name in ("kimi", "qwen", "glm")),
        ("mistral", {"content": [{"type": "thinking", "thinking": [text("Hmm")]}, text("Hi")]}),
    ],
)
def test_earlier_reasoning_goes_where_the_provider_reads_it(name, sent):
    messages, codes = fit(name, [USER, say("assistant", reasoning_content="Hmm"), USER])
    assert (messages[1], codes) == (say("assistant") | sent, set())


def test_a_second_copy_of_reasoning_goes_only_where_it_is_refused():
    both = say("assistant", reasoning="Hmm", reasoning_content="Hmm")
    assert fit("ollama", [both]) == ([both], set())
    assert fit("groq", [both]) == ([say("assistant", reasoning="Hmm")], set())
    assert fit("groq", [both | {"reasoning_content": "Other"}])[1] == {DROPPED}


def test_glm_is_told_to_keep_earlier_reasoning():
    request, _ = convert("glm", {"model": "glm-5", "messages": [say("assistant", reasoning_content="Hmm"), USER]} | ON)
    assert request["thinking"] == {"type": "enabled", "clear_thinking": False}


def test_kimi_gets_a_blank_for_a_call_whose_reasoning_was_lost():
    sent = step("functions.f:0", reasoning_content=" ")
    assert fit("kimi", step("functions.f:0"), "kimi-k2.6") == (sent, {"provider_reasoning_history_missing"})


def test_mistral_ids_stay_distinct_and_paired_even_if_one_equals_an_alias():
    alias = fit("mistral", step("call_1"))[0][1]["tool_call_id"]
    messages, codes = fit("mistral", step("call_1", alias, "abcDEF123", "\ud800"))
    ids = [call["id"] for call in messages[0]["tool_calls"]]
    assert ids == [message["tool_call_id"] for message in messages[1:]]
    assert all(re.fullmatch("[a-zA-Z0-9]{9}", id) for id in ids)
    assert (len(set(ids)), ids[0], ids[2], codes) == (4, alias, "abcDEF123", {"tool_call_id_rewritten"})


def test_mistral_gets_its_own_roles_parts_and_fields():
    stored = {"type": "file", "file_id": "f1"}
    document = {"type": "document_url", "document_url": PDF["file"]["file_data"], "document_name": "a.pdf"}
    given = [say("user", [PDF, {"type": "file", "file": {"file_id": "f1"}}, stored], name="Ann"), say("developer")]
    given += [say("assistant", refusal=None), say("system"), say("assistant")]
    sent = [
        say("user", [document, stored, stored]),
        say("system"),
        say("assistant"),
        USER,
        say("assistant", prefix=True),
    ]
    assert fit("mistral", given) == (sent, {DROPPED, "system_message_as_user", "parameter_adjusted"})


def test_a_user_message_after_a_result_gets_a_reply_only_on_request():
    given = [*step("abcDEF123"), USER]
    assert fit("mistral", given) == (given, set())
    older = ProviderProfile.compatible(like="mistral", reply_after_tool="OK")
    assert fit(older, given) == ([*given[:2], say("assistant", "OK"), USER], {"assistant_turn_added"})


def test_vllm_gets_one_system_message_and_no_files():
    given = [say("system", "a"), say("developer", [text("b")]), say("user", [PDF, text("Hi")]), say("system")]
    sent = [say("system", "a\nb"), say("user", [text("Hi")]), USER]
    assert fit("vllm", given) == (sent, {"system_message_as_user", "unsupported_media_type"})


def test_geminis_endpoint_gets_a_placeholder_on_each_unsigned_step():
    signed = step("c")
    signed[0]["tool_calls"][0]["extra_content"] = {"vertex": {"thought_signature": "c2ln"}}
    given = [*step("a", "b"), *signed]
    sent = copy.deepcopy(given)
    sent[0]["tool_calls"][0]["extra_content"] = {"google": {"thought_signature": "skip_thought_signature_validator"}}
    assert fit("gemini-openai", given, "gemini-3.5-flash") == (sent, set())
    assert fit("gemini-openai", given, "gemini-2.5-flash") == (given, set())


def gemini_request(with_ids, result_order):
    def part(kind, id, **fields):
        return {kind: {"name": "f", **fields} | ({"id": id} if with_ids else {})}

    calls = [text("Looking"), *(part("functionCall", id, args={"id": id}) for id in "ab")]
    results = [part("function_response", id, response={"id": id}) for id in result_order]
    return {"contents": [{"role": "model", "parts": calls}, {"role": "user", "parts": results}]}


def test_results_follow_the_order_of_their_calls_once_gemini_ids_are_gone():
    converted = convert("gemini-no-call-ids", gemini_request(True, "ba"), "gemini", "gemini", upstream_model="m")
    assert converted == (gemini_request(False, "ab"), {"tool_call_id_omitted"})


@pytest.mark.parametrize("name", CHAT_PROFILES)
def test_a_longer_conversation_keeps_its_converted_prefix(name):
    whole, _ = fit(name, HISTORY, MODELS.get(name, "m"))
    for length in range(3, len(HISTORY)):
        if HISTORY[length - 1]["role"] != "assistant":
            prefix, _ = fit(name, HISTORY[:length], MODELS.get(name, "m"))
            assert prefix == whole[: len(prefix)]


@pytest.mark.parametrize("name", CHAT_PROFILES)
def test_a_pickled_copy_and_many_threads_give_the_same_result(name):
    request = BUSY | {"model": MODELS.get(name, "m")}
    profile = pickle.loads(pickle.dumps(ProviderProfile.named(name)))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(convert, [profile] * 8, [request] * 8)) == [convert(name, request)] * 8


def damaged(value):
    """Copies with one value replaced by one of each type, or removed."""
    keys = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        for other in (None, True, -1, 1.5, "x", [], [None], {}, {"type": []}, *damaged(value[key])):
            changed = copy.copy(value)
            changed[key] = other
            yield changed
        changed = copy.copy(value)
        del changed[key]
        yield changed


@pytest.mark.parametrize("name", ProviderProfile.names())
def test_any_damaged_value_converts_or_raises_with_a_path(name):
    format, request = ("openai", BUSY) if name in CHAT_PROFILES else ("gemini", gemini_request(True, "ba"))
    for payload in damaged(request):
        try:
            value, _ = convert(name, payload, format, format, upstream_model=MODELS.get(name, "m"))
        except ConversionError as error:
            assert error.path, error
        else:
            json.dumps(value, allow_nan=False)
