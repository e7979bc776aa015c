"""Times one network in ndops and its peers, turn by turn, and compares their answers."""

import json
import math
import subprocess
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from . import peers
from .builder import Array
from .networks import Network
from .timing import CORES, LEAST_RUNS, NDOPS, ROUNDS, Failure, median_ms, wait_for_rest

TURN_MS = 250
# Of the distance between two answers, relative to the spread of ONNX Runtime's.
TOLERANCE = 5e-4


@dataclass(frozen=True)
class Result:
    milliseconds: dict[str, float]  # By engine.
    flops: int

    def speed_up(self, peer: str) -> float:
        return self.milliseconds[peer] / self.milliseconds[NDOPS]


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise Failure(f"{command[0]} exited with {done.returncode}: {done.stderr.strip()}")
    return done.stdout


def ndops_command(build: Path, network: Network, threads: int) -> list[str]:
    inputs = [f"--input={name}={file}" for name, file in network.inputs.items()]
    return [str(build / "bin/ndops"), "run", str(network.file), *inputs, f"--threads={threads}"]


def require_agreement(engine: str, actual: dict[str, Array], expected: dict[str, Array]) -> None:
    for name, reference in expected.items():
        spread = float(reference.std(dtype=np.float64))
        if not 0 < spread < math.inf:
            raise Failure(f"{peers.ONNX_RUNTIME}'s {name} is flat or not finite")
        if actual[name].shape != reference.shape:
            raise Failure(f"{engine}'s {name} is {actual[name].shape}, not {reference.shape}")
        error = math.sqrt(np.square(actual[name] - reference, dtype=np.float64).mean()) / spread
        if not error <= TOLERANCE:
            raise Failure(f"{engine}'s {name} is off by {error:.1e} of its spread")


def race(build: Path, network: Network, threads: int, rivals: Iterable[str]) -> Result:
    """Each engine keeps its lowest median, since a busy machine only ever adds time."""
    runners = {peer: peers.load(peer, network, threads) for peer in rivals}
    expected = runners[peers.ONNX_RUNTIME]()
    best = dict.fromkeys([NDOPS, *runners], math.inf)
    with tempfile.TemporaryDirectory() as scratch:
        files = {name: Path(scratch, f"{name}.npy") for name in expected}
        trace = Path(scratch, "trace.json")
        command = ndops_command(build, network, threads)
        command += [f"--output={name}={file}" for name, file in files.items()]
        for turn in range(ROUNDS):
            for peer, run in runners.items():
                wait_for_rest()
                best[peer] = min(best[peer], median_ms(run, TURN_MS))
            # Until ours is known, the fastest peer's time stands in for it.
            estimate = best[NDOPS] if turn else min(best.values())
            options = [f"--repeat={max(LEAST_RUNS, math.ceil(TURN_MS / estimate))}"]
            options += [] if turn else [f"--trace={trace}"]
            wait_for_rest()
            timing = json.loads(output_of(*command, *options).splitlines()[-1])
            best[NDOPS] = min(best[NDOPS], timing["median_ms"])
            answers = {name: np.load(file) for name, file in files.items()}
            require_agreement(NDOPS, answers, expected)
        events = json.loads(trace.read_text())["traceEvents"]
    for peer, run in runners.items():
        require_agreement(peer, run(), expected)
    return Result(best, sum(event["args"]["flops"] for event in events))


def fma_peak(build: Path, threads: int) -> float | None:
    """GFLOP/s of bare multiply-adds, which ndops_bench measures on one thread and on all."""
    program = build / "bin/ndops_bench"
    if threads not in (1, len(CORES)) or not program.exists():
        return None
    case = f"^packed_gemm/m:196/.*/threads:{1 if threads == 1 else 0}/"
    wait_for_rest()
    report = output_of(program, f"--benchmark_filter={case}", "--benchmark_format=json")
    return float(json.loads(report)["benchmarks"][0]["peak_GFLOPS"])
