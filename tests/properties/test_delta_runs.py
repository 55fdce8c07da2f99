"""A run of like deltas takes a short way, which must give exactly what the general way gives.

An event that says nothing ends a run, so one before each delta forces the general way.
"""

import gc
import json
import re
import time
from functools import partial
from itertools import pairwise, product
from random import Random

import pytest

from connect_llm import ConversionContext, ConversionError, Options, ResponseStreamState, StreamOptions
from tests.eventstream import events_in
from tests.kit import CORE_KIT_PAIRS, CORE_KITS, KIT_PAIRS, bedrock, chat, claude, gemini, name_of, responses
from tests.kit.parts import Call, Text, Thought
from tests.kit.running import connect, context_after, stream

WORDS = [f"w{number} " for number in range(6)]
SENTENCE = "".join(WORDS)
# Each run has a neighbour, for a delta with another index to land in.
RUNS = {
    "text": [Thought("Hm.", ""), Text(SENTENCE)],
    "reasoning": [Thought(SENTENCE, "c2lnbmVk"), Text("Well.")],
    "arguments": [Call("a", "sky", {}), Call("b", "sea", {"note": f"so {SENTENCE}"})],
}
# The first delta sets what the run expects, and by the fifth every shortcut has engaged.
FIRST, LATE = WORDS[0], WORDS[4]
ODD_TEXTS = ["", " ", 'é"\\\n\0\u2028🌍', "\ud83c", "\udf0d", "{", '{"a":1}', '"}', "<think>", None, 7, ["a"]]
# For the last two deltas: a character in halves, and arguments that are sent over again, unfinished and finished.
_SO_FAR = '{"note": "so w0 w1 w2 w3 '
ODD_ENDINGS = [("a\ud83c", "\udf0db"), ("", _SO_FAR + "w4 "), ('"}', _SO_FAR + '"}')]


def cut(text):
    return re.findall(r"[^ ]* |[^ ]+", text)


def word_in(event):
    """The word that an event is the delta of, if any."""
    spelled = json.dumps(event)
    return next((word for word in WORDS if f'"{word}"' in spelled), None)


def saying(event, word, text):
    return json.loads(json.dumps(event).replace(f'"{word}"', json.dumps(text)))


def variants(kit, events, words):
    """The stream as it is, and then with some of its deltas replaced."""
    deltas = {word: event for event, word in zip(events, words, strict=True) if word}
    for replaced in [{}, *(replacements(kit, deltas) if deltas else [])]:
        yield [replaced.get(word, event) for event, word in zip(events, words, strict=True)]


def replacements(kit, deltas):
    # Each column has one oddity, in the form that it takes for each word.
    rows = [[*kit.oddities(deltas[word]), *(saying(deltas[word], word, text) for text in ODD_TEXTS)] for word in WORDS]
    columns = [dict(zip(WORDS, column, strict=True)) for column in zip(*rows, strict=True)]
    for odd, next_odd in pairwise([*columns, deltas]):
        yield {FIRST: odd[FIRST]}
        yield {LATE: odd[LATE]}
        yield odd | {LATE: next_odd[LATE]}
    for texts in ODD_ENDINGS:
        yield {word: saying(deltas[word], word, text) for word, text in zip(WORDS[-2:], texts, strict=True)}


def outcome(source, target, events, words, form, *, interrupted):
    """All that a host can see, step by step."""
    state, seen = connect.new_response_stream(source.NAME, target.NAME, StreamOptions(id="answer")), []

    def note(results):
        seen.append([(result.json(), result.value, result.diagnostics, result.usage) for result in results])

    try:
        for event, word in zip(events, words, strict=True):
            if interrupted and word and seen:
                assert state.accept(form(source.NO_OP)) == []
            note(state.accept(form(event)))
        note(state.finish())
    except ConversionError as error:
        seen.append(str(error))
        note(state.fail("server_error", "Broken."))
    return seen, state.diagnostics, state.usage


@pytest.mark.parametrize("form", [dict, json.dumps], ids=["dicts", "text"])
@pytest.mark.parametrize("run", RUNS)
@pytest.mark.parametrize(("source", "target"), KIT_PAIRS, ids=name_of)
def test_a_run_of_deltas_converts_as_its_deltas_do_one_by_one(source, target, run, form, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1_800_000_000)
    events = source.stream(source.response(source.turn(RUNS[run])), cut)
    words = [word_in(event) for event in events]
    assert list(filter(None, words)) == WORDS or run == "arguments"  # Gemini's calls come whole
    for variant in variants(source, events, words):
        in_a_run = outcome(source, target, variant, words, form, interrupted=False)
        assert in_a_run == outcome(source, target, variant, words, form, interrupted=True), variant


