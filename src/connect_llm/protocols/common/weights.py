"""What a protocol says about its tokens, for the estimates in `http/tokens.py`."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from ...core.paths import Json


class ModelWeights(NamedTuple):
    """Where a model differs from its format's own vendor, as its chat template does. The fields are `Weights`'."""

    name: str  # a pattern, which is searched for in the model's name in lower case
    per_request: int
    with_tools: int
    text_scale: float = 1.0


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Weights:
    """What an estimate of tokens needs to know. The overheads are in tokens, and were fitted to recorded usage."""

    prompt_keys: tuple[str, ...]  # the fields of a request that the model reads, but for its tools
    unread_keys: frozenset[str]  # within those, at any depth: bookkeeping and opaque state
    json_keys: frozenset[str]  # within those: schemas and arguments, which are read as JSON text
    media: Callable[[Json], int]  # of an object that stands for an image, a sound or a file; 0 for any other
    text_scale: float  # its vendor's tokens for each of OpenAI's
    json_scale: float  # the same for JSON text, which vendors lay out in their own ways
    per_request: int
    per_key: Mapping[str, int]  # the framing of a message, a call, a result or a tool, by a key that marks one
    with_tools: int  # the instructions that the vendor adds for tools
    tools_key: str = "tools"
    delta_keys: tuple[str, ...]  # whose strings are a stream's output, each piece once
    answer_keys: tuple[str, ...]  # whose strings are a whole answer's output
    models: tuple[ModelWeights, ...] = ()  # for a format that serves many vendors; the first that matches counts

    def for_model(self, name: str) -> "Weights":
        for own in self.models:
            if re.search(own.name, name.lower()):
                return _with_model(self, own)
        return self


@cache
def _with_model(weights: Weights, own: ModelWeights) -> Weights:
    return replace(weights, per_request=own.per_request, with_tools=own.with_tools, text_scale=own.text_scale)
