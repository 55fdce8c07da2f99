"""Writing a response."""

import time

from ...core.conversion import Conversion
from ...core.paths import Json
from ...ir.parts import Text
from ...ir.response import Choice, Response
from ..base import usage_for
from .content_encode import encode_part
from .errors import encode_error
from .usage import encode_usage
from .wire import FINISH_REASONS

_YEAR_10000 = 253_402_300_800


def encode_response(response: Response, job: Conversion) -> Json:
    if response.failure is not None:
        return encode_error(response.failure)[1]
    return encode_final(response, True, job)


def encode_head(response: Response) -> Json:
    head: Json = {"responseId": response.id, "modelVersion": response.model}
    if response.created is not None and 0 < response.created < _YEAR_10000:
        head["createTime"] = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(response.created))
    head["candidates"] = None
    return head


def encode_final(response: Response, include_usage: bool, job: Conversion) -> Json:
    """A whole response, or a stream's last chunk."""
    body = encode_head(response)
    body["candidates"] = list(map(_encode_candidate, response.choices))
    if include_usage and response.usage.source is not None:
        body["usageMetadata"] = usage_for(response.usage, job, encode_usage)
    return body


def _encode_candidate(choice: Choice) -> Json:
    parts: list[Json] = []
    logprobs: list[Json] = []
    for part in choice.parts:
        if type(part) is Text:
            if part.annotations is not None:
                logprobs += part.annotations.logprobs
            if not (part.text or part.state):
                continue
        parts.append(encode_part(part))
    if choice.state is not None or not parts:
        parts.append(encode_part(Text("", state=choice.state)))
    reason = choice.raw_finish or FINISH_REASONS[choice.finish]
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": reason, "index": choice.index}
    if logprobs:
        candidate["logprobsResult"] = encode_logprobs(logprobs)
    return candidate | choice.own if choice.own else candidate


def encode_logprobs(logprobs: list[Json]) -> Json:
    def entry(given: Json) -> Json:
        return {"token": given["token"], "logProbability": given["logprob"]}

    tops = [{"candidates": [entry(top) for top in given["top_logprobs"]]} for given in logprobs]
    return {"chosenCandidates": [entry(given) for given in logprobs], "topCandidates": tops}
