"""resample and normalize_image beside PyTorch, which is slow to load and so has its own group."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
import torch
from torchvision.transforms import functional

from .check_preprocessing import MEAN, STD
from .harness import Array, Check
from .pictures import photo

MODES = {"nearest": "nearest", "linear": "bilinear", "cubic": "bicubic", "area": "area"}


def interpolated(images: Array, size: tuple[int, int], method: str) -> Array:
    planes = torch.from_numpy(images).permute(0, 3, 1, 2)
    resized = torch.nn.functional.interpolate(planes, size, mode=MODES[method])
    return np.asarray(resized.permute(0, 2, 3, 1))


def normalized(image: Array) -> Array:
    return np.asarray(functional.normalize(functional.to_tensor(image), MEAN, STD))[None]


def checks() -> Iterator[Check]:
    image = photo(97, 131)
    batch = (np.stack([image, image[::-1]]) / 255).astype(np.float32)
    for method, size in product(MODES, ((40, 57), (150, 201))):
        yield Check(
            f"resample torch {method} to {size}",
            "resample",
            [batch],
            {"size": size, "method": method, "like": "torch"},
            partial(interpolated, batch, size, method),
            1e-4,
        )
    attributes = {"mean": MEAN, "std": STD}
    peer = partial(normalized, image)
    yield Check("normalize_image torchvision", "normalize_image", [image], attributes, peer, 1e-6)
