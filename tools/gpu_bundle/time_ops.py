"""Times single ops on the GPU beside PyTorch and CuPy, and compares the answers with PyTorch's."""

import argparse
import re
import sys
import tempfile
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from op_cases import Array, Case, all_cases
from timing import REPEAT, beside, check_answer, import_torch, time_ndops, time_peer


def run_ndops(ndops: str, case: Case, repeat: int) -> tuple[float, Array]:
    """The time, and the first output."""
    with tempfile.TemporaryDirectory() as folder:
        command = [ndops, "op", case.op]
        for index, array in enumerate(case.inputs):
            command.append(str(Path(folder) / f"{index}.npy"))
            np.save(command[-1], array)
        command += [f"--attr={key}={value}" for key, value in case.attributes.items()]
        output = Path(folder) / "output.npy"
        return time_ndops([*command, "--output", str(output)], repeat), np.load(output)


def time_torch(case: Case, own: Array) -> float | None:
    if (call := case.torch) is None or find_spec("torch") is None:
        return None
    torch = import_torch()
    arrays = [torch.from_numpy(array).cuda() for array in case.inputs]
    check_answer(torch, own, call(torch, *arrays))
    return time_peer(lambda: call(torch, *arrays), torch.cuda.synchronize)


def time_cupy(case: Case) -> float | None:
    if (call := case.cupy) is None or find_spec("cupy") is None:
        return None
    cupy = import_module("cupy")
    arrays = [cupy.asarray(array) for array in case.inputs]
    return time_peer(lambda: call(cupy, *arrays), cupy.cuda.Device().synchronize)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ndops", help="the command")
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression on cases")
    parser.add_argument("--dry-run", action="store_true", help="run tiny cases and print no times")
    arguments = parser.parse_args()
    if not arguments.dry_run:
        print("In brackets, the peer's time over ndops's. PyTorch convolves with cuDNN.")
        print(
            f"{'case':30}{'ndops ms':>10}{'GB/s':>8}{'of copy':>9}{'PyTorch ms':>18}{'CuPy ms':>18}"
        )

    failures = 0
    copy_rate = 0.0
    for case in all_cases(128 if arguments.dry_run else 8192):
        if copy_rate and not re.search(arguments.pattern, case.name):
            continue
        try:
            own_ms, own = run_ndops(arguments.ndops, case, 1 if arguments.dry_run else REPEAT)
            row = "ran"
            if not arguments.dry_run:
                rate = case.traffic / own_ms / 1e6
                copy_rate = copy_rate or rate
                row = f"{own_ms:10.3f}"
                row += f"{rate:8.0f}{rate / copy_rate:9.0%}" if rate else f"{'-':>8}{'-':>9}"
                row += beside(time_torch(case, own), own_ms) + beside(time_cupy(case), own_ms)
        except RuntimeError as error:
            row = str(error)
            failures += 1
        print(f"{case.name:30}{row}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
