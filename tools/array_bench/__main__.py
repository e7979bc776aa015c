"""Times everyday float32 array ops in ndops, NumPy and PyTorch."""

import argparse
import re
import statistics
import sys
from pathlib import Path

import numpy as np
import torch
from model_bench.timing import CORES, NDOPS, Failure, machine, markdown, on_threads

from .cases import CASES, LARGE, SIZES
from .library import Library
from .race import NUMPY, PYTORCH, ROUNDS, Result, Track

ENGINES = (NDOPS, NUMPY, PYTORCH)
METHOD = f"""\
Each engine is called from Python, through its extension, and allocates its result. A time is the best of
{ROUNDS} turns. A turn is the median of many runs, or one run at the large size, where a peer that is
far behind the other has only one turn. A speed-up is over the faster peer. "Of copy" is the bytes
that an op must read and write in a second, over those of the fastest copy."""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench arrays", description=__doc__)
    parser.add_argument(
        "pattern",
        nargs="?",
        type=re.compile,
        default="",
        help="a regular expression to find in names such as 'sum axis 0/large' (default: all)",
    )
    parser.add_argument("--threads", type=int, default=len(CORES), help="default: all cores")
    parser.add_argument(
        "--build",
        type=Path,
        default=Path(__file__).resolve().parents[2] / "build",
        metavar="FOLDER",
        help="holds lib/libndops.so (default: build)",
    )
    arguments = parser.parse_args()
    if arguments.threads < 1:
        parser.error("--threads must be at least 1")
    return arguments


def table(results: list[Result], copy_ms: float | None) -> str:
    rows = []
    for result in results:
        times = [1e3 * result.milliseconds[engine] for engine in ENGINES]
        row = [result.case.name, *(f"{t:.{0 if t >= 100 else 1}f}" for t in times)]
        row.append(f"{result.speed_up:.2f}x")
        if copy_ms:
            copies = (result.case.traffic or 0) / 2
            row.append(f"{copies * copy_ms / result.milliseconds[NDOPS]:.0%}" if copies else "")
        rows.append(row)
    header = ["Op", *(f"{engine}, µs" for engine in ENGINES), "Speed-up"]
    return markdown(header + (["Of copy"] if copy_ms else []), rows)


def run_size(library: Library, size: str, pattern: re.Pattern[str]) -> list[Result]:
    cases = [case for case in CASES if pattern.search(f"{case.name}/{size}")]
    if not cases:
        return []
    side, is_large = SIZES[size], size == LARGE
    track = Track(library, size, side)
    copies = [track.copy_ms()] if is_large else []
    results = []
    for case in cases:
        try:
            results.append(track.race(case))
        except Failure as failure:
            raise Failure(f"{case.name}/{size}: {failure}") from None
    copy_ms = min(*copies, track.copy_ms()) if is_large else None
    print(f"\n{size.capitalize()}, {side} by {side}:\n\n{table(results, copy_ms)}", flush=True)
    if copy_ms:
        errors = ", ".join(f"{name} {error:.0e}" for name, error in track.sum_errors().items())
        print(f"\nA copy moves {2 * track.arrays['x'].nbytes / copy_ms / 1e6:.1f} GB/s.")
        print(f"The relative error of a sum of {side * side} numbers: {errors}.")
    return results


def main() -> None:
    arguments = parse_arguments()
    torch.set_num_threads(arguments.threads)
    library = Library(arguments.build.resolve(), arguments.threads)
    print(
        f"{machine()}, on {on_threads(arguments.threads)}. {NDOPS} {library.version},"
        f" {NUMPY} {np.__version__}, {PYTORCH} {torch.__version__}.\n{METHOD}"
    )
    results = [result for size in SIZES for result in run_size(library, size, arguments.pattern)]
    if not results:
        raise Failure(f"no case matches '{arguments.pattern.pattern}'")
    mean = statistics.geometric_mean(result.speed_up for result in results)
    worst = min(results, key=lambda result: result.speed_up)
    print(
        f"\nGeometric mean of {len(results)}: {mean:.2f}x."
        f" Least: {worst.speed_up:.2f}x, {worst.case.name}/{worst.size}."
    )


if __name__ == "__main__":
    try:
        main()
    except (Failure, OSError) as error:
        sys.exit(f"bench arrays: {error}")
