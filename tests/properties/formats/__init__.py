"""The four wire formats, written and read with no help from the library.

Each module has the same names. A turn is a list of native history items. `stream` and `fold` are each other's
inverse, and `fold` and `check_request` assert the provider's main rules.
"""

from itertools import permutations

from . import chat, claude, gemini, responses

FORMATS = (chat, responses, claude, gemini)
BY_NAME = {format.NAME: format for format in FORMATS}
PAIRS = list(permutations(FORMATS, 2))


def name_of(value):
    """A test id for a format."""
    return getattr(value, "NAME", None)
