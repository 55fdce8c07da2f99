"""CPU time and peak memory, taken the same way for every side."""

import gc
import math
import time
import tracemalloc
from collections.abc import Callable, Sequence
from typing import Any

from .workloads import Convert

# Short jobs are repeated until the slowest side runs about this long, so that no timing is a single cold call.
_SHORTEST_RUN = 0.03


def cpu_seconds(job: Convert, inputs: Sequence[Any]) -> float:
    """The collector stays on, as in a host, but no run pays for the garbage of the run before."""
    gc.collect()
    start = time.process_time()
    for payload in inputs:
        job(payload)
    return time.process_time() - start


def best_seconds(jobs: Sequence[Convert], make_inputs: Callable[[], list[Any]], rounds: int) -> list[float]:
    """Each job's best time for one pass over the inputs. The jobs alternate, after a round that warms them up."""
    slowest = max(cpu_seconds(job, make_inputs()) for job in jobs)
    passes = math.ceil(_SHORTEST_RUN / max(slowest, 1e-4))

    def one_round() -> list[float]:
        return [cpu_seconds(job, [item for _ in range(passes) for item in make_inputs()]) / passes for job in jobs]

    return [min(times) for times in zip(*(one_round() for _ in range(rounds)), strict=True)]


def peak_bytes(job: Convert, payload: Any) -> int:
    """The most memory that the job holds at once, its input not counted."""
    gc.collect()
    tracemalloc.start()
    try:
        job(payload)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
