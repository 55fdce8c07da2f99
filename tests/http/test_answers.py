"""From an upstream's status, headers and bytes to the client's."""

import json

import pytest

from connect_llm import Connect, ProviderProfile
from tests.kit import CHAT, CLAUDE, GEMINI, RESPONSES
from tests.kit.answers import calls_of, cut_events, events, fold, request_after, response, text_of
from tests.kit.parts import Call, Text, without_ids

from .wire import (
    ALIAS,
    answer,
    asking,
    attempt_at,
    events_in,
    every_pair,
    read,
    sse,
    streamed_or_not,
    whole_stream,
)

PARTS = Text("Hello é"), Call()
BODIES = {
    "json": lambda format: b"\n \n" + json.dumps(response(format, *PARTS)).encode(),
    "sse": lambda format: whole_stream(format, *PARTS),
    "array": lambda format: json.dumps(events(format, *PARTS)).encode(),
}


@every_pair
@streamed_or_not
@pytest.mark.parametrize("kind", BODIES)
def test_the_client_gets_what_it_asked_for_whatever_the_upstream_sends(client, upstream, stream, kind):
    attempt = attempt_at(upstream, asking(client, stream))
    data = answer(attempt, BODIES[kind](upstream))
    body = Connect().collect_stream(client, client, events_in(data)).value if stream else json.loads(data)
    assert text_of(client, body) == "Hello é"
    assert without_ids(calls_of(client, body)) == without_ids([Call()])
    assert ALIAS.encode() in data
    assert data.endswith(b"[DONE]\n\n") == (stream and client == CHAT)
    assert attempt.headers["content-type"].startswith("text/event-stream" if stream else "application/json")
    assert (attempt.status, attempt.done, attempt.cause, attempt.may_fall_back) == (200, True, None, False)
    assert (attempt.usage.input_tokens, attempt.usage.output_tokens) == (10, 5)
    assert attempt.estimate_usage() == attempt.usage


@every_pair
def test_text_flows_before_the_stream_ends(client, upstream):
    attempt = attempt_at(upstream, asking(client, True))
    attempt.begin(200, {})
    assert b"Hello" in attempt.feed(sse(cut_events(upstream, Text("Hello"))))
    assert (attempt.status, attempt.done) == (200, False)


@pytest.mark.parametrize("upstream", [CHAT, RESPONSES, CLAUDE])
@streamed_or_not
def test_the_last_event_ends_the_attempt_with_no_wait_for_the_socket(upstream, stream):
    attempt = attempt_at(upstream, asking(GEMINI, stream), upstream_stream=True)
    attempt.begin(200, {})
    assert b"STOP" in attempt.feed(whole_stream(upstream, *PARTS))
    assert attempt.done
    assert attempt.feed(b"late") + attempt.feed_eof(timed_out=True) + attempt.keep_alive() == b""
    assert attempt.cause is None


def test_a_gemini_client_that_does_not_ask_for_sse_gets_an_array():
    attempt = attempt_at(CLAUDE, read("/v1beta/models/m:streamGenerateContent", request_after(GEMINI)))
    attempt.begin(200, {})
    whole = whole_stream(CLAUDE, *PARTS)
    data = attempt.feed(whole[:900]) + attempt.keep_alive() + attempt.feed(whole[900:])
    assert text_of(GEMINI, fold(GEMINI, json.loads(data))) == "Hello é"
    assert attempt.headers["content-type"] == "application/json"


@pytest.mark.parametrize("upstream", [CHAT, CLAUDE])
@pytest.mark.parametrize("options", [None, {"include_usage": False}, {"include_usage": True}, {"include_usage": 1}])
def test_usage_is_always_asked_for_and_shown_only_to_a_client_that_asked(upstream, options):
    attempt = attempt_at(upstream, asking(CHAT, True, stream_options=options))
    if upstream == CHAT:
        assert json.loads(attempt.request.body)["stream_options"] == {"include_usage": True}
    chunks = events_in(answer(attempt, whole_stream(upstream, *PARTS)))
    asked = bool(options and options["include_usage"])
    assert any("usage" in chunk or not chunk["choices"] for chunk in chunks) == asked
    assert attempt.usage.total_tokens == 15


def test_usage_beside_a_choice_is_hidden_and_the_choice_is_not():
    *first, finish, usage = events(CHAT, Text("Hi"))
    attempt = attempt_at(CHAT, asking(CHAT, True))
    last = events_in(answer(attempt, sse([*first, finish | {"usage": usage["usage"]}])))[-1]
    assert (last["choices"][0]["finish_reason"], "usage" in last, attempt.usage.reported) == ("stop", False, True)


def test_a_profile_can_still_keep_the_request_for_usage_from_its_server():
    attempt = attempt_at(CHAT, asking(CHAT, True), {"provider_profile": lambda body, _: body.pop("stream_options")})
    assert "stream_options" not in json.loads(attempt.request.body)


@pytest.mark.parametrize(("profile", "is_asked"), [("mistral", False), ("groq", True)])
def test_a_server_that_refuses_unknown_fields_is_asked_for_usage_only_if_it_knows_how(profile, is_asked):
    attempt = attempt_at(CHAT, asking(CHAT, True), {"provider_profile": ProviderProfile.named(profile)})
    assert ("stream_options" in json.loads(attempt.request.body)) == is_asked


def test_keep_alives_begin_only_once_the_upstreams_stream_has_opened():
    opening, *rest = events(CLAUDE, *PARTS)
    attempt = attempt_at(CLAUDE, asking(RESPONSES, True))
    assert attempt.keep_alive() == b""
    attempt.begin(200, {})
    assert attempt.keep_alive() + attempt.feed(sse([opening])) == b""
    assert attempt.status == 0
    data = attempt.keep_alive()
    assert (attempt.status, events_in(data)[0]["type"]) == (200, "response.created")
    assert b"keepalive" in attempt.keep_alive()
    assert text_of(RESPONSES, fold(RESPONSES, events_in(data + attempt.feed(sse(rest))))) == "Hello é"


def test_a_client_that_does_not_stream_gets_no_keep_alive():
    attempt = attempt_at(CLAUDE, asking(CHAT), upstream_stream=True)
    attempt.begin(200, {})
    assert attempt.feed(sse(cut_events(CLAUDE, *PARTS))) + attempt.keep_alive() == b""


def test_the_diagnostics_of_both_directions():
    attempt = attempt_at(CLAUDE, asking(CHAT, True, logit_bias={"1": 1}))
    answer(attempt, sse(cut_events(CLAUDE, Text("Hi"))))
    assert attempt.diagnostics[0].path == "logit_bias"
    assert attempt.diagnostics[-1].code == "upstream_stream_truncated"


def test_calls_out_of_order_are_the_hosts_bug():
    attempt = attempt_at(CLAUDE, asking(CHAT))
    with pytest.raises(RuntimeError, match="begin"):
        attempt.feed(b"{}")
    attempt.begin(429, {})
    with pytest.raises(RuntimeError, match="new attempt"):
        attempt.begin(200, {})
