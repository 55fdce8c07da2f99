"""What is particular to answers in Gemini's Interactions format."""

import json
import time

import pytest

from connect_llm import ErrorResult
from tests.kit import CHAT, CLAUDE, GEMINI, INTERACTIONS, RESPONSES
from tests.kit import interactions as kit
from tests.kit.answers import calls_of, cut_events, events, failure_of, reason_of, response, text_of
from tests.kit.parts import Call, Text, Thought
from tests.kit.requests import PNG
from tests.kit.running import codes, connect, stream, streamed, whole

KEY = "AIzaSyD4x9Qm2Lr7Vt0Bn5Kc8Wf3Hj6Ps1Ye2Ua"
WORDS = "Café 🙂 opens at nine."
PAGE = {"type": "url_citation", "url": "https://example.com", "title": "Hours"}
CITED = kit.text(WORDS) | {"annotations": [PAGE | {"start_index": 11, "end_index": 16}]}  # "opens"
SEARCH = [
    {"type": "google_search_call", "id": "s", "arguments": {"queries": ["café hours"]}, "signature": "Y2FsbA=="},
    {"type": "google_search_result", "call_id": "s", "result": [{"search_suggestions": "<p>"}], "signature": "cmVz"},
]


def replayed(answer):
    return [result.value for result in connect.replay_response(INTERACTIONS, INTERACTIONS, answer)]


@pytest.fixture(params=["whole", "streamed"])
def convert(request):
    """Converts an Interactions response, as it is or as its stream."""
    if request.param == "whole":
        return lambda answer, target: connect.convert_response(INTERACTIONS, target, answer)
    return lambda answer, target: stream(INTERACTIONS, target, replayed(answer))


def test_an_event_is_named_by_its_type_and_the_stream_ends_with_done():
    sent = streamed(CHAT, INTERACTIONS, Text("Hi"))

    frames = [result.sse() for result in sent.results]

    assert [frame.split(b"\n")[0].decode() for frame in frames] == [f"event: {e['event_type']}" for e in sent.events]
    assert sent.state.sse_end == b"event: done\ndata: [DONE]\n\n"


@pytest.mark.parametrize("target", [CHAT, INTERACTIONS])
def test_done_does_not_make_a_cut_stream_whole(target):
    sent = stream(INTERACTIONS, target, [*cut_events(INTERACTIONS, Text("Hi")), "[DONE]"])

    assert failure_of(target, sent.events)
    assert codes(sent) == ["upstream_stream_truncated"]


def test_an_end_in_the_middle_of_a_call_is_an_error():
    *body, _, end = events(INTERACTIONS, Call(arguments='{"port":'))

    assert failure_of(CLAUDE, stream(INTERACTIONS, CLAUDE, [*body, end]).events)


@pytest.mark.parametrize(
    ("status", "reason", "reported"),
    [
        ("completed", "stop", []),
        ("incomplete", "length", []),
        ("budget_exceeded", "length", ["finish_reason_approximated"]),
        ("requires_continuation", "length", ["finish_reason_approximated"]),
    ],
)
def test_a_status_is_a_finish_reason(convert, status, reason, reported):
    result = convert(response(INTERACTIONS, Text("Hi"), reason=status), CHAT)

    assert (reason_of(CHAT, result.value), codes(result)) == (reason, reported)


def test_a_filtered_answer_fails_with_the_filters_code_and_comes_back_filtered(convert):
    answer = whole(CHAT, INTERACTIONS, Text("Well"), reason="content_filter")

    assert not isinstance(answer, ErrorResult)
    assert (answer.value["status"], answer.value["errors"][0]["code"]) == ("failed", "safety")
    back = convert(answer.value, CHAT).value
    assert (text_of(CHAT, back), reason_of(CHAT, back)) == ("Well", "content_filter")


@pytest.mark.parametrize("target", [CHAT, INTERACTIONS])
def test_any_other_failed_answer_is_an_error_that_keeps_no_secret(target):
    errors = [{"code": "rate_limit_exceeded", "message": f"Slow down, {KEY}."}]
    answer = response(INTERACTIONS, Call(), reason="failed", errors=errors)

    result = connect.convert_response(INTERACTIONS, target, answer)
    sent = stream(INTERACTIONS, target, kit.around(answer, []))

    assert (result.status, codes(sent)) == (429, ["upstream_stream_failed"])
    assert KEY not in result.json() + json.dumps(sent.events)


