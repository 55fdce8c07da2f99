"""Prompt cache marks. Here one is a block of its own, after the prefix that it ends.

See https://docs.aws.amazon.com/bedrock/latest/userguide/prompt-caching.html.
"""

from typing import Final

from ...core import fields
from ...core.conversion import Conversion
from ...core.paths import At, Json
from ...ir.parts import CacheMark, MarkStyle
from ...ir.reading import Reading, Shape
from ...models import ModelRules
from ...request.marks import PlacedMark, fit_marks

_POINT: Final = Shape({"type", "ttl"})


def read_cache_point(block: Json, block_at: At, reading: Reading) -> CacheMark:
    point, at = fields.mapping(block, "cachePoint", block_at), (block_at, "cachePoint")
    reading.set_aside(point, _POINT, at)
    mark = CacheMark(MarkStyle.CACHE_CONTROL, fields.string(point, "ttl", at), at)
    reading.marks.append(mark)
    return mark


def cache_point() -> Json:
    return {"cachePoint": {"type": "default"}}


class CachePoints:
    """Only a few are taken, so each mark gets an empty block, and at the end that is filled or removed."""

    def __init__(self, rules: ModelRules) -> None:
        self._rules = rules
        self._placed: list[PlacedMark] = []

    def add(self, mark: CacheMark | None, blocks: list[Json]) -> None:
        if mark is not None and self._rules.cache_points:
            blocks.append({})
            self._placed.append(PlacedMark(mark, blocks[-1]))

    def settle(self, lists: list[list[Json]], job: Conversion) -> None:
        """`lists` are all those that were given to `add`."""
        for placed in fit_marks(self._placed, job):
            mark = placed.mark
            mark.written = True
            placed.block.update(cache_point())
            if mark.ttl in ("5m", "1h") and self._rules.cache_lifetimes:
                placed.block["cachePoint"]["ttl"] = mark.ttl
            elif mark.ttl not in ("", "5m"):
                job.report_key("prompt_cache_control_omitted", mark.at, "ttl")
        for blocks in lists:
            blocks[:] = filter(None, blocks)
