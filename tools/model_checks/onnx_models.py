"""ONNX files, as published or as PyTorch exports them, with ONNX Runtime's outputs.

Each maker imports its own frameworks, so that a check needs no package of another's.
"""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import plans
from check import Array, Arrays, Check, main, rounding_tolerance
from photos import photos

SENTENCES = [
    "A rocket stands on its pad at dusk, between four towers. " * 12,
    "Hello.",
    "The coins on the table were counted twice, and the sums did not agree.",
    "Which train goes to the airport?",
    "Bread needs flour, water, salt and time. " * 3,
]


def add_runs(check: Check, runs: Mapping[str, Arrays]) -> None:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(check.model, options, ["CPUExecutionProvider"])
    names = [output.name for output in session.get_outputs()]
    for title, inputs in runs.items():
        check.add_run(title, inputs, dict(zip(names, session.run(names, inputs), strict=True)))


def planar_photos(count: int, height: int = 224, width: int = 224) -> Array:
    return np.ascontiguousarray(photos(count, height, width).transpose(0, 3, 1, 2))


def export(network: Any, check: Check, example: Arrays, outputs: list[str]) -> None:
    """With a batch of any size."""
    import torch

    torch.onnx.export(
        network.eval(),
        tuple(torch.from_numpy(array) for array in example.values()),
        check.model,
        input_names=list(example),
        output_names=outputs,
        dynamic_shapes=tuple({0: torch.export.Dim.DYNAMIC} for _ in example),
        verbose=False,
    )


def add_classifier(network: Any, check: Check, plan: Mapping[str, int]) -> None:
    export(network, check, {"image": planar_photos(2)}, ["logits"])
    add_runs(check, {f"batch {count}": {"image": planar_photos(count)} for count in (1, 3)})
    # The one permutation puts the input's channels last.
    check.expect_plan({**plan, "permute": 1}, exhaustive=True)


def minilm(folder: Path) -> None:
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    source = "Xenova/all-MiniLM-L6-v2"
    # Six blocks of six products in a row.
    check = Check(folder, "model.onnx", rounding_tolerance(depth=36, terms=1536))
    shutil.copyfile(hf_hub_download(source, "onnx/model.onnx"), check.model)
    tokenizer = Tokenizer.from_file(hf_hub_download(source, "tokenizer.json"))

    def tokens(batch: int, length: int) -> Arrays:
        tokenizer.enable_truncation(length)
        tokenizer.enable_padding(length=length)
        texts = tokenizer.encode_batch(SENTENCES[:batch])
        return {
            "input_ids": np.array([text.ids for text in texts], np.int64),
            "attention_mask": np.array([text.attention_mask for text in texts], np.int64),
            "token_type_ids": np.array([text.type_ids for text in texts], np.int64),
        }

    sizes = [(1, 128), (1, 3), (2, 16), (3, 37), (5, 64), (2, 256)]
    add_runs(check, {f"batch {b}, length {n}": tokens(b, n) for b, n in sizes})
    check.expect_plan({"attention": 6, "layer_norm": 13, "dense": 36, "erf": 0, "gelu": 0})
    check.finish()


def resnet18(folder: Path) -> None:
    import timm

    check = Check(folder, "model.onnx", rounding_tolerance(depth=18, terms=4608))
    network = timm.create_model("hf_hub:timm/resnet18.a1_in1k", pretrained=True)
    add_classifier(network, check, plans.RESNET18)
    check.finish()


def detr(folder: Path) -> None:
    from transformers import DetrForObjectDetection

    # The backbone, six encoder blocks of six products in a row, and six decoder blocks of ten.
    check = Check(folder, "model.onnx", rounding_tolerance(depth=50 + 36 + 60, terms=4608))
    network = DetrForObjectDetection.from_pretrained("facebook/detr-resnet-50")

    def pictures(count: int) -> Arrays:
        """All but the first are narrower, and padded as in a batch of mixed sizes."""
        pixels = planar_photos(count, 320, 480)
        mask = np.ones((count, 320, 480), np.int64)
        pixels[1:, ..., 384:] = mask[1:, ..., 384:] = 0
        return {"pixel_values": pixels, "pixel_mask": mask}

    export(network, check, pictures(2), ["logits", "boxes", "queries", "features"])
    add_runs(check, {f"batch {count}": pictures(count) for count in (1, 2)})
    # The decoder's first attention and first norm see only constants.
    check.expect_plan({"convolution": 54, "attention": 17, "layer_norm": 30, "matmul": 0})
    check.finish()


def twin(folder: Path, name: str, plan: Mapping[str, int]) -> None:
    """The architecture of a Keras check, with random weights."""
    import torch
    import torchvision

    torch.manual_seed(0)
    network = torchvision.models.get_model(name).eval()
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            torch.nn.init.uniform_(layer.weight, 0.2, 0.6)
            torch.nn.init.uniform_(layer.bias, 0, 1)
            layer.momentum = 1
            layer.train()
    with torch.no_grad():
        network(torch.from_numpy(planar_photos(3)))  # Gives each batch norm its statistics.
    check = Check(folder, "model.onnx", rounding_tolerance(depth=53, terms=4608))
    add_classifier(network, check, plan)
    check.finish()


if __name__ == "__main__":
    main(
        {
            "minilm": minilm,
            "resnet18": resnet18,
            "detr": detr,
            "twin-mobilenet-v2": lambda folder: twin(folder, "mobilenet_v2", plans.MOBILENET_V2),
            "twin-resnet50": lambda folder: twin(folder, "resnet50", plans.RESNET50),
        }
    )