def test_a_blocked_prompt_is_the_requests_fault():
    sent = stream(INTERACTIONS, CLAUDE, [kit.error_event({"error": {"code": "safety", "message": "Blocked."}})])

    assert sent.events[-1]["error"]["type"] == "invalid_request_error"


def test_citations_count_bytes_here_and_code_points_elsewhere(convert):
    answer = response(INTERACTIONS, *kit.message("assistant", [kit.text("Né. "), CITED]))

    chat = convert(answer, CHAT).value

    message = chat["choices"][0]["message"]
    span = message["annotations"][0]["url_citation"]
    assert message["content"][span["start_index"] : span["end_index"]] == "opens"
    back = [result.value for result in connect.replay_response(CHAT, INTERACTIONS, chat)]
    for body in (connect.convert_response(CHAT, INTERACTIONS, chat).value, kit.fold(back)):
        [item] = body["steps"][0]["content"]
        [span] = item["annotations"]
        assert item["text"].encode()[span["start_index"] : span["end_index"]] == b"opens"


def test_a_citation_finds_its_words_far_into_a_text_of_many_scripts(convert):
    before = "é漢🙂 plain words " * 100
    span = {"start_index": len(before.encode()), "end_index": len(before.encode()) + 6}
    cited = kit.text(f"{before}漢字.") | {"annotations": [PAGE | span]}

    chat = convert(response(INTERACTIONS, *kit.message("assistant", [cited])), CHAT).value

    found = chat["choices"][0]["message"]["annotations"][0]["url_citation"]
    assert (found["start_index"], found["end_index"]) == (len(before), len(before) + 2)
    assert connect.convert_response(CHAT, INTERACTIONS, chat).value["steps"][0]["content"] == [cited]


def test_hosted_work_is_never_a_call_for_the_client(convert):
    result = convert(response(INTERACTIONS, *SEARCH, {"type": "google_maps_call", "id": "m"}, Text("Hi")), CHAT)

    assert (calls_of(CHAT, result.value), reason_of(CHAT, result.value)) == ([], "stop")
    assert "hosted_tool_artifact_omitted" in codes(result)


def test_an_image_crosses_both_ways(convert):
    answer = response(INTERACTIONS, *kit.message("assistant", [kit.image(PNG)]))

    gemini = convert(answer, GEMINI).value

    back = [result.value for result in connect.replay_response(GEMINI, INTERACTIONS, gemini)]
    assert kit.fold(back)["steps"] == answer["steps"]


def test_thoughts_and_what_hosted_tools_read_are_counted_apart():
    usage = {"total_input_tokens": 10, "total_tool_use_tokens": 7, "total_output_tokens": 5, "total_thought_tokens": 3}

    body = connect.convert_response(INTERACTIONS, RESPONSES, response(INTERACTIONS, Text("Hi"), usage=usage)).value

    assert (body["usage"]["input_tokens"], body["usage"]["output_tokens"]) == (17, 8)
    back = connect.convert_response(RESPONSES, INTERACTIONS, body).value["usage"]
    assert (back["total_output_tokens"], back["total_thought_tokens"], back["total_tokens"]) == (5, 3, 25)


def test_a_signature_that_comes_twice_goes_home_once():
    given = events(INTERACTIONS, Thought("Hm.", "c2ln"), Text("Hi"))
    given.insert(3, given[3])
    content = stream(INTERACTIONS, CLAUDE, given).value["content"]
    turns = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": content}]

    body = connect.convert_request(CLAUDE, INTERACTIONS, {"model": kit.MODEL, "messages": turns}).value

    assert body["input"][1:] == kit.turn([Thought("Hm.", "c2ln"), Text("Hi")])


def test_a_last_event_that_holds_the_steps_is_enough():
    answer = response(INTERACTIONS, Text("Hi"), Call())
    only_event = {"event_type": "interaction.completed", "interaction": answer}

    body = stream(INTERACTIONS, CHAT, [only_event]).value

    assert (text_of(CHAT, body), calls_of(CHAT, body)) == ("Hi", [Call()])
    assert connect.collect_stream(INTERACTIONS, INTERACTIONS, [only_event]).value == answer


