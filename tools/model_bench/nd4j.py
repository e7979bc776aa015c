"""Times networks in ND4J, apart from the other peers: it takes half a minute to import each."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from . import peers
from .networks import Network, cached_network
from .race import output_of, race, require_agreement
from .timing import NDOPS, Failure, markdown

SOURCE = Path(__file__).parent / "TimeNd4j.java"
POM = Path(__file__).parents[1] / "model_checks/nd4j/pom.xml"


def time_nd4j(classpath: str, network: Network, threads: int, answer: Path) -> tuple[float, str]:
    """The median milliseconds, and what is wrong with its answer."""
    name, expected = next(iter(peers.load(peers.ONNX_RUNTIME, network, threads)().items()))
    command = ["java", "-cp", classpath, str(SOURCE), str(network.file), name, str(answer)]
    command += [str(word) for pair in network.inputs.items() for word in pair]
    environment = {**os.environ, "OMP_NUM_THREADS": str(threads)}
    done = subprocess.run(command, capture_output=True, text=True, check=False, env=environment)
    if done.returncode:
        thrown = [line for line in done.stderr.splitlines() if line.startswith("Exception in")]
        raise Failure(thrown[0].split(": ", 1)[-1][:80] if thrown else f"exit {done.returncode}")
    milliseconds = float(done.stdout.splitlines()[-1])
    try:
        require_agreement("ND4J", {name: np.load(answer)}, {name: expected})
    except Failure as failure:
        return milliseconds, str(failure)
    return milliseconds, "Agrees"


def nd4j_table(build: Path, names: list[str], threads: int) -> str:
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        listed = Path(scratch, "classpath")
        options = ["-Ponnx", "-Djavacpp.platform=linux-x86_64", f"-Dmdep.outputFile={listed}"]
        output_of("mvn", "--batch-mode", "--file", POM, *options, "dependency:build-classpath")
        for name in names:
            print(f"Timing {name}", file=sys.stderr)
            network = cached_network(build, name)
            own = race(build, network, threads, [peers.ONNX_RUNTIME]).milliseconds[NDOPS]
            try:
                theirs, verdict = time_nd4j(
                    listed.read_text(), network, threads, Path(scratch, f"{name}.npy")
                )
                cells = [f"{theirs:.0f}", f"{theirs / own:.0f}x", verdict]
            except Failure as failure:
                cells = ["", "", f"Fails: {failure}"]
            rows.append([f"`{name}`", f"{own:.1f}", *cells])
    return markdown(["Network", f"{NDOPS}, ms", "ND4J, ms", "Speed-up", "Its answer"], rows)
