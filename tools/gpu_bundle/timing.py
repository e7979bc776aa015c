"""How ndops and its peers are timed on the GPU.

Each figure is the median wall-clock time of one call and the wait for its work, with the inputs on
the card and the output's allocation included.
"""

import json
import statistics
import subprocess
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

REPEAT = 30


def time_ndops(command: list[str], repeat: int = REPEAT) -> float:
    command = [*command, "--device", "cuda", "--repeat", str(repeat)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr.strip())
    return float(json.loads(done.stdout.splitlines()[-1])["median_ms"])


def time_peer(call: Callable[[], object], wait: Callable[[], object]) -> float:
    times = []
    for _ in range(5 + REPEAT):
        start = time.perf_counter()
        call()
        wait()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[-REPEAT:])


def import_torch() -> Any:
    """Set to full float32, as in ndops, by cuDNN's fastest algorithm."""
    torch = import_module("torch")
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    torch.set_grad_enabled(False)
    return torch


def check_answer(torch: Any, own: Any, expected: Any) -> None:
    """`own` is a NumPy array, and `expected` PyTorch's tensor."""
    tolerance = 2e-3 if expected.dtype == torch.float16 else 1e-4
    expected = expected.double()
    error = float((torch.from_numpy(own).cuda().double() - expected).norm() / expected.norm())
    if own.shape != tuple(expected.shape) or not error <= tolerance:
        raise RuntimeError(f"differs from PyTorch by {error:.1e} of the norm")


def beside(peer_ms: float | None, own_ms: float) -> str:
    return f"{'-' if peer_ms is None else f'{peer_ms:.3f} ({peer_ms / own_ms:.2f}x)':>18}"
