"""The form of a vendor's table."""

from .names import ModelName
from .rules import EFFORT_SCALE


def efforts(least: str, most: str) -> tuple[str, ...]:
    return EFFORT_SCALE[EFFORT_SCALE.index(least) : EFFORT_SCALE.index(most) + 1]


class Row:
    """Changes to the rules of each model that has all of `words` in its name, from version `since` and before `until`.

    `a|b` stands for either word. Rows apply in order, so a later one wins, and a model newer than all of them gets the
    newest rules of its family.
    """

    def __init__(
        self, words: str = "", since: tuple[int, int] = (0, 0), until: tuple[int, int] | None = None, **changes: object
    ) -> None:
        self._words = [word.split("|") for word in words.split()]
        self._since = since
        self._until = until
        self.changes = changes

    def covers(self, name: ModelName) -> bool:
        in_range = self._since <= name.version and (self._until is None or name.version < self._until)
        return in_range and not any(name.words.isdisjoint(choices) for choices in self._words)
