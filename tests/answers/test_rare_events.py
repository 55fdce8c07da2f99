"""Answers and events that upstreams seldom send."""

import json

import pytest

from connect_llm import Connect, ConversionContext

CHAT, RESPONSES, CLAUDE, GEMINI = "openai", "openai_responses", "claude", "gemini"
CONNECT = Connect()
USER = {"role": "user", "content": "Hi"}
SIGNED = {"extra_content": {"google": {"thought_signature": "c2ln"}}}
ADDED = {"type": "response.output_item.added", "output_index": 0, "item": {"type": "message"}}
LOGPROB = {"token": "Hi", "logprob": -0.5, "bytes": [72, 105], "top_logprobs": []}


def chunk(delta, **choice):
    return {"id": "c", "choices": [{"index": 0, "delta": delta, **choice}]}


def candidate(*parts, **fields):
    return {"candidates": [{"content": {"parts": list(parts)}, **fields}]}


def streamed(source, target, events):
    state = CONNECT.new_response_stream(source, target)
    return [result.value for results in (*map(state.accept, events), state.finish()) for result in results]


def as_client_sees(source, events):
    """Through the stream to a Responses client, whose last event has the whole answer."""
    return streamed(source, RESPONSES, events)[-1]["response"]


def next_request(source, output):
    replies = [
        {"type": "function_call_output", "call_id": i["call_id"], "output": "ok"} for i in output if "call_id" in i
    ]
    body = {"input": [USER, *output, *replies, USER]}
    return CONNECT.convert_request(RESPONSES, source, body, ConversionContext(upstream_model="gemini-3-flash")).value


def test_a_signature_on_a_later_fragment_returns_on_its_call():
    first = {"index": 0, "id": "a", "function": {"name": "sky", "arguments": "{"}}
    last = {"index": 0, "function": {"arguments": "}"}, **SIGNED}
    events = [chunk({"tool_calls": [first]}), chunk({"tool_calls": [last]}, finish_reason="tool_calls")]
    [call] = next_request(CHAT, as_client_sees(CHAT, events)["output"])["messages"][1]["tool_calls"]
    assert call["extra_content"] == SIGNED["extra_content"]


def test_a_signature_on_a_chat_message_returns_on_it():
    whole = {"choices": [{"message": {"content": "Hi", **SIGNED}, "finish_reason": "stop"}]}
    events = [chunk({"content": "Hi"}), chunk(SIGNED, finish_reason="stop")]
    for answer in (CONNECT.convert_response(CHAT, RESPONSES, whole).value, as_client_sees(CHAT, events)):
        assert next_request(CHAT, answer["output"])["messages"][1] == {"role": "assistant", "content": "Hi", **SIGNED}


def test_a_signature_on_a_streamed_image_returns():
    image = {"inlineData": {"mimeType": "image/png", "data": "iVBORw0K"}, "thoughtSignature": "c2ln"}
    answer = as_client_sees(GEMINI, [candidate({"text": "Look"}), candidate(image, finishReason="STOP")])
    assert "c2ln" in [
        part.get("thoughtSignature") for part in next_request(GEMINI, answer["output"])["contents"][1]["parts"]
    ]


def test_reasoning_sent_twice_is_shown_once():
    message = {"reasoning_content": "Hm.", "content": [{"type": "thinking", "thinking": "Hm."}]}
    blocks = CONNECT.convert_response(CHAT, CLAUDE, {"choices": [{"message": message}]}).value["content"]
    assert [block["thinking"] for block in blocks] == ["Hm."]


def test_a_claude_turn_may_come_whole_in_message_start():
    message = {"id": "m", "content": [{"type": "text", "text": "Hi"}], "stop_reason": "max_tokens"}
    answer = as_client_sees(CLAUDE, [{"type": "message_start", "message": message}, {"type": "message_stop"}])
    assert (answer["status"], answer["output"][0]["content"][0]["text"]) == ("incomplete", "Hi")


