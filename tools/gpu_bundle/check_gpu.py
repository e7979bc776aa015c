#!/usr/bin/env python3
"""Tests and times ndops on this host's GPU within eight minutes, then prints a table.

Needs numpy, and uses PyTorch, torchvision, CuPy and compute-sanitizer where they are installed.
Exits with 1 if any step fails or runs out of time.
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

BUNDLE = Path(__file__).resolve().parent
NDOPS = str(BUNDLE / "bin/ndops")
TESTS = str(BUNDLE / "bin/ndops_cuda_tests")
TIME_LIMIT_S = 470
# A card holds no strings.
SUITES = {"boxes": "", "components": "^(?!label/strings)", "windows": "", "rewrites": ""}
# Some cases of these are refused on any device.
LEAST_SHARES = {"onnx-node": 0.9, "tf-graphs": 0.9}
# The other tests start programs, provoke errors of the runtime or take gigabytes.
SANITIZED_TESTS = "--gtest_filter=-Loading.*:Memory.*:Large.*:*Survives*:*ServesTheDeclared*"


@dataclass
class Step:
    name: str
    command: list[str]
    limit_s: float
    skipped_because: str = ""


def doctor() -> str:
    """What the command says of the first card."""
    report = subprocess.run([NDOPS, "doctor"], capture_output=True, text=True, check=False)
    lines = [line for line in report.stdout.splitlines() if line.startswith("cuda ")]
    return lines[0].removeprefix("cuda").strip() if lines else report.stderr.strip()


def set_up(emulated: bool) -> str:
    """Points the environment at the bundle's libraries, and describes the card."""
    paths = [str(BUNDLE / "lib"), os.environ.get("LD_LIBRARY_PATH", "")]
    os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, paths))
    plugin = "libndops_cuda_emulated.so" if emulated else "libndops_cuda.so"
    os.environ["NDOPS_CUDA_LIBRARY"] = str(BUNDLE / "lib" / plugin)
    card = doctor()
    if "NDOPS_CUBLAS_LIBRARY" in card:
        # PyTorch brings a cuBLAS of its own.
        found = [
            file for path in sys.path for file in Path(path).glob("nvidia/*/lib/libcublas.so.13")
        ]
        if found:
            os.environ["NDOPS_CUBLAS_LIBRARY"] = str(found[0])
            card = doctor()
    return card


def sanitizer_step(tool: str, emulated: bool) -> Step:
    program = shutil.which("compute-sanitizer") or shutil.which(
        "/usr/local/cuda/bin/compute-sanitizer"
    )
    command = [program or "", "--tool", tool, "--error-exitcode", "1"]
    if tool == "racecheck":
        # The union-find reads what other threads write, by design.
        command += ["--kernel-name-exclude", "kns=join_within_tiles"]
    command += [TESTS, "--gtest_brief=1", SANITIZED_TESTS]
    reason = "it needs a GPU" if emulated else "" if program else "it is not installed"
    return Step(f"compute-sanitizer {tool}", command, 60, reason)


def suite_step(suite: str) -> Step:
    command = [sys.executable, str(BUNDLE / "tools/conform"), suite, SUITES.get(suite, "")]
    command += ["--min", str(LEAST_SHARES.get(suite, 1))]
    command += ["--ndops", "bin/ndops", "--", "--device", "cuda"]
    is_there = (BUNDLE / f"cases/{suite}.zip").exists()
    return Step(f"suite {suite}", command, 120, "" if is_there else "it is not in the bundle")


def run(step: Step, deadline: float) -> tuple[bool, str]:
    """Whether the step did not fail, and how it ended. Its output passes through."""
    if step.skipped_because:
        return True, f"skipped: {step.skipped_because}"
    print(f"\n== {step.name}", flush=True)
    start = time.monotonic()
    with subprocess.Popen(step.command, cwd=BUNDLE, start_new_session=True) as process:
        try:
            status = process.wait(min(step.limit_s, max(deadline - start, 0)))
        except (subprocess.TimeoutExpired, KeyboardInterrupt) as reason:
            os.killpg(process.pid, signal.SIGKILL)
            if isinstance(reason, KeyboardInterrupt):
                raise
            return False, f"OUT OF TIME after {time.monotonic() - start:.0f} s"
    return (
        status == 0,
        f"{'passed' if status == 0 else 'FAILED'} in {time.monotonic() - start:.0f} s",
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--emulated", action="store_true", help="check the bundle without a GPU")
    parser.add_argument("--suites", nargs="*", default=list(SUITES), help="names under cases/")
    arguments = parser.parse_args()
    emulated: bool = arguments.emulated
    deadline = time.monotonic() + TIME_LIMIT_S

    card = set_up(emulated)
    if not card.startswith("available"):
        print(f"{card}\nWithout a GPU, pass --emulated.", file=sys.stderr)
        return 1
    timings = [sys.executable, str(BUNDLE / "time_ops.py"), NDOPS]
    networks = [sys.executable, str(BUNDLE / "time_networks.py"), NDOPS]
    has_torch = not emulated and find_spec("torchvision") is not None
    steps = [
        Step("tests", [TESTS, "--gtest_brief=1"], 90),
        Step(
            "timing cases, not timed" if emulated else "timings",
            timings + ["--dry-run"] * emulated,
            120,
        ),
        sanitizer_step("memcheck", emulated),
        Step("networks", networks, 150, "" if has_torch else "it needs a GPU and torchvision"),
        *map(suite_step, arguments.suites),
        sanitizer_step("synccheck", emulated),
        sanitizer_step("racecheck", emulated),
    ]
    results = [run(step, deadline) for step in steps]

    print("\nEMULATED: nothing below ran on a GPU." if emulated else "")
    print(f"{'cuda:0':30}{card}")
    for step, (_, outcome) in zip(steps, results, strict=True):
        print(f"{step.name:30}{outcome}")
    return 0 if all(passed for passed, _ in results) else 1


if __name__ == "__main__":
    sys.exit(main())
