"""Times ndops on the GPU beside PyTorch and CuPy.

Each figure is the median wall-clock time of one call and the wait for its work, with the inputs on
the card and the output's allocation included.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

REPEAT = 30
Array = NDArray[Any]
# Takes the library's module, then the inputs as its arrays.
PeerCall = Callable[..., object]


@dataclass
class Case:
    name: str
    op: str
    inputs: list[Array]
    attributes: dict[str, object] = field(default_factory=dict)
    # The bytes that it must read and write, if that is what limits it.
    traffic: int = 0
    torch: PeerCall | None = None
    cupy: PeerCall | None = None


def memory_bound_cases(side: int) -> Iterator[Case]:
    """The first is the plain copy that the others are measured against."""
    random = np.random.default_rng(1)
    x = random.random((side, side), np.float32)
    yield Case(
        "copy float32",
        "identity",
        [x],
        {},
        2 * x.nbytes,
        lambda _, a: a.clone(),
        lambda _, a: a.copy(),
    )
    half = x.astype(np.float16)
    for name, left, right in (("float32", x, x), ("float16", half, half), ("a row", x, x[0])):
        traffic = 2 * left.nbytes + right.nbytes
        yield Case(
            f"add {name}",
            "add",
            [left, right],
            {},
            traffic,
            lambda _, a, b: a + b,
            lambda _, a, b: a + b,
        )
    yield Case(
        "cast to float16",
        "cast",
        [x],
        {"dtype": "float16"},
        x.nbytes + half.nbytes,
        lambda _, a: a.half(),
        lambda _, a: a.astype("float16"),
    )
    photo = random.integers(0, 256, (1, side, side, 3), np.uint8)
    yield Case("grey uint8", "rgb_to_grayscale", [photo], {}, photo.nbytes * 4 // 3)
    boxes = np.sort(random.random((1, 1000, 2, 2), np.float32), axis=2).reshape(1, -1, 4)
    yield Case("draw 1000 boxes", "draw_bounding_boxes", [photo, boxes], {}, 2 * photo.nbytes)
    features = x.reshape(16, side // 32, side // 32, 64)
    yield Case(
        "max pool 2x2",
        "maxpool2d",
        [features],
        {"kernel": 2},
        x.nbytes * 5 // 4,
        lambda torch, a: torch.nn.functional.max_pool2d(a.permute(0, 3, 1, 2), 2),
    )


def labelling_cases(side: int) -> Iterator[Case]:
    def label(_: object, mask: object) -> object:
        return import_module("cupyx.scipy.ndimage").label(mask)

    random = np.random.default_rng(2)
    for name, grain in (("noise", 1), ("blobs", 32)):
        coarse = random.random((side // grain, side // grain)) < 0.5
        mask = coarse.repeat(grain, 0).repeat(grain, 1).astype(np.uint8)
        yield Case(f"label {name}", "connected_components", [mask], cupy=label)
    squares = np.arange((side // 32) ** 2, dtype=np.int32).reshape(side // 32, -1)
    labels = squares.repeat(32, 0).repeat(32, 1)
    yield Case("component stats", "component_stats", [labels], {}, labels.nbytes)


def product_cases(side: int) -> Iterator[Case]:
    random = np.random.default_rng(3)
    x = random.random((side, side), np.float32)
    yield Case(
        "matmul float32", "matmul", [x, x], torch=lambda _, a, b: a @ b, cupy=lambda _, a, b: a @ b
    )

    def convolve(torch: Any, images: Any, weights: Any) -> object:
        return torch.nn.functional.conv2d(images.permute(0, 3, 1, 2), weights.permute(3, 2, 0, 1))

    for size, channels in ((58, 64), (16, 256)):
        images = random.random((max(side // 128, 1), size, size, channels), np.float32)
        weights = random.random((3, 3, channels, channels), np.float32)
        yield Case(
            f"conv 3x3, {channels} channels", "convolution", [images, weights], torch=convolve
        )


def time_ndops(ndops: str, case: Case, repeat: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = [ndops, "op", case.op, "--device", "cuda", "--repeat", str(repeat)]
        for index, array in enumerate(case.inputs):
            command.append(str(Path(folder) / f"{index}.npy"))
            np.save(command[-1], array)
        command += [f"--attr={key}={value}" for key, value in case.attributes.items()]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr.strip())
    return float(json.loads(done.stdout.splitlines()[-1])["median_ms"])


def time_peer(name: str, call: PeerCall | None, inputs: list[Array]) -> float | None:
    """None where the library has no such op, is not installed or fails."""
    if call is None:
        return None
    try:
        library = import_module(name)
        if name == "torch":
            # Full float32, as in ndops, by cuDNN's fastest algorithm.
            library.backends.cudnn.allow_tf32 = False
            library.backends.cudnn.benchmark = True
            arrays = [library.from_numpy(array).cuda() for array in inputs]
            wait = library.cuda.synchronize
        else:
            arrays = [library.asarray(array) for array in inputs]
            wait = library.cuda.Device().synchronize
        times = []
        for _ in range(5 + REPEAT):
            start = time.perf_counter()
            call(library, *arrays)
            wait()
            times.append(1000 * (time.perf_counter() - start))
    except Exception as error:  # noqa: BLE001 - A peer's failure must not end the run.
        print(f"  {name}: {error}", file=sys.stderr)
        return None
    return statistics.median(times[-REPEAT:])


def beside(peer_ms: float | None, own_ms: float) -> str:
    return f"{'-' if peer_ms is None else f'{peer_ms:.3f} ({peer_ms / own_ms:.2f}x)':>18}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ndops", help="the command")
    parser.add_argument("--dry-run", action="store_true", help="run tiny cases and print no times")
    arguments = parser.parse_args()
    side = 128 if arguments.dry_run else 8192
    if not arguments.dry_run:
        print("In brackets, the peer's time over ndops's. PyTorch convolves with cuDNN.")
        print(
            f"{'case':26}{'ndops ms':>10}{'GB/s':>8}{'of copy':>9}{'PyTorch ms':>18}{'CuPy ms':>18}"
        )

    failures = 0
    copy_rate = 0.0
    for case in (*memory_bound_cases(side), *labelling_cases(side // 2), *product_cases(side // 2)):
        try:
            own_ms = time_ndops(arguments.ndops, case, 1 if arguments.dry_run else REPEAT)
        except RuntimeError as error:
            print(f"{case.name:26}{error}", flush=True)
            failures += 1
            continue
        if arguments.dry_run:
            print(f"{case.name:26}ran", flush=True)
            continue
        rate = case.traffic / own_ms / 1e6
        copy_rate = copy_rate or rate
        bandwidth = f"{rate:8.0f}{rate / copy_rate:9.0%}" if rate else f"{'-':>8}{'-':>9}"
        torch = beside(time_peer("torch", case.torch, case.inputs), own_ms)
        cupy = beside(time_peer("cupy", case.cupy, case.inputs), own_ms)
        print(f"{case.name:26}{own_ms:10.3f}{bandwidth}{torch}{cupy}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
