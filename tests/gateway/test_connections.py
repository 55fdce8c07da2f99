"""Streams flow as they come, and the upstream's connection ends with the client's."""

import json
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import pytest

from .helpers import every_pair, first_request
from .mocks import Task
from .process import PATIENCE


@contextmanager
def sent(gateway, path, body):
    with closing(HTTPConnection(gateway.url.removeprefix("http://"), timeout=PATIENCE)) as connection:
        connection.request("POST", path, json.dumps(body))
        yield connection


@every_pair
def test_text_flows_before_the_upstream_ends_and_leaving_closes_the_upstream(gateway, mocks, client, upstream):
    closed = threading.Event()

    def stall_after_the_first_text(wire):
        first_text = next(index for index, event in enumerate(wire.events) if "Reading" in str(event))
        wire.start_stream()
        wire.send_events(wire.events[: first_text + 1])
        wire.wait_until_closed()
        closed.set()

    task = mocks[upstream].expect(Task(deliver=stall_after_the_first_text))
    with sent(gateway, *first_request(client, upstream, task, True)) as connection, connection.getresponse() as lines:
        assert any(b"Reading" in line for line in lines)
        assert not closed.is_set()
    assert closed.wait(PATIENCE)


@pytest.mark.parametrize(("model", "stream"), [("claude", True), ("claude", False), ("claude-always-streams", False)])
def test_leaving_before_the_first_byte_closes_the_upstream(gateway, mocks, model, stream):
    asked, closed = threading.Event(), threading.Event()

    def stay_silent(wire):
        asked.set()
        wire.wait_until_closed()
        closed.set()

    task = mocks["claude"].expect(Task(deliver=stay_silent))
    with sent(gateway, *first_request("openai", model, task, stream)):
        assert asked.wait(PATIENCE)
    assert closed.wait(PATIENCE)
    assert "Traceback" not in gateway.log.read_text()
