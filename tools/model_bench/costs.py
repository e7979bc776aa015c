"""What a network costs besides its steady speed: memory, starting up, and batches."""

import json
import statistics
import sys
from pathlib import Path

from .networks import Network, cached_network
from .peers import ONNX_RUNTIME
from .race import ndops_command, output_of, race
from .timing import NDOPS, markdown, wait_for_rest

BATCH = 10
STARTS = 5

# Linux counts the memory of a process's parent towards its peak, so a small parent starts it.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
milliseconds = 1e3 * (time.perf_counter() - start)
print([milliseconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024])
"""

# Takes THREADS MODEL NAME=FILE..., or nothing to stop after the imports.
ONNX_RUNTIME_START = """
import os, sys, numpy, onnxruntime
if sys.argv[1:]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(sys.argv[1])
    session = onnxruntime.InferenceSession(sys.argv[2], options, ["CPUExecutionProvider"])
    pairs = (word.split("=", 1) for word in sys.argv[3:])
    session.run(None, {name: numpy.load(file) for name, file in pairs})
os._exit(0)
"""


def start_costs(build: Path, network: Network, threads: int) -> dict[str, list[float]]:
    """The median milliseconds and peak MiB of fresh processes that run the network once."""
    bare = [sys.executable, "-c", ONNX_RUNTIME_START]
    inputs = [f"{name}={file}" for name, file in network.inputs.items()]
    commands = {
        NDOPS: ndops_command(build, network, threads),
        ONNX_RUNTIME: [*bare, str(threads), str(network.file), *inputs],
        "bare": bare,
    }
    samples: dict[str, list[list[float]]] = {key: [] for key in commands}
    wait_for_rest()
    for _ in range(STARTS):
        for key, command in commands.items():
            samples[key].append(json.loads(output_of(sys.executable, "-c", LAUNCHER, *command)))
    return {key: [statistics.median(x) for x in zip(*rows)] for key, rows in samples.items()}


def cost_table(build: Path, name: str, threads: int) -> str:
    network = cached_network(build, name)
    one = race(build, network, threads, [ONNX_RUNTIME]).milliseconds
    many = race(build, cached_network(build, name, BATCH), threads, [ONNX_RUNTIME]).milliseconds
    start = start_costs(build, network, threads)
    bare_ms, bare_mib = start["bare"]
    start[ONNX_RUNTIME] = [start[ONNX_RUNTIME][0] - bare_ms, start[ONNX_RUNTIME][1] - bare_mib]

    engines = [NDOPS, ONNX_RUNTIME]
    rows = [
        ["Peak resident memory, MiB", *(f"{start[e][1]:.0f}" for e in engines)],
        ["From file to first result, ms", *(f"{start[e][0]:.0f}" for e in engines)],
        ["A batch of 1, ms", *(f"{one[e]:.1f}" for e in engines)],
        [f"A batch of {BATCH}, ms", *(f"{many[e]:.1f}" for e in engines)],
        [f"That over {BATCH} batches of 1", *(f"{many[e] / BATCH / one[e]:.2f}" for e in engines)],
    ]
    return (
        f"{markdown([f'`{name}`', *engines], rows)}\n\n"
        f"The first two rows are medians of {STARTS} fresh processes, with the file in the page "
        f"cache.\nndops's are for the whole process. {ONNX_RUNTIME}'s are less the "
        f"{bare_mib:.0f} MiB and {bare_ms:.0f} ms\nof a Python that only imports it and NumPy."
    )
