"""Text, reasoning and finishes as servers other than a format's own vendor send them."""

import json

import pytest

from tests.kit import BEDROCK, CHAT, CLAUDE, CORE_PAIRS, GEMINI, RESPONSES, others
from tests.kit.answers import events, failure_of, parts_of, reason_of, request_after, response, text_of
from tests.kit.chat import chunk
from tests.kit.gemini import gemini_chunk
from tests.kit.parts import Call, Text, Thought
from tests.kit.running import as_responses_answer, connect, context_after, notes, stream, warning, whole

OUT_OF_TOKENS = {CHAT: "length", RESPONSES: "max_output_tokens", CLAUDE: "max_tokens", GEMINI: "MAX_TOKENS"}
WORDED = [(source, target) for source, target in CORE_PAIRS if source != RESPONSES]
USER = {"role": "user", "content": "Go."}


@pytest.mark.parametrize(("source", "target"), WORDED)
@pytest.mark.parametrize(
    ("word", "reported"),
    [("model_context_window_exceeded", False), ("Length", False), ("TOO_MANY_TOOL_CALLS", True), ("compaction", True)],
)
def test_an_unfinished_turn_is_never_a_plain_stop(answer, source, target, word, reported):
    result = answer(source, target, Text("Hi"), reason=word)
    assert reason_of(target, result.value) == OUT_OF_TOKENS[target]
    assert [note[0] for note in notes(result)] == ["finish_reason_approximated"] * reported


@pytest.mark.parametrize(("source", "target"), WORDED)
def test_an_aborted_turn_fails(source, target):
    failure_of(target, stream(source, target, events(source, Text("Hi"), reason="abort")).events)


@pytest.mark.parametrize("target", others(RESPONSES))
@pytest.mark.parametrize(("limit", "is_cut"), [(5, True), (6, False)])
def test_a_completed_answer_that_used_its_whole_echoed_limit_was_cut_off(target, limit, is_cut):
    *upstream, ending = events(RESPONSES, Text("Hi"))
    body = ending["response"] | {"max_output_tokens": limit}
    streamed = stream(RESPONSES, target, [*upstream, ending | {"response": body}])
    for result in connect.convert_response(RESPONSES, target, body), streamed:
        assert (reason_of(target, result.value) == OUT_OF_TOKENS[target]) is is_cut


def test_with_no_echo_the_limit_is_the_requests():
    context = context_after(CLAUDE, RESPONSES, request_after(CLAUDE))
    body = response(RESPONSES, Text("Hi"), usage={"input_tokens": 1, "output_tokens": 99})
    assert connect.convert_response(RESPONSES, CLAUDE, body, context).value["stop_reason"] == "max_tokens"


@pytest.mark.parametrize("target", others(CHAT))
@pytest.mark.parametrize("key", ["reasoning_content", "reasoning", "reasoning_text", "thinking"])
def test_each_spelling_of_reasoning_is_shown(answer, target, key):
    result = answer(CHAT, target, {key: "Hm."}, Text("Hi"))
    assert (parts_of(target, result.value), notes(result)) == ([Thought("Hm."), Text("Hi")], [])


@pytest.mark.parametrize("late", [False, True])
def test_opaque_reasoning_returns_under_its_own_key(answer, late):
    state, text = {"reasoning_opaque": "c2ln"}, Text("Hi")
    shown = answer(CHAT, CLAUDE, {"reasoning_text": "Hm."}, *((text, state) if late else (state, text))).value
    body = {"model": "m", "messages": [USER, {"role": "assistant", "content": shown["content"]}, USER]}
    message = connect.convert_request(CLAUDE, CHAT, body).value["messages"][1]
    assert (message["reasoning_opaque"], message["reasoning_content"], message["content"]) == ("c2ln", "Hm.", "Hi")
    assert message["reasoning_text"] == "Hm."
    assert "reasoning_details" not in message


