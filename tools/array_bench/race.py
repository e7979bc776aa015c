"""Times one case in each engine, turn by turn, and compares their answers."""

import time
from collections.abc import Callable
from ctypes import c_void_p
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from model_bench.timing import NDOPS, Failure, median_ms, wait_for_rest

from .cases import LARGE, Case, operands
from .library import Array, Call, Library

NUMPY, PYTORCH = "NumPy", "PyTorch"
ROUNDS = 9
TURN_MS = 4
NAP_SECONDS = 0.008
# Of an answer's largest magnitude. NumPy's running sums in float32 drift by some 1e-6 of it.
TOLERANCE = 2e-5
# A peer that takes over this many milliseconds, and this many times the other's time, runs once.
SLOW_MS, HOPELESS = 50, 2

Runners = dict[str, Callable[[], object]]


@dataclass(frozen=True)
class Result:
    case: Case
    size: str
    milliseconds: dict[str, float]  # By engine.

    @property
    def speed_up(self) -> float:
        return min(self.milliseconds[NUMPY], self.milliseconds[PYTORCH]) / self.milliseconds[NDOPS]


def once_ms(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return 1e3 * (time.perf_counter() - start)


def lowest_times(runners: Runners, is_cached: bool) -> dict[str, float]:
    """Each engine keeps its best turn, since a busy machine only ever adds time."""
    times: dict[str, list[float]] = {engine: [] for engine in runners}
    for _ in range(ROUNDS):
        for engine, run in runners.items():
            times[engine].append(median_ms(run, TURN_MS) if is_cached else once_ms(run))
            if engine != NUMPY:
                wait_for_rest(NAP_SECONDS)
    return {engine: min(turns) for engine, turns in times.items()}


def require_agreement(peer: str, theirs: Array, ours: Array) -> None:
    if theirs.shape != ours.shape or theirs.dtype != ours.dtype:
        raise Failure(f"{peer} gives {theirs.dtype}{theirs.shape}, not {ours.dtype}{ours.shape}")
    if np.array_equal(theirs, ours):
        return
    errors = theirs - ours
    error = max(errors.max(), -errors.min())
    if ours.dtype.kind != "f" or not error <= TOLERANCE * max(theirs.max(), -theirs.min()):
        raise Failure(f"{peer} and {NDOPS} differ by {error:.1e}")


class Track:
    """The operands of one size, in each engine's own memory."""

    def __init__(self, library: Library, size: str, side: int) -> None:
        self.library, self.size = library, size
        self.arrays = operands(side)
        self.torch = {name: torch.tensor(array) for name, array in self.arrays.items()}
        self.ours: dict[str, c_void_p] = {
            name: library.tensor(array) for name, array in self.arrays.items()
        }
        self.arrays["x.T"], self.torch["x.T"] = self.arrays["x"].T, self.torch["x"].t()
        self.ours["x.T"] = library.transposed(self.ours["x"])

    def race(self, case: Case) -> Result:
        names = case.inputs.split()
        call = Call(self.library, case.op, [self.ours[name] for name in names], case.attributes)
        peers: Runners = {
            NUMPY: partial(case.numpy, *(self.arrays[name] for name in names)),
            PYTORCH: partial(case.torch, *(self.torch[name] for name in names)),
        }
        answer, first = call.answer(), {}
        for peer, run in peers.items():
            start = time.perf_counter()
            theirs = run()
            first[peer] = 1e3 * (time.perf_counter() - start)
            require_agreement(peer, np.asarray(theirs), answer)
        limit = max(SLOW_MS, HOPELESS * min(first.values()))
        rivals = {peer: run for peer, run in peers.items() if first[peer] <= limit}
        times = lowest_times(rivals | {NDOPS: call.runner()}, self.size != LARGE)
        return Result(case, self.size, first | times)

    def copy_ms(self) -> float:
        """The fastest copy of the matrix that any engine makes, into memory that is mapped."""
        target = np.ones_like(self.arrays["x"])
        runners: Runners = {
            NUMPY: partial(np.copyto, target, self.arrays["x"]),
            PYTORCH: partial(torch.from_numpy(target).copy_, self.torch["x"]),
            NDOPS: Call(self.library, "identity", [self.ours["x"]], {}).runner(),
        }
        return min(lowest_times(runners, is_cached=False).values())

    def sum_errors(self) -> dict[str, float]:
        """The relative error of each engine's sum of all the positive numbers."""
        sums = {
            NDOPS: Call(self.library, "reduce_sum", [self.ours["positive"]], {}).answer(),
            NUMPY: self.arrays["positive"].sum(),
            PYTORCH: self.torch["positive"].sum(),
        }
        exact = self.arrays["positive"].sum(dtype=np.float64)
        return {engine: abs(float(total) / exact - 1) for engine, total in sums.items()}
