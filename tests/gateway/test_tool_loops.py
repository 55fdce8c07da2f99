"""The official SDKs run tool loops through the gateway. The mocks refuse any turn that a provider would."""

import json
from itertools import cycle

import pytest

from .helpers import converse, every_client, every_pair, first_request, post, streamed_or_not
from .mocks import VENDORS, Task
from .sdks import SESSIONS


@every_pair
@streamed_or_not
def test_a_tool_loop_with_reasoning_and_parallel_calls(gateway, mocks, client, upstream, stream):
    task = mocks[upstream].expect(Task())
    answers = converse(SESSIONS[client](gateway.url, upstream, stream=stream), task)
    assert {answer.model for answer in answers} == {upstream}
    assert all(VENDORS[upstream].MODEL in request.body.get("model", request.target) for request in task.received)
    ids = [call.id for answer in answers for call in answer.calls if call.id]
    assert len(set(ids)) == len(ids)


@every_pair
@pytest.mark.parametrize(("habit", "stream"), [("always-streams", False), ("never-streams", True)])
def test_the_client_chooses_streaming_whatever_the_upstream_does(gateway, mocks, client, upstream, habit, stream):
    task = mocks[upstream].expect(Task())
    converse(SESSIONS[client](gateway.url, f"{upstream}-{habit}", stream=stream), task, prompts=1)
    upstream_streamed = {bool(request.body.get("stream")) or "alt=sse" in request.target for request in task.received}
    assert upstream_streamed == {not stream}


@pytest.mark.parametrize("model", ["claude", "claude-never-streams"])
def test_a_chat_stream_ends_with_done(gateway, mocks, model):
    task = mocks["claude"].expect(Task())
    assert post(gateway, *first_request("openai", model, task, True)).text.endswith("\n\ndata: [DONE]\n\n")


@every_client
@streamed_or_not
@pytest.mark.parametrize("first", VENDORS)
def test_after_a_switch_of_model_state_returns_only_to_its_issuer(gateway, mocks, client, first, stream):
    task = Task()
    for mock in mocks.values():
        mock.expect(task)
    session = SESSIONS[client](gateway.url, first, stream=stream)
    upstreams = cycle([first, *(format for format in VENDORS if format != first)])
    converse(session, task, before_turn=lambda: setattr(session, "model", next(upstreams)))

    assert task.received[-1].format == first
    for request in task.received:
        foreign = [reply for reply in task.replies.values() if reply.format != request.format]
        assert not any(reply.signature in json.dumps(request.body) for reply in foreign)


@every_client
def test_an_alias_brings_its_profile_and_token_cap(gateway, mocks, client):
    task = mocks["openai"].expect(Task())
    converse(SESSIONS[client](gateway.url, "vendor/dialect:free", stream=True), task, prompts=1)
    body = task.received[-1].body
    assert (body["model"], body["thinking"]) == (VENDORS["openai"].MODEL, {"type": "enabled"})
    if client == "claude":  # The only session that sets a limit.
        assert body["max_tokens"] == 4000