@pytest.mark.parametrize("given", [{"text": "Hm."}, [{"type": "text", "text": "H"}, {"type": "text", "text": "m."}]])
def test_reasoning_may_come_in_objects(answer, given):
    result = answer(CHAT, CLAUDE, {"reasoning": given}, Text("Hi"))
    assert (parts_of(CLAUDE, result.value), notes(result)) == ([Thought("Hm."), Text("Hi")], [])


def test_a_blank_call_is_none(answer):
    result = answer(CHAT, CLAUDE, Text("Hi"), Call("", "", ""), reason="stop")
    assert (parts_of(CLAUDE, result.value), result.value["stop_reason"]) == ([Text("Hi")], "end_turn")


def test_gemini_may_stop_in_every_chunk_and_repeat_its_last():
    upstream = [gemini_chunk(part, reason="STOP") for part in (Text("Hi"), Call(), Call(None), Call(None))]
    result = stream(GEMINI, CHAT, upstream)
    assert ([type(part) for part in parts_of(CHAT, result.value)], notes(result)) == ([Text, Call, Call], [])


def test_a_repeated_last_chunk_adds_to_none_of_its_candidates():
    candidates = [
        {"index": index, "content": {"parts": [{"text": text}]}, "finishReason": "STOP"}
        for index, text in enumerate(("Yes", "No"))
    ]
    result = stream(GEMINI, CHAT, [{"candidates": candidates}] * 2)
    assert [choice["message"]["content"] for choice in result.value["choices"]] == ["Yes", "No"]


def test_a_server_that_gives_no_finish_reason_may_end_on_a_call_without_arguments():
    result = stream(CHAT, CLAUDE, [*events(CHAT, Call(arguments="{}"))[:-2], "[DONE]"])
    assert parts_of(CLAUDE, result.value) == [Call(arguments="{}")]


def test_a_summary_beside_full_reasoning_is_reported():
    item = {
        "type": "reasoning",
        "summary": [{"type": "summary_text", "text": "Short."}],
        "content": [{"type": "reasoning_text", "text": "Long."}],
    }
    assert notes(whole(RESPONSES, CLAUDE, item)) == [warning("unsupported_response_field", "output[0].summary")]


def test_a_signature_on_a_later_piece_of_a_gemini_call_returns_on_it():
    first = {"functionCall": {"name": "tide", "willContinue": True}}
    last = {"functionCall": {}, "thoughtSignature": "c2ln"}
    blocks = stream(GEMINI, CLAUDE, [gemini_chunk(first), gemini_chunk(last, reason="STOP")]).value["content"]
    [call] = [block for block in blocks if block["type"] == "tool_use"]
    result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call["id"], "content": "ok"}]}
    body = {"model": "gemini-3-flash", "messages": [USER, {"role": "assistant", "content": blocks}, result]}
    [part] = connect.convert_request(CLAUDE, GEMINI, body).value["contents"][1]["parts"]
    assert part["thoughtSignature"] == "c2ln"


@pytest.mark.parametrize("target", others(CLAUDE))
def test_null_content_is_an_empty_answer(target):
    result = connect.convert_response(CLAUDE, target, response(CLAUDE, content=None))
    assert (parts_of(target, result.value), notes(result)) == ([], [])


@pytest.mark.parametrize("source", [CLAUDE, RESPONSES])
def test_text_and_reasoning_need_no_announcement(source):
    usual = events(source, Thought("Hm."), Text("Hi"))
    upstream = [event for event in usual if not event["type"].endswith(("block_start", "added"))]
    assert parts_of(CHAT, stream(source, CHAT, upstream).value) == [Thought("Hm."), Text("Hi")]


def test_a_message_and_a_delta_stand_in_for_each_other():
    assert text_of(CLAUDE, connect.convert_response(CHAT, CLAUDE, chunk({"content": "Hi"}, "stop")).value) == "Hi"
    body = response(CHAT, Text("Hi"))
    body["choices"][0]["delta"] = None
    assert text_of(CLAUDE, stream(CHAT, CLAUDE, [body]).value) == "Hi"


