"""What the two uses of a store have in common."""

from abc import ABC, abstractmethod
from collections.abc import Generator

from ..core.paths import At, Json
from ..models.rules import ModelRules
from .records import Aliases, RecordName

# Yields the names of the records that it wants, and is sent those that exist. In between, the host does the I/O.
Lookups = Generator[list[RecordName], dict[RecordName, Json], None]


class Keeper(ABC):
    """Makes one request whole from records, and says which records its answer leaves."""

    def __init__(self, request: Json, stores: bool) -> None:
        self.request = request
        self.stores = stores  # the client allows records
        self.lost: list[At] = []  # where reasoning state could not be put back

    @abstractmethod
    def restore(self) -> Lookups:
        """Edit `request` into what a client that keeps everything would have sent."""

    @abstractmethod
    def rename(self, payload: Json, aliases: Aliases) -> None:
        """Give a response or an event the ids that lead to its records."""

    @abstractmethod
    def records_of(self, answer: Json, aliases: Aliases) -> dict[RecordName, Json]:
        """`answer` is whole, and has been renamed."""

    def needs_answer(self, aliases: Aliases) -> bool:
        """False if its ids show that an answer leaves no record, which saves collecting its stream."""
        return True

    def extra_body(self, rules: ModelRules) -> Json:
        """For a copied request: the fields without which its answer would lack something that a record needs."""
        return {}
