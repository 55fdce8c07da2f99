"""The regular expressions of `pattern`, and the syntax in them that some providers refuse."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import Final


class Syntax(Enum):
    LOOKAROUND = auto()
    BACKREFERENCE = auto()
    WORD_BOUNDARY = auto()
    LONG_REPEAT = auto()  # a counted repeat that makes a grammar large
    NOT_PYTHON = auto()  # of other dialects, such as `\p{L}`, `(?<name>...)`, `[^]` and `[\w-.]`


_LONGEST_REPEAT: Final = 256  # providers name no figure, only "large ranges"
_LONGEST_REMEMBERED: Final = 1000  # characters of a pattern
_FOREIGN_ESCAPE: Final = r"\\(?:[ceghijklmopqyzCEFGHIJKLMOPQRTVXY]|[ux]\{)"
_OUTSIDE_CLASS: Final = re.compile(
    rf"(?P<NOT_PYTHON>{_FOREIGN_ESCAPE}|\(\?<(?![=!])|\[\^\])"
    r"|(?P<LOOKAROUND>\(\?<?[=!])"
    r"|(?P<BACKREFERENCE>\\[1-9]|\(\?P=)"
    r"|(?P<WORD_BOUNDARY>\\[bB])"
    r"|\{(?:\d{1,9},)?(?P<count>\d{1,9}),?\}"
    r"|\[(?P<members>(?:\\.|[^\]\\])*)"
    r"|\\.",
    re.DOTALL,
)
_INSIDE_CLASS: Final = re.compile(rf"(?P<foreign>{_FOREIGN_ESCAPE}|\\[dswDSW]-.)|\\.", re.DOTALL)


def uses_any(pattern: str, refused: frozenset[Syntax]) -> bool:
    if not refused:
        return False
    return not refused.isdisjoint(_syntax_of(pattern) if len(pattern) > _LONGEST_REMEMBERED else _remembered(pattern))


@lru_cache(maxsize=256)
def _remembered(pattern: str) -> frozenset[Syntax]:
    """An agent sends the same tools with every request, and their patterns are a tenth of the work of fitting them."""
    return frozenset(_syntax_of(pattern))


def _syntax_of(pattern: str) -> Iterator[Syntax]:
    for token in _OUTSIDE_CLASS.finditer(pattern):
        if token.lastgroup == "count":
            if int(token["count"]) > _LONGEST_REPEAT:
                yield Syntax.LONG_REPEAT
        elif token.lastgroup == "members":
            if any(member["foreign"] for member in _INSIDE_CLASS.finditer(token["members"])):
                yield Syntax.NOT_PYTHON
        elif token.lastgroup:
            yield Syntax[token.lastgroup]
