"""The base of each format's stream reader."""

from abc import ABC, abstractmethod

from ..core.paths import Json
from ..ir.reading import Reading
from ..ir.stream import LivePart
from .lifecycle import Lifecycle
from .repeat import DeltaShape, Repeat


class StreamReader(ABC):
    """Tells a lifecycle what each event of a stream brings."""

    def __init__(self, life: Lifecycle, reading: Reading) -> None:
        self.life = life
        self.reading = reading
        self.repeat: Repeat | None = None  # while it is set, events that match it need not be read
        self.unsampled = 0  # how many more plain deltas go by before one is taken as a sample
        self._misses = 0  # samples in a row that no event repeated

    @abstractmethod
    def read(self, event: Json) -> None: ...

    def flush(self) -> None:  # noqa: B027
        """The stream has ended as it should: hand over whatever was held back."""

    def expect_more(self, part: LivePart | None, event: Json, shape: DeltaShape) -> None:
        """Say that `event` did nothing but add text to `part`, and that the same event with other text would too."""
        if self.unsampled:
            self.unsampled -= 1
            return
        if part is not None and part.bypass is not None:
            part = part.bypass(part)
        # The short way needs a part whose deltas are either all built into events, or all withheld.
        if part is not None and (part.withheld or part.build is not None):
            # We parsed the event ourselves. With no presenter, it may yet be copied or collected.
            is_spare = self.reading.values.parsed and self.life.presenter is not None
            self.repeat = Repeat(part, event, shape, self.reading, is_spare)

    def current_run(self) -> Repeat | None:
        """The run of repeats that is under way. A reader that only copies gives that of its watcher."""
        return self.repeat

    def take(self, event: Json) -> None:
        """Read an event that is no repeat. It may change anything, so the sample no longer holds."""
        if self.repeat is not None:
            if self.repeat.matches:
                self._misses = 0
            else:  # a server whose events never repeat is sampled ever more seldom
                self.unsampled = self._misses
                self._misses += 1
            self.repeat = None
        self.read(event)

    def take_quietly(self, event: Json) -> None:
        """Take any event, for a writer that wants no deltas."""
        repeat = self.repeat
        text = None if repeat is None else repeat.text_of(event)
        if repeat is None or text is None:
            self.take(event)
            return
        repeat.part.grow(text)
        if repeat.has_usage:
            self.life.tally.count(event)

    def close(self) -> None:
        """The upstream has no more to say."""
        self.repeat = None
        life = self.life
        if life.ended and life.failure is None and life.is_whole():
            self.flush()
        life.close()
