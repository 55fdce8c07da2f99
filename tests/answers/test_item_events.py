"""A Responses stream says everything twice, in deltas and in the events that close a part, an item or the answer."""

import pytest

from tests.kit import CHAT, RESPONSES
from tests.kit.chat import arguments_of
from tests.kit.running import as_chat_choice, connect


def item_events(item, kind, delta, done, output=()):
    place = {"output_index": 0, "content_index": 0}
    return [
        {"type": "response.output_item.added", "item": item, **place},
        {"type": f"response.{kind}.delta", "delta": delta, **place},
        {"type": "response.output_item.done", "item": item | done, **place},
        {"type": "response.completed", "response": {"status": "completed", "output": list(output)}},
    ]


@pytest.mark.parametrize(
    ("done", "text", "found"),
    [
        ("Hello there", "Hello there", []),
        ("\n\nHello", "Hello", []),
        ("Oh, Hello", "Hello", ["response_content_omitted"]),
    ],
)
def test_a_finished_text_adds_only_what_continues_the_deltas(done, text, found):
    content = {"content": [{"type": "output_text", "text": done}]}
    choice, reported = as_chat_choice(
        "openai_responses", "claude", item_events({"type": "message"}, "output_text", "Hello", content)
    )
    assert (choice["message"]["content"], reported) == (text, found)


def test_respaced_arguments_are_not_spliced_and_a_call_only_in_the_final_output_is_found():
    call = {"type": "function_call", "call_id": "a", "name": "sky", "arguments": ""}
    output = [{"type": "reasoning"}, call, call | {"call_id": "b", "arguments": '{"n":2}'}]
    events = item_events(call, "function_call_arguments", '{"n":1}', {"arguments": '{"n": 1}'}, output)
    choice, found = as_chat_choice("openai_responses", "claude", events)
    assert (arguments_of(choice), found) == (['{"n":1}', '{"n":2}'], [])


MESSAGE_ADDED = {"type": "response.output_item.added", "output_index": 0, "item": {"type": "message"}}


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
    answer = connect.collect_stream(
        RESPONSES, CHAT, [MESSAGE_ADDED, *events, {"type": "response.completed", "response": {}}]
    )
    assert answer.value["choices"][0]["message"]["content"] == "Hi there"


def test_an_ending_with_no_status_takes_its_events():
    ending = {
        "type": "response.incomplete",
        "response": {"id": "r", "incomplete_details": {"reason": "max_output_tokens"}},
    }
    answer = connect.collect_stream(RESPONSES, CHAT, [ending]).value
    assert (answer["id"], answer["choices"][0]["finish_reason"]) == ("r", "length")


@pytest.mark.parametrize(("last", "text"), [("Hello there", "Hello there"), ("\n\nHello", "Hello")])
def test_a_text_with_no_deltas_is_not_spliced_with_a_later_form(last, text):
    message = {"type": "message", "content": [{"type": "output_text", "text": last}]}
    done = {"type": "response.output_text.done", "text": "Hello", "output_index": 0, "content_index": 0}
    events = [MESSAGE_ADDED, done, {"type": "response.completed", "response": {"output": [message]}}]
    assert connect.collect_stream(RESPONSES, CHAT, events).value["choices"][0]["message"]["content"] == text
