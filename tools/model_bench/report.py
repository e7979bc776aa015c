"""Words and Markdown tables for what was measured."""

import statistics
from pathlib import Path

from . import peers
from .race import Result, output_of
from .timing import NDOPS, machine, markdown


def setting(build: Path) -> str:
    versions = [output_of(build / "bin/ndops", "--version").strip()]
    versions += [f"{peer} {module.__version__}" for peer, module in peers.installed().items()]
    return f"{machine()}. {', '.join(versions)}."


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
