"""Which prompt cache marks Claude takes, whichever format carries them.

See https://platform.claude.com/docs/en/build-with-claude/prompt-caching.
"""

from typing import Final

from ..core.conversion import Conversion
from ..core.paths import Json
from ..ir.parts import CacheMark

_MOST_MARKS: Final = 4
_LONG_LIFE: Final = "1h"


class PlacedMark:
    def __init__(self, mark: CacheMark, block: Json) -> None:
        self.mark = mark
        self.block = block  # of the body that is being written; only its writer looks into it


def fit_marks(placed: list[PlacedMark], job: Conversion) -> list[PlacedMark]:
    """The marks to write, of those given in the order of the prompt: tools, system, messages.

    Of too many the last are kept, since each covers all before it. A long-lived one may not follow a short-lived one,
    so there it gets the default lifetime.
    """
    kept, follows_short = placed[-_MOST_MARKS:], False
    for mark in (entry.mark for entry in kept):
        if mark.ttl != _LONG_LIFE:
            follows_short = True
        elif follows_short:
            mark.ttl = ""
            job.report("cache_control_omitted", (mark.at, "ttl"), "a 1h mark cannot follow a 5m mark")
    return kept
