"""Words and Markdown tables for what was measured."""

import platform
import re
import statistics
from collections.abc import Iterable, Sequence
from pathlib import Path

from . import peers
from .race import CORES, NDOPS, Result, output_of


def on_threads(count: int) -> str:
    return f"{count} thread{'' if count == 1 else 's'}"


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head, *body = (f"| {' | '.join(row)} |" for row in (header, *rows))
    return "\n".join([head, "|---" * len(header) + "|", *body])


def setting(build: Path) -> str:
    named = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    versions = [output_of(build / "bin/ndops", "--version").strip()]
    versions += [f"{peer} {module.__version__}" for peer, module in peers.installed().items()]
    return (
        f"{named[1] if named else platform.machine()}, {len(CORES)} cores. {', '.join(versions)}."
    )


def speed_table(results: dict[str, Result], peak: float | None) -> str:
    rivals = list(peers.installed())
    header = ["Network", f"{NDOPS}, ms"]
    for peer in rivals:
        header += [f"{peer}, ms", "Speed-up"]
    header += ["GFLOP/s", *([f"Of the peak, {peak:.0f}"] if peak else [])]

    rows = []
    for name, result in results.items():
        row = [f"`{name}`", f"{result.milliseconds[NDOPS]:.1f}"]
        for peer in rivals:
            row += [f"{result.milliseconds[peer]:.1f}", f"{result.speed_up(peer):.2f}x"]
        rate = result.flops / result.milliseconds[NDOPS] / 1e6
        rows.append([*row, f"{rate:.0f}", *([f"{rate / peak:.0%}"] if peak else [])])

    means = ["Geometric mean", ""]
    for peer in rivals:
        mean = statistics.geometric_mean(result.speed_up(peer) for result in results.values())
        means += ["", f"{mean:.2f}x"]
    return markdown(header, [*rows, means + [""] * (len(header) - len(means))])