# On bytes, a longer run goes by without being parsed. Events that are given one at a time are the measure for it.
LEAD_IN = 9
FRAME_PAIRS = [*CORE_KIT_PAIRS, *((kit, kit) for kit in CORE_KITS)]
ODD_BYTES = [b"%s %%", b"\\u003c\\/", b"\\ud83c\\udf0d", b"\xc2\x85", b"\xc2\xa0\xe2\x82\xac", b"\xff", b"\t", b"\\x"]
ODD_BYTES += [b"\\n\\ud83c", b"\\n\xc2\x85", b"\\n\xe2\x80\xa8", b"\\n\\", b"\\n\\x", b"\\n\\u12"]
ODD_BYTES += [b"\\u12", b'a","extra":"b', b'a"', b"\\", b"\\n\\ndata: {}\\n\\n"]


def spelled(event):
    return json.dumps(event, ensure_ascii=False).encode("utf-8", "backslashreplace")


def long_run(kit, run="text"):
    """Its events, and the word of each. The second word comes many times."""
    events = kit.stream(kit.response(kit.turn(RUNS[run])), cut)
    events = [same for event in events for same in [event] * (LEAD_IN if word_in(event) == WORDS[1] else 1)]
    return events, [word_in(event) for event in events]


def new_state(source, target, **options):
    context = ConversionContext(Options(**options), origin_model="asked", upstream_model="served")
    return connect.new_response_stream(source.NAME, target.NAME, StreamOptions(id="answer"), context)


def lines_of(frames):
    """As the most eager SSE reader cuts them, with their JSON parsed."""
    lines = [line.removeprefix("data: ") for line in frames.decode().splitlines()]
    return [json.loads(line) if line.startswith("{") else line for line in lines]


def fed(state, texts, at_once=False):
    frames = [b"data: %b\n\n" % text for text in texts]
    sent = b"".join(map(state.feed, [b"".join(frames)] if at_once else frames))
    return lines_of(sent + state.feed_eof()), state.diagnostics, state.usage


def accepted(state, texts):
    results = []
    try:
        for text in texts:
            results += state.accept(text)
            if state.finalized:
                break
        results += state.finish()
    except ConversionError as error:
        results += state.fail("server_error", error.message)
    return lines_of(b"".join(result.sse() for result in results) + state.sse_end), state.diagnostics, state.usage


def assert_pasted_as_converted(source, target, texts, **options):
    expected = accepted(new_state(source, target, **options), texts)
    assert fed(new_state(source, target, **options), texts) == expected, texts
    return expected[0]


@pytest.fixture
def one_time(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1_800_000_000)


@pytest.mark.parametrize("run", RUNS)
@pytest.mark.parametrize(("source", "target"), FRAME_PAIRS, ids=name_of)
def test_a_long_run_of_bytes_converts_as_its_events_do(source, target, run, one_time):
    events, words = long_run(source, run)
    texts = list(map(spelled, events))
    assert fed(new_state(source, target), texts, at_once=True) == accepted(new_state(source, target), texts)
    if LATE in words:
        at = words.index(LATE)
        odd = [*source.oddities(events[at]), *(saying(events[at], LATE, text) for text in ODD_TEXTS)]
        for text in [*map(spelled, odd), *(texts[at].replace(LATE.encode(), piece) for piece in ODD_BYTES)]:
            assert_pasted_as_converted(source, target, [*texts[:at], text, *texts[at + 1 :]])


SPAN_ENDINGS = [
    ["</think>", "Yes."],
    ["1 <", " 2</th", "ink> Yes."],
    ["<", "b>", "more "],
    ["\ud83c", "\udf0d</think>"],
    [],
]


@pytest.mark.parametrize("ending", SPAN_ENDINGS, ids=ascii)
@pytest.mark.parametrize("target", [responses, claude, gemini], ids=name_of)
def test_a_run_between_think_tags_still_finds_its_end(target, ending, one_time):
    run = [{"content": piece} for piece in ["<think>", *["hm "] * LEAD_IN]]
    assert_runs_as_one_by_one(target, [*run, *({"content": piece} for piece in ending)])
    assert repeats_among(target, run) == LEAD_IN - 1