def test_a_field_that_was_empty_is_reported_once_it_is_not():
    upstream = [chunk({"content": "a"}, videos=[]), chunk({"content": "b"}, videos=["https://example.com"])]
    assert notes(stream(CHAT, CLAUDE, [*upstream, chunk(reason="stop")])) == [
        warning("unsupported_response_field", "videos")
    ]


@pytest.mark.parametrize(("span", "message", "reported"), [((6, 11), 2, False), ((0, 5), 0, True)])
def test_a_citation_in_interrupted_text_counts_from_its_own_part(span, message, reported):
    cited = {"url": "https://example.com", "title": "t", "start_index": span[0], "end_index": span[1]}
    deltas = [{"content": "Hello "}, {"reasoning": "Hm."}, {"content": "world"}]
    deltas.append({"annotations": [{"type": "url_citation", "url_citation": cited}]})
    result = stream(CHAT, RESPONSES, [*map(chunk, deltas), chunk(reason="stop")])
    [note] = result.events[-1]["response"]["output"][message]["content"][0]["annotations"]
    assert ((note["start_index"], note["end_index"]), bool(notes(result))) == ((0, 5), reported)


@pytest.mark.parametrize("source", [CLAUDE, RESPONSES])
def test_a_call_left_open_and_half_written_at_a_plain_finish_is_a_cut(source):
    usual = rest = events(source, Call(arguments='{"port":"Co'))
    if source == RESPONSES:
        rest = [*usual[:-1], {"type": "response.completed", "response": {}}]
    upstream = [event for event in rest if not event["type"].endswith(("block_stop", "item.done"))]
    failure_of(CHAT, stream(source, CHAT, upstream).events)


def test_reasoning_sent_twice_is_shown_once():
    message = {"reasoning_content": "Hm.", "content": [{"type": "thinking", "thinking": "Hm."}]}
    blocks = connect.convert_response(CHAT, CLAUDE, {"choices": [{"message": message}]}).value["content"]
    assert [block["thinking"] for block in blocks] == ["Hm."]


def test_a_claude_turn_may_come_whole_in_message_start():
    message = {"id": "m", "content": [{"type": "text", "text": "Hi"}], "stop_reason": "max_tokens"}
    answer = as_responses_answer(CLAUDE, [{"type": "message_start", "message": message}, {"type": "message_stop"}])
    assert (answer["status"], answer["output"][0]["content"][0]["text"]) == ("incomplete", "Hi")


def test_a_label_on_a_delta_is_no_loss():
    chunks = [chunk({"reasoning": "Hm.", "channel": "analysis"}), chunk({"content": "Hi", "name": "assistant"}, "stop")]
    result = stream(CHAT, GEMINI, chunks)
    assert (text_of(GEMINI, result.value), notes(result)) == ("Hi", [])


def test_moderation_scores_in_a_responses_stream_are_no_loss():
    *first, last = events(RESPONSES, Text("Hi"))
    assert notes(stream(RESPONSES, CHAT, [*first, {"type": "response.metadata", "metadata": {"a": 1}}, last])) == []


def test_a_bedrock_models_own_fields_need_not_be_an_object():
    result = connect.convert_response(BEDROCK, CHAT, response(BEDROCK, Text("Hi"), additionalModelResponseFields="a"))
    assert text_of(CHAT, result.value) == "Hi"
    assert notes(result) == [warning("unsupported_response_field", "additionalModelResponseFields")]


@pytest.mark.parametrize("target", others(CHAT))
def test_json_output_that_came_parsed_becomes_text(target):
    message = {"content": {"type": "tide", "heights": [1.5]}}
    whole = connect.convert_response(CHAT, target, response(CHAT, message))
    for result in whole, stream(CHAT, target, [chunk(message, "stop")]):
        assert json.loads(text_of(target, result.value)) == message["content"]
