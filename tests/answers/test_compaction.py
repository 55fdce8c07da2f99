"""Compaction: Codex's trigger and the item that answers it, and Claude's block on its way through other clients."""

import json
from pathlib import Path

import pytest

from connect_llm import ErrorResult

from ..kit import CHAT, CLAUDE, FORMATS, GEMINI, KIT, RESPONSES, claude, others
from ..kit.answers import cut_events, events, response, text_of
from ..kit.parts import Call, Text, Thought
from ..kit.requests import assistant, context_for, convert, exchange, request, tools, user
from ..kit.running import codes, connect, error, notes, stream

SUMMARY = "We read the tides of Cork 🌊."
TRIGGER = [{"type": "compaction_trigger"}]
STORED = json.loads((Path(__file__).parent / "summaries_version_1.json").read_text("utf-8"))
WAYS = ("whole", "streamed", "collected", "replayed")


def triggered(upstream, **fields):
    """The upstream's request, and the context for its answer."""
    context = context_for(upstream, "qwen3" if upstream == RESPONSES else None)
    turns = (user(RESPONSES, "Tides?"), exchange(RESPONSES, "call_a"), TRIGGER)
    asked = request(RESPONSES, *turns, tools=tools(RESPONSES, "sky"), **fields)
    return connect.convert_request(RESPONSES, upstream, asked, context), context


def answered(way, upstream, client, context, body, upstream_events):
    """The answer as the client has it, or None for an error."""
    if way in ("whole", "collected"):
        call, given = (connect.convert_response, body) if way == "whole" else (connect.collect_stream, upstream_events)
        result = call(upstream, client, given, context=context)
        return None if isinstance(result, ErrorResult) else result.value
    if way == "streamed":
        sent = stream(upstream, client, upstream_events, context=context).events
    else:
        sent = [result.value for result in connect.replay_response(upstream, client, body, context=context)]
    if any(map(KIT[client].is_error, sent)):
        assert "CLLMsum" not in json.dumps(sent)
        return None
    return KIT[client].fold(sent)


def summarized(way, upstream, *parts, reason=None):
    body, sent = response(upstream, *parts, reason=reason), events(upstream, *parts, reason=reason)
    return answered(way, upstream, RESPONSES, triggered(upstream)[1], body, sent)


@pytest.mark.parametrize("upstream", FORMATS)
def test_a_trigger_asks_for_a_summary_in_plain_text(upstream):
    output = {"format": {"type": "json_schema", "name": "n", "schema": {"type": "object", "title": "Report"}}}
    result, _ = triggered(upstream, tool_choice="required", text=output)
    assert "summarize this conversation" in json.dumps(result.value[KIT[upstream].HISTORY][-1])
    assert not any(word in result.json() for word in ("compaction_trigger", "Report", ':"required"', '"ANY"', '"any"'))


def test_a_trigger_for_openai_is_left_to_openai():
    asked = request(RESPONSES, user(RESPONSES, "Hi"), TRIGGER)
    assert convert(RESPONSES, RESPONSES, asked, "gpt-5.5").value["input"] == asked["input"]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("upstream", FORMATS)
def test_the_answer_is_one_item_that_holds_the_summary(upstream, way):
    [item] = summarized(way, upstream, Thought("Be brief."), Text(SUMMARY))["output"]
    assert item == STORED[SUMMARY] | {"id": item["id"]}
    assert item["id"].startswith("cmp_")


@pytest.mark.parametrize("upstream", FORMATS)
@pytest.mark.parametrize("summary", STORED)
def test_a_stored_item_opens_after_the_messages_that_the_client_kept(upstream, summary):
    turns = (user(RESPONSES, "Tides?"), [STORED[summary]], user(RESPONSES, "Go on."))
    result = convert(RESPONSES, upstream, request(RESPONSES, *turns))
    sent = result.json()
    assert sent.index("Tides?") < sent.index(json.dumps(summary, ensure_ascii=False)[1:-1]) < sent.index("Go on.")
    assert "CLLMsum" not in sent
    assert codes(result) == []


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("parts", "reason"),
    [
        ([Text("We read")], "max_tokens"),
        ([Text("We read")], "refusal"),
        ([Text("First,"), Call()], None),
        ([Text("First,"), Call()], "end_turn"),
        ([Thought("Hm.", "c2ln"), Text(" ")], None),
    ],
)
def test_less_than_a_whole_summary_is_an_error(way, parts, reason):
    assert summarized(way, CLAUDE, *parts, reason=reason) is None