def test_a_claude_block_that_never_stops_keeps_its_signature():
    events = [
        {"type": "content_block_start", "index": 0, "content_block": {"type": "thinking", "thinking": "Hm."}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "signature_delta", "signature": "c2ln"}},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}},
    ]
    assert CONNECT.collect_stream(CLAUDE, CLAUDE, events).value["content"][0]["signature"] == "c2ln"


def test_a_gemini_call_left_open_ends_at_the_finish():
    piece = {"name": "sky", "partialArgs": [{"jsonPath": "$.a", "numberValue": 1}], "willContinue": True}
    [call] = as_client_sees(GEMINI, [candidate({"functionCall": piece}, finishReason="STOP")])["output"]
    assert json.loads(call["arguments"]) == {"a": 1}


def test_usage_on_a_plain_gemini_chunk_counts():
    events = [candidate({"text": "a"}), candidate({"text": "b"}) | {"usageMetadata": {"promptTokenCount": 5}}]
    assert as_client_sees(GEMINI, [*events, candidate(finishReason="STOP")])["usage"]["input_tokens"] == 5


@pytest.mark.parametrize(
    ("source", "event"),
    [
        (
            GEMINI,
            candidate({"text": "Hi"}, logprobsResult={"chosenCandidates": [{"token": "Hi", "logProbability": -0.5}]}),
        ),
        (RESPONSES, {"type": "response.output_text.delta", "output_index": 0, "delta": "Hi", "logprobs": [LOGPROB]}),
    ],
)
def test_streamed_logprobs_reach_chat(source, event):
    events = [ADDED, event] if source == RESPONSES else [event]
    choices = [choice for sent in streamed(source, CHAT, events) for choice in sent.get("choices", ())]
    assert [choice["logprobs"]["content"] for choice in choices if choice.get("logprobs")] == [[LOGPROB]]


def test_a_responses_delta_carries_its_logprobs():
    events = streamed(CHAT, RESPONSES, [chunk({"content": "Hi"}, logprobs={"content": [LOGPROB]})])
    [delta] = [event for event in events if event["type"] == "response.output_text.delta"]
    assert [entry["logprob"] for entry in delta["logprobs"]] == [-0.5]


@pytest.mark.parametrize(
    "done",
    [
        {"type": "response.output_text.done", "text": "Hi there"},
        {"type": "response.content_part.done", "part": {"type": "output_text", "text": "Hi there"}},
    ],
)
def test_a_done_event_adds_what_the_deltas_left_out(done):
    delta = {"type": "response.output_text.delta", "delta": "Hi"}
    events = [event | {"output_index": 0, "content_index": 0} for event in (delta, done)]
    answer = CONNECT.collect_stream(RESPONSES, CHAT, [ADDED, *events, {"type": "response.completed", "response": {}}])
    assert answer.value["choices"][0]["message"]["content"] == "Hi there"


def test_an_ending_with_no_status_takes_its_events():
    ending = {
        "type": "response.incomplete",
        "response": {"id": "r", "incomplete_details": {"reason": "max_output_tokens"}},
    }
    answer = CONNECT.collect_stream(RESPONSES, CHAT, [ending]).value
    assert (answer["id"], answer["choices"][0]["finish_reason"]) == ("r", "length")


def test_a_gemini_client_is_told_how_long_to_wait():
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "7s"}]
    result = CONNECT.convert_error(CHAT, GEMINI, 429, {"error": {"message": "Slow down", "details": details}})
    assert result.value["error"]["details"] == details


@pytest.mark.parametrize("body", [{"message": {"detail": "Too hot"}}, {"detail": {"error": {"message": "Too hot"}}}])
def test_a_nested_error_message_is_found(body):
    assert CONNECT.convert_error(CHAT, CLAUDE, 400, body).value["error"]["message"] == "Too hot"


def test_a_copied_authentication_error_keeps_none_of_the_upstreams_words():
    event = {"error": {"code": "invalid_api_key", "message": "Bad key hunter2", "metadata": {"key": "hunter2"}}}
    assert "hunter2" not in json.dumps(streamed(CHAT, CHAT, [event]))
