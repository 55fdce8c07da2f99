"""The mocks are only evidence if they accept what is right and refuse what is wrong. No gateway is involved."""

import base64
import json

import pytest

from .helpers import converse, every_client, first_request, post, streamed_or_not
from .mocks import Task
from .sdks import SESSIONS


def direct_session(mock, stream=False):
    return SESSIONS[mock.format](mock.url, mock.vendor.MODEL, stream=stream, key=mock.key)


@every_client
@streamed_or_not
def test_each_sdk_finishes_the_task_against_its_own_mock(mocks, client, stream):
    answers = converse(direct_session(mocks[client], stream), mocks[client].expect(Task()))
    assert [len(answer.calls) for answer in answers] == [2, 2, 0, 1, 0]


def history_of(body):
    return body.get("messages") or body.get("input") or body["contents"]


def remove_state(format, body):
    answer = history_of(body)[2 if format == "openai" else 1]
    match format:
        case "openai":
            del answer["reasoning_content"]
        case "openai_responses":
            body["input"].remove(answer)
        case "claude":
            del answer["content"][:2]
        case "gemini":
            answer["parts"][2]["thoughtSignature"] = "skip_thought_signature_validator"


def alter_state(format, body):
    answer = history_of(body)[2 if format == "openai" else 1]
    holder, key = {
        "openai": lambda: (answer, "reasoning_content"),
        "openai_responses": lambda: (answer, "encrypted_content"),
        "claude": lambda: (answer["content"][0], "signature"),
        "gemini": lambda: (answer["parts"][2], "thoughtSignature"),
    }[format]()
    holder[key] = base64.b64encode(b"forged").decode()


def remove_result(format, body):
    last = history_of(body)[-1]
    {"claude": last.get("content"), "gemini": last.get("parts")}.get(format, history_of(body)).pop()


def separate_results(format, body):
    history = history_of(body)
    history.insert(-1, next(item for item in history if item.get("role") == "user"))


def change_prompt(format, body):
    body.update(json.loads(json.dumps(body).replace("list their words", "count their words")))


def change_tools(format, body):
    body.update(json.loads(json.dumps(body).replace("Read a file.", "Read one file.")))


@every_client
@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (remove_state, "missing reasoning state"),
        (alter_state, "altered reasoning state"),
        (remove_result, "unpaired calls"),
        (separate_results, "unpaired calls"),
        (change_prompt, "changed prefix"),
        (change_tools, "changed prefix"),
    ],
)
def test_a_damaged_request_is_refused(mocks, client, damage, reason):
    mock = mocks[client]
    task = mock.expect(Task())
    converse(direct_session(mock), task, prompts=1)
    last = task.received[-1]
    headers = {name: form.format(mock.key) for name, form in mock.vendor.KEY_HEADERS.items()}
    assert post(mock, last.target, last.body, headers).status_code == 200

    damage(client, last.body)
    response = post(mock, last.target, last.body, headers)
    assert response.status_code == 400
    assert response.json()["error"]["message"].startswith(reason)


@every_client
def test_a_wrong_key_is_refused(mocks, client):
    mock = mocks[client]
    path, body = first_request(client, mock.vendor.MODEL, mock.expect(Task()), False)
    assert post(mock, path, body, dict.fromkeys(mock.vendor.KEY_HEADERS, "wrong")).status_code == 401