def detailed(text, key="text", **entry):
    """A delta as OpenRouter gives reasoning: twice."""
    entries = [{"type": f"reasoning.{key}", key: text, "format": "unknown", "index": 0} | entry]
    return {"content": "", "role": "assistant", "reasoning": text, "reasoning_details": entries}


ODD_DETAILS = [
    detailed("same "),
    detailed("other ", index=1),
    detailed("short ", "summary"),
    detailed("", signature="c2lnbmVk"),
    detailed("shown ") | {"reasoning": "but not so "},
    detailed("gone ") | {"reasoning_details": []},
    detailed("\ud83c"),
    detailed("and ") | {"content": "Yes."},
]


def chunks_of(deltas):
    choices = [{"delta": delta} for delta in deltas] + [{"delta": {}, "finish_reason": "stop"}]
    return [{"id": "c1", "model": "m", "choices": [choice]} for choice in choices]


def assert_runs_as_one_by_one(target, deltas):
    events = chunks_of(deltas)
    in_a_run, one_by_one = (
        outcome(chat, target, events, [True] * len(events), dict, interrupted=each) for each in (False, True)
    )
    assert in_a_run == one_by_one, deltas
    assert_pasted_as_converted(chat, target, list(map(spelled, events)))


def repeats_among(target, deltas):
    state = new_state(chat, target)
    for event in chunks_of(deltas)[:-1]:
        state.accept(event)
    return state._reader.repeat.matches


@pytest.mark.parametrize("key", ["text", "summary"])
@pytest.mark.parametrize("target", [responses, claude, gemini], ids=name_of)
def test_a_run_of_reasoning_details_keeps_every_fragment(target, key, one_time):
    run = [detailed(f"w{number} ", key) for number in range(70)]
    for odd, ending in product(ODD_DETAILS, ([], run[:3])):
        assert_runs_as_one_by_one(target, [*run, odd, *ending])
    assert repeats_among(target, run) == len(run) - 1


