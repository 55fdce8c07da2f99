"""Estimates of token counts, for when no upstream gives one.

Text is cut roughly as a byte-pair tokenizer would cut it, with no vocabulary. A request is walked as plain JSON, and
its format's `Weights` say which fields the model reads and what the vendor adds around them.
"""

import re
from functools import cache

from ..core.jsontext import dumps
from ..core.paths import Json
from ..core.usage import Usage
from ..protocols.common.endpoint import peek
from ..protocols.common.weights import Weights

_TOKEN = re.compile(
    r"""
      [ _.]?(?:[A-Z]?[a-z]{1,9}|[A-Z]{1,6})  # a word with the space before it; a long or mixed-case one is several
    | [0-9]{1,3}
    | \ ?[!-/:-@\[-`{-~]{1,3}\n{0,2}          # punctuation, which merges with the line ends after it
    | \ ?[\u0100-\u1fff]{1,6}                 # Greek, Cyrillic, Arabic, Indic and other alphabets
    | \n{1,8} | [ \t]{1,32}
    | .                                       # a Chinese, Japanese or Korean character, an accented letter, a symbol
    """,
    re.VERBOSE,
)
_SLICE = 2**16  # text is counted, and a stream's events are held, this much at a time


def text_tokens(text: str) -> int:
    return sum(len(_TOKEN.findall(text, start, start + _SLICE)) for start in range(0, len(text), _SLICE))


def estimate_request(request: Json, weights: Weights) -> int:
    tools = request.get(weights.tools_key)
    tokens = weights.per_request + _weigh([request.get(key) for key in weights.prompt_keys], weights)
    if tools:
        tokens += weights.with_tools + _weigh(tools, weights)
    return max(1, round(tokens))


def estimate_usage(known: Usage, request: Json, output: int, weights: Weights) -> Usage:
    """Fill in what an answer's own counts lack. `output` is what was seen of it."""
    prompt = known.input_tokens or estimate_request(request, weights)
    output = max(known.output_tokens, output)
    return known._replace(
        input_tokens=prompt, output_tokens=output, total_tokens=prompt + output, source=None, raw=None
    )


def _weigh(root: object, weights: Weights) -> float:
    tokens, waiting = 0.0, [root]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            tokens += text_tokens(value) * weights.text_scale
        elif isinstance(value, list):
            waiting += value
        elif isinstance(value, dict):
            if media := weights.media(value):
                tokens += media
                continue
            for key, item in value.items():
                tokens += weights.per_key.get(key, 0)
                if key in weights.json_keys:
                    tokens += text_tokens(dumps(item)) * weights.json_scale
                elif key not in weights.unread_keys:
                    waiting.append(item)
    return tokens


class OutputMeter:
    """Estimates an answer's output from the upstream's JSON text.

    A stream pays for this on every event, so events are only set aside, and searched in batches or when someone asks.
    """

    __slots__ = ("_events", "_size", "_tokens", "_weights")

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._events: list[bytes] = []
        self._size = 0  # of those events
        self._tokens = 0  # of those before them

    def add_event(self, event: bytes) -> None:
        self._events.append(event)
        self._size += len(event)
        if self._size > _SLICE:
            self._count_events()

    def add_answer(self, answer: bytes) -> None:
        self._tokens += _tokens_under(self._weights.answer_keys, answer)

    def tokens(self) -> int:
        """Before the model's `text_scale`."""
        self._count_events()
        return self._tokens

    def _count_events(self) -> None:
        # Hundreds of small events are much alike, so every seventh can stand for its neighbours.
        step = 7 if len(self._events) > 200 else 1
        self._tokens += step * _tokens_under(self._weights.delta_keys, b"".join(self._events[::step]))
        self._events.clear()
        self._size = 0


def _tokens_under(keys: tuple[str, ...], json_text: bytes) -> int:
    """The strings are found without parsing the text, and then unescaped together as one."""
    escaped = b"".join(_strings_under(keys).findall(json_text))
    return text_tokens(peek(b'{"text":"%b"}' % escaped).get("text", ""))


@cache
def _strings_under(keys: tuple[str, ...]) -> re.Pattern[bytes]:
    return re.compile(rb'"(?:%b)": ?"((?:[^"\\]++|\\.)*+)"' % "|".join(keys).encode())
