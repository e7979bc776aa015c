"""Times whole networks with random weights in ndops, ONNX Runtime and OpenVINO, in float32."""

import argparse
import sys
from pathlib import Path

from . import peers
from .chart import speed_up_chart
from .costs import BATCH, cost_table
from .nd4j import nd4j_table
from .networks import NETWORKS, cached_network
from .race import Result, fma_peak, race
from .report import setting, speed_table
from .timing import CORES, ROUNDS, Failure, on_threads

METHOD = f"""\
A time is the lowest median of {ROUNDS} turns. A speed-up is the peer's time over that of ndops.
GFLOP/s counts the operations of the plain algorithms, so Winograd can pass the peak, which is
that of a loop of bare multiply-adds."""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench models", description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"{', '.join(NETWORKS)} (default: all)"
    )
    parser.add_argument(
        "--threads",
        type=int,
        action="append",
        metavar="N",
        help="may be repeated (default: all cores, then 1; with --costs, all cores)",
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--chart", type=Path, metavar="FILE", help="draw the speed-ups as SVG")
    mode.add_argument(
        "--costs",
        action="store_true",
        help=f"measure memory, the first result and a batch of {BATCH} (default NAME: resnet50)",
    )
    mode.add_argument(
        "--nd4j", action="store_true", help="time ND4J instead, on all cores (slow: give NAMEs)"
    )
    parser.add_argument(
        "--build",
        type=Path,
        default=Path(__file__).resolve().parents[2] / "build",
        metavar="FOLDER",
        help="holds bin/ndops and the cached models (default: build)",
    )
    arguments = parser.parse_intermixed_args()
    if unknown := [name for name in arguments.names if name not in NETWORKS]:
        parser.error(f"no network is named {unknown[0]}; there are {', '.join(NETWORKS)}")
    if any(count < 1 for count in arguments.threads or []):
        parser.error("--threads must be at least 1")
    if arguments.chart and not arguments.chart.parent.is_dir():
        parser.error(f"{arguments.chart.parent} is not a folder")
    return arguments


def compare_speeds(build: Path, names: list[str], counts: list[int], chart: Path | None) -> bool:
    """Goes on past a network that fails, and returns whether none did."""
    rivals = list(peers.installed())
    networks = {name: cached_network(build, name) for name in names}
    panels: dict[int, dict[str, Result]] = {count: {} for count in counts}
    print(METHOD)
    for threads, results in panels.items():
        print(f"\nOn {on_threads(threads)}:\n", flush=True)
        peaks = [fma_peak(build, threads)]
        for name, network in networks.items():
            print(f"Timing {name}", file=sys.stderr)
            try:
                results[name] = race(build, network, threads, rivals)
            except Failure as failure:
                print(f"`{name}` FAILED: {failure}\n", flush=True)
        peaks.append(fma_peak(build, threads))
        if results:
            print(speed_table(results, max(filter(None, peaks), default=None)), flush=True)
    complete = all(len(results) == len(networks) for results in panels.values())
    if chart and complete:
        chart.write_text(speed_up_chart(panels, rivals))
    elif chart:
        print(f"Not writing {chart}, which would hide the failures", file=sys.stderr)
    return complete


def main() -> int:
    arguments = parse_arguments()
    build = arguments.build.resolve()
    print(setting(build))
    if arguments.nd4j:
        for threads in arguments.threads or [len(CORES)]:
            table = nd4j_table(build, arguments.names or list(NETWORKS), threads)
            print(f"\nOn {on_threads(threads)}:\n\n{table}", flush=True)
        return 0
    if not arguments.costs:
        names, counts = arguments.names or list(NETWORKS), arguments.threads or [len(CORES), 1]
        return 0 if compare_speeds(build, names, counts, arguments.chart) else 1
    for threads in arguments.threads or [len(CORES)]:
        for name in arguments.names or ["resnet50"]:
            print(f"\nOn {on_threads(threads)}:\n\n{cost_table(build, name, threads)}", flush=True)
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failure, OSError) as error:
        sys.exit(f"bench models: {error}")
