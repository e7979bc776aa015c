"""What a check is, and how it is run and timed."""

import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Mismatch(Exception):
    """ndops refused a call, or its result is not the peer's."""


@dataclass(frozen=True)
class Check:
    """One call of an op, and the same work in a peer."""

    name: str
    op: str
    inputs: Sequence[Array]
    attributes: Mapping[str, object]
    # Gives the op's first output, or a tuple of its first few.
    peer: Callable[[], Any]
    # The largest absolute difference allowed.
    tolerance: float = 0
    # Replaces the comparison by tolerance. Takes ndops's and the peer's outputs; raises Mismatch.
    compare: Callable[[list[Array], list[Array]], None] | None = None
    # Whether --time takes it: the work is of a realistic size and the peer is OpenCV.
    timed: bool = field(default=False, kw_only=True)


def attribute_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | tuple | np.ndarray):
        return ",".join(map(attribute_text, value))
    return str(value)


@dataclass(frozen=True)
class Ndops:
    """The ndops command."""

    program: Path
    device: str
    threads: int

    def run(self, check: Check, folder: Path, options: Sequence[str]) -> str:
        command = [str(self.program), "op", check.op]
        for index, array in enumerate(check.inputs):
            np.save(folder / f"in{index}.npy", array)
            command.append(str(folder / f"in{index}.npy"))
        for key, value in check.attributes.items():
            command += ["--attr", f"{key}={attribute_text(value)}"]
        command += ["--device", self.device, "--threads", str(self.threads), *options]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise Mismatch(f"exit {done.returncode}: {done.stderr.strip()}")
        return done.stdout

    def outputs(self, check: Check, count: int) -> list[Array]:
        with tempfile.TemporaryDirectory() as name:
            files = [Path(name) / f"out{index}.npy" for index in range(count)]
            self.run(check, Path(name), [f"--output={file}" for file in files])
            return [np.load(file) for file in files]

    def median_ms(self, check: Check, repeats: int) -> float:
        with tempfile.TemporaryDirectory() as name:
            printed = self.run(check, Path(name), ["--repeat", str(repeats)])
        return float(json.loads(printed.splitlines()[-1])["median_ms"])


def require_same_type(got: Array, expected: Array) -> None:
    if (got.dtype, got.shape) != (expected.dtype, expected.shape):
        raise Mismatch(
            f"got {got.dtype}{list(got.shape)}, expected {expected.dtype}{list(expected.shape)}"
        )


def require_close(got: Array, expected: Array, tolerance: float = 0) -> None:
    require_same_type(got, expected)
    close = np.isclose(
        got.astype(np.float64), expected.astype(np.float64), 0, tolerance, equal_nan=True
    )
    if not close.all():
        errors = np.abs(got.astype(np.float64) - expected)
        worst = tuple(map(int, np.unravel_index(np.argmax(errors), got.shape)))
        raise Mismatch(
            f"{np.count_nonzero(~close)} of {got.size} differ by more than {tolerance}; "
            f"at {list(worst)} got {got[worst]}, expected {expected[worst]}"
        )


def verify(ndops: Ndops, check: Check) -> None:
    answer = check.peer()
    expected = [np.asarray(part) for part in (answer if isinstance(answer, tuple) else [answer])]
    got = ndops.outputs(check, len(expected))
    if check.compare is not None:
        check.compare(got, expected)
        return
    for ours, theirs in zip(got, expected, strict=True):
        require_close(ours, theirs, check.tolerance)


def peer_median_ms(check: Check, repeats: int) -> float:
    check.peer()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        check.peer()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)
