"""Cache marks as OpenAI's breakpoints: https://developers.openai.com/api/docs/guides/prompt-caching."""

from ...core.conversion import Conversion
from ...core.paths import Json
from ...ir.parts import CacheMark, MarkStyle
from ...ir.request import Result
from ...models import ModelRules, Vendor
from ...request.content import mark_last
from ..common.marks import BREAKPOINT, write_mark


def takes_breakpoint(mark: CacheMark, rules: ModelRules, job: Conversion) -> bool:
    """Claude's mark becomes one only where we know that it is taken: for OpenAI's own model and dialect."""
    if not rules.cache_breakpoints:
        return False
    is_openai = rules.vendor is Vendor.OPENAI and job.options.provider_profile is None
    return is_openai or mark.style is MarkStyle.BREAKPOINT


def write_breakpoint(mark: CacheMark, part: Json, lifetimes: tuple[str, ...], job: Conversion) -> None:
    if mark.ttl == "5m":  # a breakpoint lasts at least 30 minutes
        mark.ttl = ""
    write_mark(mark, part, BREAKPOINT, lifetimes, job)


def move_mark_inside(result: Result, rules: ModelRules, job: Conversion) -> None:
    """Claude marks a whole result, and OpenAI one of its parts."""
    if result.content and result.cache is not None and takes_breakpoint(result.cache, rules, job):
        mark_last(result.make_editable(), result.cache)  # a bare string cannot hold a mark
