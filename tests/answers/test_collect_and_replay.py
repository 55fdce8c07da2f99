import json

import pytest

from connect_llm import (
    StreamOptions,
    Usage,
)
from tests.kit import ALL_PAIRS, CHAT, CLAUDE, CORE, GEMINI, PAIRS, RESPONSES, others
from tests.kit.answers import (
    cut_events,
    error_body,
    error_event,
    error_of,
    events,
    failure_of,
    fold,
    parts_of,
    reason_of,
    request_after,
    response,
    signal_of,
    usage_of,
)
from tests.kit.chat import chunk
from tests.kit.parts import Call, Text, Thought
from tests.kit.running import connect, context_after, error, notes, whole

PARTS = [Thought("Hm."), Text("Hi"), Call()]


def replay(source, target, body, options=None, context=None):
    return [result.value for result in connect.replay_response(source, target, body, options, context)]


@pytest.mark.parametrize(("source", "target"), PAIRS)
def test_a_collected_stream_is_one_response(source, target):
    result = connect.collect_stream(source, target, iter(events(source, *PARTS)))
    assert parts_of(target, result.value) == PARTS
    assert reason_of(target, result.value) == reason_of(target, response(target, *PARTS))
    assert usage_of(target, result.value) == usage_of(target, whole(source, target, *PARTS).value)
    assert (result.stream, result.usage.total_tokens, notes(result)) == (False, 15, [])


@pytest.mark.parametrize(("source", "target"), PAIRS)
def test_a_replayed_response_is_a_stream(source, target):
    results = connect.replay_response(source, target, response(source, *PARTS))
    body = fold(target, [result.value for result in results])
    assert (parts_of(target, body), reason_of(target, body)) == (PARTS, reason_of(target, response(target, *PARTS)))
    assert (Usage.from_payload(target, body).total_tokens, notes(results[-1])) == (15, [])
    assert all(result.stream for result in results)


NATIVE = {
    CHAT: [Thought("Hm."), Text("Hi"), Call()],
    RESPONSES: [
        {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "b3BhcXVl"},
        Text("Hi"),
        Call(),
    ],
    CLAUDE: [
        Thought("Hm."),
        {"type": "redacted_thinking", "data": "b3BhcXVl"},
        {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": []},
        Text("Hi"),
    ],
    GEMINI: [
        {"executableCode": {"language": "PYTHON", "code": "1"}},
        {"functionCall": {"id": "call_a", "name": "get_tide", "args": {}}, "thoughtSignature": "c2lnbmVk"},
    ],
}


def native_content(format, body):
    if format == CHAT:
        message = body["choices"][0]["message"]
        return parts_of(CHAT, body), message.get("reasoning_details")
    if format == RESPONSES:
        return parts_of(RESPONSES, body), [(found["id"], found.get("encrypted_content")) for found in body["output"]]
    if format == GEMINI:
        return [part for part in body["candidates"][0]["content"]["parts"] if part != {"text": ""}]
    return body["content"]


@pytest.mark.parametrize("format", CORE)
def test_collecting_in_the_same_format_keeps_native_content(format):
    result = connect.collect_stream(format, format, events(format, *NATIVE[format]))
    expected = native_content(format, response(format, *NATIVE[format]))
    assert (native_content(format, result.value), notes(result)) == (expected, [])


@pytest.mark.parametrize("format", CORE)
def test_replaying_in_the_same_format_keeps_native_content(format):
    body = response(format, *NATIVE[format])
    assert native_content(format, fold(format, replay(format, format, body))) == native_content(format, body)


@pytest.mark.parametrize(
    ("format", "reason"), [(CLAUDE, "pause_turn"), (CLAUDE, "stop_sequence"), (GEMINI, "RECITATION")]
)
def test_the_same_format_keeps_its_own_finish_reason(format, reason):
    collected = connect.collect_stream(format, format, events(format, Text("Hi"), reason=reason)).value
    replayed = fold(format, replay(format, format, response(format, Text("Hi"), reason=reason)))
    assert reason_of(format, collected) == reason_of(format, replayed) == reason


@pytest.mark.parametrize(("source", "target"), ALL_PAIRS)
def test_collecting_a_cut_stream_gives_an_error(source, target):
    result = connect.collect_stream(source, target, cut_events(source, Text("Hi")))
    assert error_of(result.value)["message"]
    assert notes(result) == [error("upstream_stream_truncated", "$")]


@pytest.mark.parametrize(("source", "target"), ALL_PAIRS)
def test_an_upstream_error_survives_collecting_and_replaying(source, target):
    body = error_body(source, "Slow down.")
    collected = connect.collect_stream(source, target, [*cut_events(source, Text("Hi")), error_event(source, body)])
    for failure in collected.value, failure_of(target, replay(source, target, body)):
        assert error_of(failure)["message"] == "Slow down."
        assert signal_of(target, failure) == signal_of(target, error_body(target, ""))


@pytest.mark.parametrize("source", others(RESPONSES))
def test_collecting_and_replaying_use_the_requests_context(source):
    context = context_after(RESPONSES, source, request_after(RESPONSES, tools=[{"type": "custom", "name": "patch"}]))
    call = Call(name="patch", arguments='{"input":"x"}')
    collected = connect.collect_stream(source, RESPONSES, map(json.dumps, events(source, call)), context).value
    replayed = fold(RESPONSES, replay(source, RESPONSES, response(source, call), None, context))
    for body in collected, replayed:
        assert (body["model"], body["output"][0]["input"]) == ("client-model", "x")


def test_replaying_obeys_stream_options():
    output = replay(CLAUDE, CHAT, response(CLAUDE, Text("Hi")), StreamOptions("mine", "my-model", include_usage=False))
    assert {(event["id"], event["model"], event.get("usage")) for event in output} == {("mine", "my-model", None)}


def test_collecting_keeps_every_candidate_that_a_response_can_hold():
    upstream = [chunk({"content": "One"}, "stop"), chunk({"content": "Two"}, "stop", index=1)]
    result = connect.collect_stream(CHAT, GEMINI, upstream)
    assert [found["content"]["parts"] for found in result.value["candidates"]] == [[{"text": "One"}], [{"text": "Two"}]]
    assert notes(result) == []


@pytest.mark.parametrize("target", CORE)
def test_replaying_keeps_a_message_that_came_as_a_delta(target):
    body = {"choices": [{"index": 0, "delta": {"role": "assistant", "content": "Hi"}, "finish_reason": "stop"}]}
    assert parts_of(target, fold(target, replay(CHAT, target, body))) == [Text("Hi")]