def test_replaying_and_collecting_keep_every_field():
    output = kit.message("assistant", [CITED, kit.image(PNG) | {"resolution": "high"}])
    answer = response(INTERACTIONS, *SEARCH, Thought("Hm."), *output, Call(), service_tier="flex", novel=1)

    assert connect.collect_stream(INTERACTIONS, INTERACTIONS, replayed(answer)).value == answer


def test_a_hosted_steps_fields_may_come_in_deltas():
    answer = response(INTERACTIONS, SEARCH[0])
    arguments = {key: SEARCH[0][key] for key in ("arguments", "signature")}
    body = [kit.start(0, "google_search_call", id="s"), kit.delta(0, "google_search_call", **arguments), kit.stop(0)]

    assert connect.collect_stream(INTERACTIONS, INTERACTIONS, kit.around(answer, body)).value == answer


@pytest.mark.parametrize("target", [CHAT, INTERACTIONS])
def test_citations_keep_their_place_through_a_long_run_of_deltas_as_bytes(target):
    cited = kit.delta(0, "text_annotation_delta", annotations=[PAGE | {"start_index": 80, "end_index": 84}])
    body = [kit.start(0, "model_output"), *[kit.delta(0, "text", text="漢 ")] * 30, cited, kit.stop(0)]
    data = "".join(f"data: {json.dumps(e, ensure_ascii=False)}\n\n" for e in kit.around(response(INTERACTIONS), body))
    there, back = connect.new_response_stream(INTERACTIONS, CHAT), connect.new_response_stream(CHAT, target)

    sent = back.feed(there.feed(data.encode()) + there.feed_eof()) + back.feed_eof()

    start, end = (40, 42) if target == CHAT else (80, 84)
    assert f'"start_index":{start},"end_index":{end}'.encode() in sent


@pytest.mark.parametrize("how", [whole, streamed])
@pytest.mark.parametrize("opaque", [{}, {"encrypted_content": "c2ln"}])
def test_claudes_summary_travels_in_a_thoughts_signature(how, opaque):
    summary = {"type": "compaction", "content": "We spoke of tides.", **opaque}

    steps = how(CLAUDE, INTERACTIONS, summary, Text("Hi")).value["steps"]

    request = {"model": "claude-sonnet-4-6", "input": [*kit.say("Old."), *steps, *kit.say("More.")]}
    sent = connect.convert_request(INTERACTIONS, CLAUDE, request).json()
    assert [step["type"] for step in steps] == ["thought", "model_output"]
    assert "We spoke of tides." in sent


@pytest.mark.parametrize(
    ("status", "code", "at_claude"),
    [(401, "authentication", 401), (402, "payment_required", 402), (429, "quota_exceeded", 402), (400, "safety", 400)],
)
def test_an_errors_code_says_its_cause_even_in_a_stream(status, code, at_claude):
    body = {"error": {"code": code, "message": "No."}}

    results = [
        connect.convert_error(INTERACTIONS, CLAUDE, status, body),
        connect.collect_stream(INTERACTIONS, CLAUDE, [kit.error_event(body)]),
    ]

    assert [result.status for result in results] == [at_claude] * 2
    assert connect.convert_error(INTERACTIONS, INTERACTIONS, status, body).status == status


def test_a_citation_of_an_ended_step_keeps_its_source_on_the_open_one():
    cited = {"type": "url_citation", "url_citation": {"url": PAGE["url"], "start_index": 0, "end_index": 2}}
    given = events(CHAT, Text("Hi."), Thought("Hm."), Text("Bye."))
    given[-3]["choices"][0]["delta"]["annotations"] = [cited]

    sent = stream(CHAT, INTERACTIONS, given)

    [annotation] = sent.value["steps"][-1]["content"][0]["annotations"]
    assert (annotation["url"], annotation["end_index"], codes(sent)) == (PAGE["url"], 0, ["citation_approximated"])


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the zone cannot be changed here")
def test_a_time_with_no_zone_is_utc_wherever_the_host_is(monkeypatch):
    given = response(INTERACTIONS, Text("Hi")) | {"created": "2026-01-01T00:00:00"}
    try:
        with monkeypatch.context() as patch:
            patch.setenv("TZ", "JST-9")
            time.tzset()
            assert connect.convert_response(INTERACTIONS, CHAT, given).value["created"] == 1767225600
    finally:
        time.tzset()