def thinking_part(text, **part):
    """A delta as Mistral gives reasoning."""
    return {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": text}]} | part]}


@pytest.mark.parametrize("target", [responses, claude, gemini], ids=name_of)
def test_a_run_of_thinking_parts_converts_as_they_do_one_by_one(target, one_time):
    run = [thinking_part(f"w{number} ") for number in range(LEAD_IN)]
    two_pieces = thinking_part("", thinking=[{"text": "one "}, {"text": "two "}])
    for odd in [*map(thinking_part, ODD_TEXTS), thinking_part("a", signature="c2ln"), two_pieces, {"content": "Yes."}]:
        assert_runs_as_one_by_one(target, [*run, odd, odd, *run])
    assert repeats_among(target, run) == len(run) - 1


@pytest.mark.parametrize("other", [{"reasoning_content": "more"}, detailed("more"), thinking_part("more")])
def test_a_tag_that_was_only_mentioned_comes_again_without_other_reasoning(other):
    events = chunks_of([{"content": "<think>"}, *[{"content": "hm "}] * 3, other, other])
    *_, text = stream(chat.NAME, claude.NAME, events).value["content"]
    assert text["text"] == "<think>hm hm hm "


def test_a_tag_that_was_only_mentioned_comes_again_in_the_open_text():
    events = chunks_of([{"content": "<think>hm"}, {"refusal": "No. "}, {"content": "So. "}])
    *_, text = stream(chat.NAME, claude.NAME, events).value["content"]
    assert text["text"] == "So. <think>hm"


@pytest.mark.parametrize("target", [claude, bedrock], ids=name_of)
def test_reasoning_between_tags_is_let_go_once_they_close(target):
    pieces = ["<think>", *["hm " * 100] * 10, "</think>"]
    call = {"index": 0, "id": "a", "function": {"name": "sky", "arguments": json.dumps({"note": "a" * 3000})}}
    events = chunks_of([*({"content": piece} for piece in pieces), {"tool_calls": [call]}])
    state = new_state(chat, target, max_stream_buffer_bytes=5000)
    assert "5000 bytes" not in str([result.value for event in events for result in state.accept(event)])


def test_an_empty_object_as_content_is_text_in_every_delta(one_time):
    assert_runs_as_one_by_one(claude, [{"reasoning_content": "hm ", "content": {}}] * 3)


def test_arguments_that_wait_to_be_rewritten_still_make_a_run():
    request = responses.request(responses.say("Go.")) | {"tools": [{"type": "custom", "name": "patch"}]}
    context = ConversionContext(upstream_model="house-model")
    connect.convert_request(responses.NAME, chat.NAME, request, context)
    call = Call("a", "patch", {"input": SENTENCE * 3})
    state, sent = connect.new_response_stream(chat.NAME, responses.NAME, None, context), b""
    for event in chat.stream(chat.response(chat.turn([call])), cut):
        sent += state.feed(b"data: %b\n\n" % spelled(event))
        if word_in(event):
            paster = state._relay.pasting.paster
    assert paster is not None and paster.latest
    assert lines_of(sent + state.feed_eof())[-2]["response"]["output"][0]["input"] == SENTENCE * 3


def assert_edited_as_one_by_one(new_edited, upstream, part, pieces):
    """Returns the upstream's events, spelled."""
    texts = list(map(spelled, upstream.stream(upstream.response(upstream.turn([part])), lambda _: pieces)))
    interrupted = [texts[0], *(each for text in texts[1:] for each in (spelled(upstream.NO_OP), text))]
    assert fed(new_edited(), texts) == accepted(new_edited(), texts) == accepted(new_edited(), interrupted), pieces
    return texts


NEAR_STOPS = [["\n", "EN", "D"], ["\n", "E", "w "], ["w\nw "], ["w\nEw "], ["<|x"], ["w<", "|x"], ["z"], ["\ud83c"]]


@pytest.mark.parametrize("upstream", [responses, claude, gemini], ids=name_of)
def test_a_run_that_we_may_have_to_cut_converts_as_its_deltas_do_one_by_one(upstream, one_time):
    request = chat.request(chat.say("Go.")) | {"stop": ["\nEND", "z", "<|x"]}
    context, run = context_after(chat.NAME, responses.NAME, request), ["So ", *["w "] * LEAD_IN]

    def new_edited():
        return connect.new_response_stream(upstream.NAME, chat.NAME, StreamOptions(id="answer"), context)

    for odd in NEAR_STOPS:
        pieces = [*run, *odd, *run[1:]]
        texts = assert_edited_as_one_by_one(new_edited, upstream, Text("".join(pieces)), pieces)
    state = new_edited()
    for text in texts[: [b'"w "' in text for text in texts].index(True) + LEAD_IN]:
        state.feed(b"data: %b\n\n" % text)
    assert state._relay.pasting.paster.latest


JSON_PIECES = ["{", "}", "[", "]", '"', "\\", '\\"', '{"a":', '"}', "],", " ", "w ", "é", "```"]
JSON_OPENINGS = ['{"a":["', '{"value": ["', '{"value":"', '{"value":1', "Here:\n```json\n[[", "prose " * 700]
JSON_FORMATS = [{"type": "json_object"}, {"type": "json_schema", "json_schema": {"schema": {"type": "array"}}}]


@pytest.mark.parametrize("as_call", [False, True], ids=["text", "call"])
@pytest.mark.parametrize("upstream", [chat, responses, claude], ids=name_of)
def test_a_run_in_which_we_look_for_json_converts_as_its_deltas_do_one_by_one(upstream, as_call, one_time):
    random, pasted = Random(7), 0
    for output, opening in product(JSON_FORMATS[as_call:], JSON_OPENINGS * 3):
        request = chat.request(chat.say("Go.")) | {"response_format": output}
        context = ConversionContext(upstream_model="claude-3-5-haiku-20241022")
        connect.convert_request(chat.NAME, claude.NAME, request, context)
        pieces = [opening, *(piece for _ in range(3) for piece in ["w "] * LEAD_IN + random.choices(JSON_PIECES, k=4))]
        part = Call("a", "json_answer", {"a": 1}) if as_call else Text("".join(pieces))
        new_edited = partial(connect.new_response_stream, upstream.NAME, gemini.NAME, StreamOptions(id="a"), context)
        texts = assert_edited_as_one_by_one(new_edited, upstream, part, pieces)
        state = new_edited()
        for text in texts:
            state.feed(b"data: %b\n\n" % text)
            pasted += state._relay.pasting.paster is not None
    assert pasted > 100


def varied(kit, event, number):
    """A delta with the fields that its vendor changes in each."""
    if kit is claude:
        return spelled(event)[:-1] + b" " * (number % 5) + b"}"
    counts = {"promptTokenCount": 7, "candidatesTokenCount": number * 9, "totalTokenCount": 7 + number * 9}
    fields = {
        chat: {"created": 1_790_000_000 + number, "obfuscation": "x" * (number % 4)},
        responses: {"sequence_number": number, "obfuscation": "x" * (number % 4)},
        gemini: {"usageMetadata": counts, "responseId": f"r{number}"},
    }
    return spelled(event | fields[kit])


def cut_off_run(kit):
    events, words = long_run(kit)
    numbered = enumerate(zip(events[: words.index(LATE)], words, strict=False), 1)
    return [varied(kit, event, number) if word else spelled(event) for number, (event, word) in numbered]


@pytest.mark.parametrize(("source", "target"), FRAME_PAIRS, ids=name_of)
def test_fields_that_vary_go_unparsed_and_still_count_when_the_stream_breaks(source, target, one_time):
    texts = cut_off_run(source)
    assert_pasted_as_converted(source, target, texts)
    state, measure = new_state(source, target), new_state(source, target)
    for text in texts:
        state.feed(b"data: %b\n\n" % text)
        measure.accept(text)
    assert state._relay.pasting.paster.latest == texts[-1]
    assert state.usage == measure.usage


def counts(number):
    return {"prompt_tokens": 7, "completion_tokens": number, "total_tokens": 7 + number}


# What Chat's servers add to each chunk, as an edit of the chunk with this number.
HABITS = {
    "an unknown key": lambda chunk, number: chunk["choices"][0]["delta"].update(channel="final"),
    "a token's number": lambda chunk, number: chunk["choices"][0]["delta"].update(token_id=number),
    "an id of its own": lambda chunk, number: chunk.update(id=f"chunk-{number}"),
    "usage": lambda chunk, number: chunk.update(usage=counts(number)),
}


def run_with(habit):
    chunks = list(map(json.loads, cut_off_run(chat)))
    for number, chunk in enumerate(chunks, 1):
        habit(chunk, number)
    return list(map(spelled, chunks))


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("target", CORE_KITS, ids=name_of)
def test_what_a_server_adds_to_every_chunk_does_not_end_a_run(target, habit, one_time):
    texts = run_with(HABITS[habit])
    state = new_state(chat, target)
    for text in texts:
        state.feed(b"data: %b\n\n" % text)
    assert state._relay.pasting.paster.latest == texts[-1]
    interrupted = [each for text in texts for each in ([text] if target is chat else [text, spelled(chat.NO_OP)])]
    assert fed(new_state(chat, target), texts) == accepted(new_state(chat, target), interrupted)


def test_a_key_that_was_dropped_all_along_can_still_tell_of_an_error(one_time):
    texts = run_with(lambda chunk, number: chunk.update(type="chunk"))
    texts[-1] = texts[-1].replace(b'"chunk"', b'"error"')
    _, diagnostics, _ = fed(new_state(chat, claude), texts)
    assert "upstream_stream_failed" in [diagnostic.code for diagnostic in diagnostics]


@pytest.mark.parametrize("source", [claude, bedrock], ids=name_of)
def test_pasted_binary_frames_have_their_own_lengths_and_checksums(source, one_time):
    texts = list(map(spelled, long_run(source)[0]))
    pasted, converted = new_state(source, bedrock), new_state(source, bedrock)
    frames = [pasted.feed(b"data: %b\n\n" % text) for text in texts]
    results = [result for text in texts for result in converted.accept(text)] + converted.finish()
    assert events_in(b"".join(frames) + pasted.feed_eof()) == [result.value for result in results]


def live_streams():
    return sum(type(each) is ResponseStreamState for each in gc.get_objects())


def test_a_stream_of_bytes_that_has_ended_is_freed_without_the_garbage_collector():
    texts = list(map(spelled, long_run(chat)[0]))
    gc.disable()
    try:
        before = live_streams()
        fed(new_state(chat, responses), texts)
        assert live_streams() == before
    finally:
        gc.enable()


@pytest.mark.parametrize("limit", ["max_stream_buffer_bytes", "max_payload_bytes"])
def test_the_limits_count_text_that_goes_unparsed(limit, one_time):
    texts = cut_off_run(chat)
    texts.append(texts[-1].replace(WORDS[3].encode(), b"a" * 5000))
    lines, *_ = fed(new_state(chat, responses, **{limit: 4000}), texts)
    assert "4000 bytes" in str(lines)
    assert "a" * 5000 not in str(lines)
