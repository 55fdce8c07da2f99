"""Two worker processes share nothing, and need nothing shared."""

import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice

import pytest

from .helpers import PAIRS, converse
from .mocks import Task
from .process import PATIENCE, model_of, run_gateway
from .sdks import SESSIONS

STREAMS = 200
FOREIGN_PAIRS = [(client, upstream) for client, upstream in PAIRS if client != upstream]


@pytest.fixture(scope="module")
def workers(mocks, tmp_path_factory):
    models = {format: model_of(mock) for format, mock in mocks.items()} | {"*": model_of(mocks["claude"])}
    with run_gateway(tmp_path_factory.mktemp("workers"), mocks, models, workers=2) as gateway:
        # The SDKs build their models on first use, and that is not safe among threads.
        for client, upstream in FOREIGN_PAIRS:
            converse(SESSIONS[client](gateway.url, upstream, stream=True), mocks[upstream].expect(Task()), prompts=1)
        yield gateway


def test_turns_of_one_conversation_land_on_either_worker(workers, mocks):
    def processes_serving_a_conversation(client):
        task = mocks["claude"].expect(Task())
        converse(SESSIONS[client](workers.url, task.id, stream=True), task)  # The log names the model asked for.
        return len(set(re.findall(rf"\[(\d+)\] '{task.id}'", workers.log.read_text())))

    # The kernel picks the worker, so go on until it has split a conversation of each client.
    waiting, deadline = set(SESSIONS), time.monotonic() + PATIENCE
    with ThreadPoolExecutor(8) as pool:
        while waiting and time.monotonic() < deadline:
            clients = list(islice(cycle(waiting), 8))
            counts = pool.map(processes_serving_a_conversation, clients)
            waiting -= {client for client, count in zip(clients, counts, strict=True) if count == 2}
    assert not waiting


def test_200_concurrent_streams_lose_and_mix_nothing(workers, mocks):
    all_half_sent = threading.Barrier(STREAMS, timeout=PATIENCE)

    def wait_for_the_others_halfway(wire):
        half = len(wire.events) // 2
        wire.start_stream()
        wire.send_events(wire.events[:half])
        all_half_sent.wait()
        wire.send_events(wire.events[half:])
        wire.end_stream()

    def converse_on(pair):
        client, upstream = pair
        task = mocks[upstream].expect(Task(deliver=wait_for_the_others_halfway))
        try:
            return len(converse(SESSIONS[client](workers.url, upstream, stream=True), task, prompts=1))
        except BaseException:
            all_half_sent.abort()
            raise

    with ThreadPoolExecutor(STREAMS) as pool:
        assert list(pool.map(converse_on, islice(cycle(FOREIGN_PAIRS), STREAMS))) == [3] * STREAMS
