"""Times torchvision's networks on the GPU beside PyTorch, and compares the answers.

The weights are random. PyTorch is timed as it runs by default, and replayed as a CUDA graph.
"""

import argparse
import sys
import tempfile
import warnings
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
from timing import beside, check_answer, import_torch, time_ndops, time_peer

NETWORKS = ["resnet18", "resnet50", "mobilenet_v2", "efficientnet_b0", "convnext_tiny", "vit_b_16"]
BATCHES = (1, 32)


def export(name: str, folder: Path) -> None:
    """Writes the network for PyTorch, and as ONNX with any batch size."""
    torch = import_torch()
    torch.set_num_threads(2)
    torch.manual_seed(0)
    network = getattr(import_module("torchvision.models"), name)()
    for module in network.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1.0  # One batch sets the statistics, so no signal dies away.
        if isinstance(module, torch.nn.Linear):
            module.reset_parameters()  # A vision transformer's head starts as zeros.
    example = torch.randn(2, 3, 224, 224)
    network(example)
    torch.save(network.eval(), folder / f"{name}.pt")
    torch.backends.mha.set_fastpath_enabled(False)  # It has no ONNX form.
    warnings.simplefilter("ignore")
    torch.onnx.export(
        network,
        example,
        str(folder / f"{name}.onnx"),
        input_names=["x"],
        output_names=["y"],
        dynamic_axes={"x": {0: "batch"}},
        opset_version=17,
        dynamo=False,
    )


def time_torch(torch: Any, network: Any, x: Any) -> tuple[float, float]:
    """The better of its two layouts, eagerly and as a CUDA graph."""
    eager, replayed = [], []
    for layout in (torch.contiguous_format, torch.channels_last):
        network, x = network.to(memory_format=layout), x.contiguous(memory_format=layout)
        eager.append(time_peer(lambda: network(x), torch.cuda.synchronize))  # noqa: B023
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            network(x)
        replayed.append(time_peer(graph.replay, torch.cuda.synchronize))
    return min(eager), min(replayed)


def race(ndops: str, name: str, batch: int, folder: Path) -> str:
    torch = import_torch()
    x = np.random.default_rng(batch).standard_normal((batch, 3, 224, 224), np.float32)
    np.save(folder / "x.npy", x)
    command = [ndops, "run", str(folder / f"{name}.onnx")]
    own_ms = time_ndops([*command, f"--input=x={folder}/x.npy", f"--output=y={folder}/y.npy"])
    network = torch.load(folder / f"{name}.pt", weights_only=False).cuda()
    images = torch.from_numpy(x).cuda()
    check_answer(torch, np.load(folder / "y.npy"), network(images))
    peers = "".join(beside(peer_ms, own_ms) for peer_ms in time_torch(torch, network, images))
    return f"{own_ms:10.3f}{peers}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ndops", help="the command")
    parser.add_argument("networks", nargs="*", default=NETWORKS, help="torchvision's names")
    parser.add_argument("--folder", type=Path, help="keeps the exported networks")
    arguments = parser.parse_args()

    failures = 0
    with tempfile.TemporaryDirectory() as temporary:
        folder: Path = arguments.folder or Path(temporary)
        missing = [name for name in arguments.networks if not (folder / f"{name}.onnx").exists()]
        with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
            list(pool.map(export, missing, [folder] * len(missing)))
        print(f"{'network, batch':30}{'ndops ms':>10}{'PyTorch ms':>18}{'CUDA graph ms':>18}")
        for name in arguments.networks:
            for batch in BATCHES:
                try:
                    row = race(arguments.ndops, name, batch, folder)
                except RuntimeError as error:
                    row = str(error)
                    failures += 1
                print(f"{f'{name}, {batch}':30}{row}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
