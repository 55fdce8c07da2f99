"""For formats whose blocks cannot interleave in a stream: a part that starts while another is open waits its turn."""

from abc import abstractmethod
from collections import deque
from typing import Generic, TypeVar

from ...core.conversion import Conversion
from ...core.deltas import Builder
from ...ir.stream import LivePart, StreamWriter

_Content = TypeVar("_Content")  # what a format needs to open and close a block


class Block(Generic[_Content]):
    def __init__(self, content: _Content, live: LivePart) -> None:
        self.content = content
        self.live = live
        self.backlog: LivePart | None = None  # keeps the deltas that come while it waits
        self.ended = False


class BlockWriter(StreamWriter, Generic[_Content]):
    def __init__(self, job: Conversion) -> None:
        super().__init__(job)
        self.index = 0  # of the open block, or of the next
        self.queue: deque[Block[_Content]] = deque()  # the first is open, and the others wait
        self.blocks: dict[LivePart, Block[_Content]] = {}  # of the parts that have not ended

    @abstractmethod
    def write_start(self, block: Block[_Content]) -> Builder | None:
        """Returns the builder of its deltas, if it takes any."""

    @abstractmethod
    def write_stop(self, block: Block[_Content]) -> None: ...

    def add_block(self, content: _Content, live: LivePart) -> None:
        block = self.blocks[live] = Block(content, live)
        self.queue.append(block)
        if len(self.queue) == 1:
            self._open(block)

    def delta(self, live: LivePart, text: str) -> None:
        if live.build is not None:
            self.out.append(live.build(text, None))
            return
        block = self.blocks[live]
        if block.backlog is None:
            block.backlog = LivePart(live.choice, self.buffer)
            block.backlog.keep()
        block.backlog.grow(text)

    def end_block(self, live: LivePart) -> None:
        self.blocks.pop(live).ended = True
        queue = self.queue
        while queue and queue[0].ended:
            self.write_stop(queue.popleft())
            self.index += 1
            if queue:
                self._open(queue[0])

    def _open(self, block: Block[_Content]) -> None:
        build = block.live.build = self.write_start(block)
        if build is not None and block.backlog is not None:
            self.out.append(build(block.backlog.text(), None))