@pytest.mark.parametrize("upstream", FORMATS)
def test_a_summary_whose_stream_breaks_off_is_an_error(upstream):
    sent = cut_events(upstream, Text(SUMMARY))
    assert answered("streamed", upstream, RESPONSES, triggered(upstream)[1], None, sent) is None


@pytest.mark.parametrize("sealed", ["gAAAAABplLP7", STORED[SUMMARY]["encrypted_content"][:-8], "CLLMsum1é", 7])
def test_an_item_that_we_cannot_open_is_an_error_and_the_model_is_told(sealed):
    item = {"type": "compaction", "id": "cmp_1", "encrypted_content": sealed}
    result = convert(RESPONSES, CHAT, request(RESPONSES, [item], user(RESPONSES, "Go on.")))
    assert notes(result) == [error("responses_input_item_omitted", "input[0]")]
    assert "summary is lost" in result.value["messages"][0]["content"]


BLOCK = {"type": "compaction", "content": SUMMARY, "encrypted_content": "b3BhcXVl"}
BLOCKS = [BLOCK, {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}, {"type": "text", "text": "High."}]


def history_after_compaction(client, way):
    body = response(CLAUDE, Text("")) | {"content": BLOCKS}
    opening, *rest = claude.stream(body | {"content": BLOCKS[1:]})
    compacting = [
        {"type": "content_block_start", "index": 9, "content_block": {"type": "compaction", "content": None}},
        {"type": "content_block_delta", "index": 9, "delta": BLOCK | {"type": "compaction_delta"}},
        {"type": "content_block_stop", "index": 9},
    ]
    turn = KIT[client].turn_of(answered(way, CLAUDE, client, None, body, [opening, *compacting, *rest]))
    return request(
        client,
        user(client, "Long ago."),
        assistant(client, "Yes."),
        user(client, "Tides?"),
        turn,
        user(client, "Go on."),
    )


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("client", others(CLAUDE))
def test_claudes_block_returns_to_claude_as_it_came(client, way):
    result = convert(client, CLAUDE, history_after_compaction(client, way))
    assert result.value["messages"][3]["content"] == BLOCKS


@pytest.mark.parametrize(("client", "upstream"), [(CHAT, GEMINI), (GEMINI, RESPONSES), (RESPONSES, CHAT)])
def test_another_upstream_reads_claudes_summary_in_place_of_the_history(client, upstream):
    sent = convert(client, upstream, history_after_compaction(client, "whole")).json()
    assert sent.index(SUMMARY) < sent.index("High.") < sent.index("Go on.")
    assert not any(gone in sent for gone in ("Long ago.", "Tides?", BLOCK["encrypted_content"]))


def test_in_claudes_own_format_only_another_vendors_model_gets_the_summary_as_text():
    turns = (user(CLAUDE, "Long ago."), [{"role": "assistant", "content": [BLOCK]}], user(CLAUDE, "Go on."))
    asked = request(CLAUDE, *turns, model="claude-opus-4-7")
    assert convert(CLAUDE, CLAUDE, asked, "claude-sonnet-4-6").value["messages"] == asked["messages"]
    result = convert(CLAUDE, CLAUDE, asked, "qwen3")
    assert result.value["messages"][1:] == assistant(CLAUDE, SUMMARY) + user(CLAUDE, "Go on.")
    assert "Long ago." not in result.json()
    assert codes(result) == ["content_as_text"]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("client", [CHAT, GEMINI])
def test_a_client_whose_format_has_no_summary_gets_the_text(client, way):
    context = triggered(CLAUDE)[1]
    answer = answered(way, CLAUDE, client, context, response(CLAUDE, Text(SUMMARY)), events(CLAUDE, Text(SUMMARY)))
    assert text_of(client, answer) == SUMMARY


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("client", others(CLAUDE))
def test_claudes_block_is_withheld_with_its_envelope_from_a_client_that_wants_the_answer_alone(client, way):
    context = context_for(CHAT)
    connect.convert_request(CLAUDE, CHAT, request(CLAUDE, user(CLAUDE, "Tides?")), context)
    body = response(CLAUDE, Text("")) | {"content": BLOCKS}
    answer = answered(way, CLAUDE, client, context, body, claude.stream(body))
    assert text_of(client, answer) == "High."
    assert "compaction" not in json.dumps(answer)
