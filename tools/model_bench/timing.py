"""What the benchmarks beside peers share."""

import os
import platform
import re
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

NDOPS = "ndops"
ROUNDS = 3
LEAST_RUNS = 3
CORES = os.sched_getaffinity(0)


class Failure(Exception):
    """No fair time can be given."""


def wait_for_rest(nap_seconds: float = 0.025) -> None:
    """The peers' workers spin for a while after a run, and would slow whoever runs next."""
    if os.sched_getaffinity(0) != CORES:
        raise Failure("a peer left this thread pinned, and ndops would inherit that")
    for _ in range(200):
        before = time.process_time()
        time.sleep(nap_seconds)
        if time.process_time() - before < 0.002:
            return
    raise Failure("the peers' threads do not come to rest")


def median_ms(run: Callable[[], object], turn_ms: float) -> float:
    run()  # The last turn took the caches.
    times: list[float] = []
    end = time.perf_counter() + turn_ms / 1e3
    while len(times) < LEAST_RUNS or time.perf_counter() < end:
        start = time.perf_counter()
        run()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times)


def machine() -> str:
    named = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{named[1] if named else platform.machine()}, {len(CORES)} cores"


def on_threads(count: int) -> str:
    return f"{count} thread{'' if count == 1 else 's'}"


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head, *body = (f"| {' | '.join(row)} |" for row in (header, *rows))
    return "\n".join([head, "|---" * len(header) + "|", *body])
