"""Checks the image ops against OpenCV, Pillow, scikit-image and torchvision."""

import argparse
import importlib
import os
import pkgutil
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import cv2

from .harness import Check, Mismatch, Ndops, peer_median_ms, verify

PREFIX = "check_"
REPEATS = 15
ROUNDS = 2


def group_names() -> list[str]:
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    return [
        module.name.removeprefix(PREFIX) for module in modules if module.name.startswith(PREFIX)
    ]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev check-vision", description=__doc__)
    groups = group_names()
    parser.add_argument(
        "groups", nargs="*", metavar="GROUP", help=f"{', '.join(groups)} (default: all)"
    )
    parser.add_argument("--only", default="", metavar="REGEX", help="of the checks' names")
    parser.add_argument(
        "--time", action="store_true", help="check only the large cases, and time them and OpenCV"
    )
    parser.add_argument("--device", default="cpu", help="cpu (default) or cuda")
    parser.add_argument(
        "--threads",
        type=int,
        default=len(os.sched_getaffinity(0)),
        metavar="N",
        help="for ndops and OpenCV (default: all cores)",
    )
    parser.add_argument(
        "--ndops",
        type=Path,
        default=Path(__file__).resolve().parents[2] / "build/bin/ndops",
        metavar="FILE",
        help="default: build/bin/ndops",
    )
    arguments = parser.parse_intermixed_args()
    if unknown := [name for name in arguments.groups if name not in groups]:
        parser.error(f"no group is named {unknown[0]}; there are {', '.join(groups)}")
    arguments.groups = arguments.groups or groups
    return arguments


def chosen_checks(arguments: argparse.Namespace) -> Iterator[Check]:
    for group in arguments.groups:
        for check in importlib.import_module(f".{PREFIX}{group}", __package__).checks():
            if re.search(arguments.only, check.name) and (check.timed or not arguments.time):
                yield check


def print_times(ndops: Ndops, check: Check) -> None:
    turns = [
        (ndops.median_ms(check, REPEATS), peer_median_ms(check, REPEATS)) for _ in range(ROUNDS)
    ]
    ours, theirs = map(min, zip(*turns, strict=True))
    print(f"{check.name:<52}{ours:9.3f}{theirs:11.3f}{theirs / ours:10.2f}", flush=True)


def main() -> int:
    arguments = parse_arguments()
    cv2.setNumThreads(arguments.threads)
    ndops = Ndops(arguments.ndops, arguments.device, arguments.threads)
    if arguments.time:
        print(f"{'':<52}{'ndops ms':>9}{'OpenCV ms':>11}{'speed-up':>10}")
    passed = failed = 0
    for check in chosen_checks(arguments):
        try:
            verify(ndops, check)
            if arguments.time:
                print_times(ndops, check)
            passed += 1
        except Mismatch as mismatch:
            print(f"FAILED {check.name}: {mismatch}", flush=True)
            failed += 1
    print(f"{passed} passed, {failed} failed, with OpenCV {cv2.__version__}")
    return 0 if passed > 0 and failed == 0 else 1


if __name__ == "__main__":
    sys.exit(main())
