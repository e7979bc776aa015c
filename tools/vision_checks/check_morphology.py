"""erode, dilate, morphological_open and morphological_close."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import cv2
import numpy as np
from skimage import morphology

from .harness import Array, Check
from .pictures import noise, photo

OPS = {
    "erode": cv2.MORPH_ERODE,
    "dilate": cv2.MORPH_DILATE,
    "morphological_open": cv2.MORPH_OPEN,
    "morphological_close": cv2.MORPH_CLOSE,
}
SHAPES = {"rectangle": cv2.MORPH_RECT, "cross": cv2.MORPH_CROSS, "ellipse": cv2.MORPH_ELLIPSE}


def named(
    op: str, image: Array, shape: str, size: tuple[int, int], iterations: int, timed: bool = False
) -> Check:
    element = cv2.getStructuringElement(SHAPES[shape], size[::-1])
    return Check(
        f"{op} {image.dtype}{list(image.shape)} {shape} {size[0]}x{size[1]} *{iterations}",
        op,
        [image],
        {"size": size, "shape": shape, "iterations": iterations},
        partial(cv2.morphologyEx, image, OPS[op], element, iterations=iterations),
        timed=timed,
    )


def checks() -> Iterator[Check]:
    sizes = (3, 3), (2, 2), (1, 5), (6, 1), (4, 7), (11, 8), (31, 31)
    for op, shape, size in product(OPS, SHAPES, sizes):
        yield named(op, noise(47, 83), shape, size, 1 + size[0] % 3)
    element = (noise(5, 8) > 127).astype(np.uint8)
    element[2, 4] = 1
    for op, dtype in product(OPS, (np.uint8, np.uint16, np.int16, np.float32)):
        image = noise(47, 83, 3, dtype=dtype)
        peer = partial(cv2.morphologyEx, image, OPS[op], element)
        yield Check(f"{op} {image.dtype} by a given element", op, [image, element], {}, peer)
    mask, disk = photo(97, 131, 1) > 120, morphology.disk(3)
    for op, step in zip(OPS, ("erosion", "dilation", "opening", "closing"), strict=True):
        peer = partial(getattr(morphology, step), mask, disk, mode="ignore")
        yield Check(f"{op} of bool, beside scikit-image", op, [mask, disk], {}, peer)

    gray = photo(channels=1)
    for shape, side in product(SHAPES, (3, 15)):
        yield named("dilate", gray, shape, (side, side), 1, timed=True)
    yield named("erode", photo(), "ellipse", (7, 7), 1, timed=True)
    yield named("morphological_open", gray, "ellipse", (5, 5), 1, timed=True)
