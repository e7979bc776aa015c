"""The networks by name, and the cache of their files."""

import hashlib
import inspect
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx

from . import builder, classifiers, dense_predictors, encoders

NETWORKS: dict[str, Callable[[builder.Builder], list[builder.Value]]] = {
    define.__name__: define
    for define in (
        classifiers.resnet18,
        classifiers.resnet50,
        classifiers.mobilenet_v2,
        dense_predictors.unet,
        dense_predictors.detector,
        encoders.vit_small,
        classifiers.efficientnet_b0,
        classifiers.densenet121,
        classifiers.shufflenet_v2,
        classifiers.convnext_tiny,
        encoders.minilm,
    )
}


@dataclass(frozen=True)
class Network:
    file: Path
    inputs: dict[str, Path]


def cached_network(build: Path, name: str, batch: int = 1) -> Network:
    """Writes the model and its inputs, unless the same source code has written them already."""
    define = NETWORKS[name]
    sources = (Path(inspect.getfile(code)).read_bytes() for code in (builder.Builder, define))
    folder = build / "model_bench" / f"{name}_batch{batch}"
    file = folder / f"{hashlib.sha256(b''.join(sources)).hexdigest()[:12]}.onnx"
    if not file.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        graph = builder.Builder(batch)
        model = graph.model(name, define(graph))
        for key, example in graph.inputs.items():
            np.save(folder / f"{key}.npy", example)
        unfinished = file.with_suffix(".part")
        onnx.save(model, unfinished, "protobuf")
        unfinished.rename(file)
    return Network(file, {path.stem: path for path in sorted(folder.glob("*.npy"))})
